package io.millrace.core.value.vector;

import java.util.Optional;

/** A stream of batches. Each is valid until the next call, and may have other vectors. */
public interface BatchReader extends AutoCloseable {
  /** The next batch, which has at least one row, or nothing at the end. */
  Optional<Batch> next();

  @Override
  void close();
}
