package io.millrace.core.metadata;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/** Walks the records of an Avro container file held in memory. */
final class AvroInput {
  private final DataFileStream<?> blocks;
  private final FieldPlan plan;
  private final BinaryDecoder block = DecoderFactory.get().binaryDecoder(new byte[0], null);
  private long recordsLeftInBlock;

  AvroInput(byte[] file, Schema expected) throws IOException {
    checkFraming(file);
    blocks = new DataFileStream<>(new ByteArrayInputStream(file), new GenericDatumReader<>());
    plan = new FieldPlan("a record", blocks.getSchema(), expected);
  }

  /** Reads a string or bytes. A damaged length must not become a huge allocation. */
  static byte[] readBytes(BinaryDecoder in) throws IOException {
    byte[] bytes = new byte[AvroLengths.read(in)];
    in.readFixed(bytes);
    return bytes;
  }

  FieldPlan plan() {
    return plan;
  }

  /** Moves to the fields of the next record, all of which the caller must then consume. */
  boolean nextRecord() throws IOException {
    while (recordsLeftInBlock == 0) {
      if (!block.isEnd()) {
        throw new IOException("a block holds more records than it declares");
      }
      if (!blocks.hasNext()) {
        return false;
      }
      recordsLeftInBlock = blocks.getBlockCount();
      ByteBuffer bytes = blocks.nextBlock();
      byte[] records = new byte[bytes.remaining()];
      bytes.get(records);
      DecoderFactory.get().binaryDecoder(records, /* reuse= */ block);
    }
    recordsLeftInBlock--;
    return plan.enter(block);
  }

  /** The one decoder, which moves from block to block. */
  BinaryDecoder decoder() {
    return block;
  }

  // Avro's reader takes a cut within a block for the end of the file, and believes any length.
  private static void checkFraming(byte[] file) throws IOException {
    BinaryDecoder in = DecoderFactory.get().binaryDecoder(file, null);
    in.skipFixed(DataFileConstants.MAGIC.length);
    for (long count = in.readMapStart(); count > 0; count = in.mapNext()) {
      for (long keysAndValues = 2 * count; keysAndValues > 0; keysAndValues--) {
        in.skipFixed(AvroLengths.read(in));
      }
    }
    in.skipFixed(DataFileConstants.SYNC_SIZE);
    while (!in.isEnd()) {
      if (in.readLong() <= 0) {
        throw new IOException("a block declares no records");
      }
      in.skipFixed(AvroLengths.read(in));
      in.skipFixed(DataFileConstants.SYNC_SIZE);
    }
  }
}
