package io.millrace.core.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.github.luben.zstd.ZstdInputStream;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.file.DataFileWriter;
import io.millrace.core.format.log.LogSchema;
import io.millrace.core.options.Options;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Field;
import io.millrace.core.value.Layout;
import io.millrace.core.value.Value;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import net.jpountz.lz4.LZ4FrameInputStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.TimeMilliVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compression.AbstractCompressionCodec;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.util.ByteArrayReadableSeekableByteChannel;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Arrow's own Java reader gets the values that were written. The files stay in {@code target} with
 * those values as JSON, for {@code .ci/check-arrow} to give to pyarrow.
 */
class ArrowOracleTest {
  private static final Path SAMPLES = Path.of("target", "arrow-samples");

  @ParameterizedTest
  @ValueSource(strings = {"NONE", "LZ4_FRAME", "ZSTD"})
  void readsEveryTypeInWrittenAndCopiedBatches(String codec) throws IOException {
    RandomData data = new RandomData(codec.length());
    List<Field> fields = LogFormatTest.allTypes(data);
    fields.addAll(data.fields(4, 3));
    List<List<Object>> rows = FileFormatTest.drawRows(data, fields, 2600);
    Map<String, String> options = LogFormatTest.options(codec, "*");
    TestFile source =
        TestFile.byMillrace(FileFormat.ARROW, options, fields, rows.subList(500, 2600));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (DataFileWriter writer =
            FileFormat.ARROW.create(out, source.location(), fields, new Options(options));
        DataFileReader reader = source.open()) {
      writer.write(Rows.toBatch(fields, rows.subList(0, 500)));
      assertThat(writer.copyAll(reader)).isTrue();
      writer.finish();
    }
    List<List<Object>> expected = rows.stream().map(row -> plain(fields, row)).toList();

    FileFormatTest.assertSame(readWithArrow(out.toByteArray()), expected);

    Files.createDirectories(SAMPLES);
    Files.write(SAMPLES.resolve(codec + ".arrow"), out.toByteArray());
    new ObjectMapper().writeValue(SAMPLES.resolve(codec + ".json").toFile(), expected);
  }

  private static List<Object> plain(List<Field> fields, List<?> row) {
    return IntStream.range(0, fields.size())
        .mapToObj(i -> plain(fields.get(i).type(), row.get(i)))
        .toList();
  }

  /** A value as JSON can hold it exactly. */
  private static Object plain(DataType type, Object cell) {
    if (cell instanceof List<?> parts) {
      return type.layout() == Layout.STRUCT
          ? plain(LogSchema.members(type), parts)
          : parts.stream().map(part -> plain(LogSchema.element(type), part)).toList();
    }
    if (!(cell instanceof Value value)) {
      return null;
    } else if (type.kind().isTimestamp() && value.isBytes()) {
      return List.of(
          Encodings.nanoTimestampMillis(value.asBytes(), 0),
          (long) Encodings.nanoTimestampNanosOfMilli(value.asBytes(), 0));
    }
    return switch (type.kind()) {
      case BOOLEAN -> value.asLong() != 0;
      case FLOAT -> Double.doubleToLongBits(Encodings.decodeFloat(value.asLong()));
      case DOUBLE -> Double.doubleToLongBits(Encodings.decodeDouble(value.asLong()));
      case DECIMAL, CHAR, VARCHAR -> value.toText((AtomicType) type);
      case BINARY, VARBINARY -> HexFormat.of().formatHex(value.asBytes());
      default -> value.asLong();
    };
  }

  private static Object plain(ValueVector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    } else if (vector instanceof org.apache.arrow.vector.complex.ListVector list) {
      return IntStream.range(list.getElementStartIndex(row), list.getElementEndIndex(row))
          .mapToObj(element -> plain(list.getDataVector(), element))
          .toList();
    } else if (vector instanceof org.apache.arrow.vector.complex.StructVector struct) {
      return struct.getChildrenFromFields().stream().map(member -> plain(member, row)).toList();
    } else if (vector instanceof TimeStampVector times) {
      return times.get(row);
    } else if (vector instanceof TimeMilliVector times) {
      return (long) times.get(row);
    }
    Object value = vector.getObject(row);
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    } else if (value instanceof Float || value instanceof Double) {
      return Double.doubleToLongBits(((Number) value).doubleValue());
    } else if (value instanceof Number number) {
      return number.longValue();
    } else if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    }
    return value instanceof Boolean ? value : value.toString();
  }

  private static List<List<Object>> readWithArrow(byte[] file) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    try (BufferAllocator allocator = new RootAllocator();
        ArrowFileReader reader =
            new ArrowFileReader(
                new ByteArrayReadableSeekableByteChannel(file), allocator, new Codecs())) {
      while (reader.loadNextBatch()) {
        VectorSchemaRoot batch = reader.getVectorSchemaRoot();
        IntStream.range(0, batch.getRowCount())
            .forEach(
                row ->
                    rows.add(
                        batch.getFieldVectors().stream().map(each -> plain(each, row)).toList()));
      }
    }
    return rows;
  }

  /** Decompresses with the libraries' own readers of frames. */
  private static final class Codecs implements CompressionCodec.Factory {
    @Override
    public CompressionCodec createCodec(CodecType type, int level) {
      return createCodec(type);
    }

    @Override
    public CompressionCodec createCodec(CodecType type) {
      if (type == CodecType.NO_COMPRESSION) {
        return NoCompressionCodec.INSTANCE;
      }
      return new AbstractCompressionCodec() {
        @Override
        protected ArrowBuf doCompress(BufferAllocator allocator, ArrowBuf plain) {
          throw new UnsupportedOperationException();
        }

        @Override
        protected ArrowBuf doDecompress(BufferAllocator allocator, ArrowBuf stored) {
          byte[] frame = new byte[(int) stored.writerIndex() - Long.BYTES];
          stored.getBytes(Long.BYTES, frame);
          InputStream bytes = new ByteArrayInputStream(frame);
          try (InputStream in =
              type == CodecType.ZSTD
                  ? new ZstdInputStream(bytes)
                  : new LZ4FrameInputStream(bytes)) {
            byte[] plain = in.readAllBytes();
            assertThat(plain.length).isEqualTo(readUncompressedLength(stored));
            ArrowBuf buffer = allocator.buffer(plain.length);
            buffer.writeBytes(plain);
            return buffer;
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        }

        @Override
        public CodecType getCodecType() {
          return type;
        }
      };
    }
  }
}
