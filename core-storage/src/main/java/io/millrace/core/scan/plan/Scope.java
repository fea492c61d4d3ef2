package io.millrace.core.scan.plan;

import java.io.Serializable;

/**
 * How a stream's first read differs from a query.
 *
 * @param lowestLevel files below it are left out
 * @param cuts whether a large section may be shared among splits
 */
record Scope(int lowestLevel, boolean cuts) implements Serializable {
  static final Scope QUERY = new Scope(0, true);
}
