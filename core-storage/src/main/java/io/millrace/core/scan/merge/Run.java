package io.millrace.core.scan.merge;

import java.util.Optional;

/** Records in strictly ascending key order, handed to a merge a chunk at a time. */
public interface Run {
  /** The next chunk, which is not empty. It replaces the one before. */
  Optional<Chunk> nextChunk();
}
