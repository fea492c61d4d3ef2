package io.millrace.core.options;

/** How keys are given buckets in a key table without a fixed count. */
public final class DynamicBucketOptions {
  private DynamicBucketOptions() {}
}
