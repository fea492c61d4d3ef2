package io.millrace.benchmarks;

import java.util.Locale;

/** A way to store the orders, given by the table's properties. */
enum TableForm {
  /** The upserts stay uncompacted, so every key range has five overlapping runs. */
  MERGE_ON_READ("'write-only' = 'true'");

  private final String properties;

  TableForm(String properties) {
    this.properties = properties;
  }

  String tableProperties() {
    return "'primary-key' = 'id', 'bucket' = '2', " + properties;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
