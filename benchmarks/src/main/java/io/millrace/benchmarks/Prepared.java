package io.millrace.benchmarks;

/** A complete directory of the {@link Workspace}; {@code reused} if an earlier run made it. */
record Prepared(Timings timings, boolean reused) {}
