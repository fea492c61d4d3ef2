package io.millrace.core.format.orc;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.orc.CompressionCodec;
import org.apache.orc.CompressionKind;
import org.apache.orc.impl.OrcCodecPool;
import org.jspecify.annotations.Nullable;

/**
 * The codec of one open file. A block does not say how long its content is, so the file's streams
 * share one buffer of the greatest length, and keep only what they need.
 */
final class Decompressor implements AutoCloseable {
  private static final int MAX_BLOCK_BYTES = 1 << 23;

  private final CompressionKind kind;
  private final ByteBuffer content;
  private @Nullable CompressionCodec codec;

  Decompressor(CompressionKind kind, long blockBytes) throws IOException {
    if (blockBytes <= 0 || blockBytes > MAX_BLOCK_BYTES) {
      throw new IOException("it declares blocks of " + blockBytes + " bytes");
    }
    this.kind = kind;
    this.content = ByteBuffer.allocate((int) blockBytes);
  }

  /** The content of a block, valid until the next call. */
  ByteBuffer decompress(byte[] block, int from, int length) throws IOException {
    if (codec == null) {
      codec = OrcCodecPool.getCodec(kind);
    }
    codec.decompress(ByteBuffer.wrap(block, from, length).slice(), content.clear());
    return content;
  }

  @Override
  public void close() {
    if (codec != null) {
      OrcCodecPool.returnCodec(kind, codec);
      codec = null;
    }
  }
}
