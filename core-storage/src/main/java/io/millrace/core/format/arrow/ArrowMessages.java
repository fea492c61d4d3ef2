package io.millrace.core.format.arrow;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.flatbuffers.FlatBufferBuilder;
import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.options.LogOptions.Compression;
import io.millrace.core.value.Field;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.flatbuf.BodyCompression;
import org.apache.arrow.flatbuf.BodyCompressionMethod;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.vector.ipc.message.ArrowBlock;
import org.apache.arrow.vector.ipc.message.ArrowFooter;
import org.apache.arrow.vector.types.pojo.Schema;

/** The metadata of the IPC file format. It is written for other readers; ours uses the index. */
final class ArrowMessages {
  private static final byte[] MAGIC = "ARROW1".getBytes(US_ASCII);
  private static final int CONTINUATION = -1;
  private static final int ALIGNMENT = 8;

  /** The footer's length and the magic. */
  static final int END_BYTES = Integer.BYTES + MAGIC.length;

  private final Schema schema;
  private final FlatBufferBuilder builder = new FlatBufferBuilder();

  ArrowMessages(List<Field> columns) {
    schema = ArrowTypes.schema(columns);
  }

  static int align(int position) {
    return (position + ALIGNMENT - 1) & -ALIGNMENT;
  }

  static void pad(ByteSink out) {
    while (out.size() % ALIGNMENT != 0) {
      out.write(0);
    }
  }

  ByteSink header() {
    ByteSink out = new ByteSink();
    out.write(MAGIC, 0, MAGIC.length);
    pad(out);
    builder.clear();
    message(MessageHeader.Schema, schema.getSchema(builder), 0, out);
    return out;
  }

  /** The message before a body whose buffers end at {@code ends}, each begun at an aligned byte. */
  void recordBatch(
      int rows, List<ColumnEncoder> nodes, int[] ends, Compression codec, ByteSink out) {
    builder.clear();
    RecordBatch.startNodesVector(builder, nodes.size());
    for (int i = nodes.size() - 1; i >= 0; i--) {
      FieldNode.createFieldNode(builder, nodes.get(i).count(), nodes.get(i).nullCount());
    }
    int nodeVector = builder.endVector();
    RecordBatch.startBuffersVector(builder, ends.length);
    for (int i = ends.length - 1; i >= 0; i--) {
      int start = i == 0 ? 0 : align(ends[i - 1]);
      Buffer.createBuffer(builder, start, ends[i] - start);
    }
    int bufferVector = builder.endVector();
    byte type = codec == Compression.ZSTD ? CompressionType.ZSTD : CompressionType.LZ4_FRAME;
    int compression =
        codec == Compression.NONE
            ? 0
            : BodyCompression.createBodyCompression(builder, type, BodyCompressionMethod.BUFFER);
    RecordBatch.startRecordBatch(builder);
    RecordBatch.addLength(builder, rows);
    RecordBatch.addNodes(builder, nodeVector);
    RecordBatch.addBuffers(builder, bufferVector);
    RecordBatch.addCompression(builder, compression);
    int bodyLength = ends.length == 0 ? 0 : align(ends[ends.length - 1]);
    message(MessageHeader.RecordBatch, RecordBatch.endRecordBatch(builder), bodyLength, out);
  }

  /**
   * All that follows the batches. The index counts as part of the footer, where no offset of the
   * FlatBuffer leads to it, and so lies at a known distance from the end of the file.
   */
  ByteSink tail(List<ArrowBlock> batches, Consumer<ByteSink> index) {
    ByteSink out = new ByteSink();
    out.putInt(CONTINUATION);
    out.putInt(0);
    int footerStart = out.size();
    builder.clear();
    builder.finish(new ArrowFooter(schema, List.of(), batches).writeTo(builder));
    byte[] footer = builder.sizedByteArray();
    out.write(footer, 0, footer.length);
    index.accept(out);
    out.putInt(out.size() - footerStart);
    out.write(MAGIC, 0, MAGIC.length);
    return out;
  }

  private void message(byte kind, int header, int bodyLength, ByteSink out) {
    Message.startMessage(builder);
    Message.addVersion(builder, MetadataVersion.V5);
    Message.addHeaderType(builder, kind);
    Message.addHeader(builder, header);
    Message.addBodyLength(builder, bodyLength);
    builder.finish(Message.endMessage(builder));
    byte[] bytes = builder.sizedByteArray();
    out.putInt(CONTINUATION);
    out.putInt(align(bytes.length));
    out.write(bytes, 0, bytes.length);
    pad(out);
  }
}
