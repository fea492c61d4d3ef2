package io.millrace.benchmarks;

/** A failure whose message tells the user all there is to know. */
final class BenchmarkException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  BenchmarkException(String message) {
    super(message);
  }
}
