package io.millrace.core.options;

/** How long snapshots, partitions and consumers are kept. */
public final class ExpiryOptions {
  private ExpiryOptions() {}
}
