package io.millrace.core.format.avro;

import io.millrace.core.format.file.BatchAudit;
import io.millrace.core.format.file.CountingStream;
import io.millrace.core.format.file.DataFileWriter;
import io.millrace.core.format.file.ShortestNumber;
import io.millrace.core.format.file.StreamWriter;
import io.millrace.core.metadata.AvroCodecs;
import io.millrace.core.metadata.AvroHeader;
import io.millrace.core.options.AvroOptions;
import io.millrace.core.options.FileOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.Options;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/** Encodes an Avro data file in Paimon's schema, holding at most a block in memory. */
public final class AvroEncoder implements StreamWriter.Encoder {
  private final org.apache.avro.file.DataFileWriter<?> container =
      new org.apache.avro.file.DataFileWriter<>(new GenericDatumWriter<>());
  private final RowBuffer row = new RowBuffer();
  private final BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(row, null);
  private final Writer[] columns;
  private final BatchAudit audit;
  private final CountingStream out;

  /** Encodes the value at one row. */
  private interface Writer {
    void write(Vector values, int at) throws IOException;
  }

  public AvroEncoder(OutputStream stream, List<Field> fields, Options options) throws IOException {
    Schema schema = AvroTypes.schema(fields);
    Option<String> codec = FileOptions.codecOption(options, AvroOptions.COMPRESSION);
    columns = writers(fields);
    audit = new BatchAudit(fields);
    out = new CountingStream(stream);
    AvroHeader.prepare(
        container, schema, AvroCodecs.of(options, codec, options.get(FileOptions.ZSTD_LEVEL)));
    container.create(schema, out);
  }

  @Override
  public void append(Batch batch) throws IOException {
    audit.add(batch);
    Vector[] values = batch.columns().toArray(Vector[]::new);
    for (int at = 0; at < batch.rowCount(); at++) {
      for (int i = 0; i < columns.length; i++) {
        columns[i].write(values[i], at);
      }
      encoder.flush();
      container.appendEncoded(row.take());
    }
  }

  @Override
  public long estimatedLength() {
    return out.count();
  }

  @Override
  public DataFileWriter.Summary finish() throws IOException {
    container.close();
    return new DataFileWriter.Summary(out.count(), audit.stats());
  }

  private Writer[] writers(List<Field> fields) {
    return fields.stream().map(field -> writer(field.type())).toArray(Writer[]::new);
  }

  private Writer writer(DataType type) {
    if (type.nullable()) {
      Writer present = writer(type.notNull());
      return (values, at) -> {
        encoder.writeIndex(values.isNull(at) ? 0 : 1);
        if (!values.isNull(at)) {
          present.write(values, at);
        }
      };
    } else if (type instanceof ArrayType array) {
      return list(writer(array.element()));
    } else if (type instanceof MapType map) {
      // A map is encoded as an array of its entries would be.
      return list(writer(AvroTypes.entry(map)));
    } else if (type instanceof RowType struct) {
      Writer[] members = writers(struct.fields());
      return (values, at) -> {
        for (int i = 0; i < members.length; i++) {
          members[i].write(((StructVector) values).member(i), at);
        }
      };
    }
    return atom((AtomicType) type);
  }

  private Writer list(Writer element) {
    return (values, at) -> {
      ListVector lists = (ListVector) values;
      encoder.setItemCount(lists.end(at) - lists.start(at));
      for (int i = lists.start(at); i < lists.end(at); i++) {
        element.write(lists.elements(), i);
      }
      encoder.writeArrayEnd();
    };
  }

  private Writer atom(AtomicType type) {
    if (type.kind().isTimestamp() && type.precision() <= AvroTypes.MAX_MILLIS_PRECISION) {
      return (values, at) -> encoder.writeLong(Math.floorDiv(number(values, at), 1000));
    }
    return switch (type.kind()) {
      case BOOLEAN -> (values, at) -> encoder.writeBoolean(number(values, at) != 0);
      case FLOAT -> (values, at) -> encoder.writeFloat(Encodings.decodeFloat(number(values, at)));
      case DOUBLE ->
          (values, at) -> encoder.writeDouble(Encodings.decodeDouble(number(values, at)));
      case CHAR, VARCHAR, BINARY, VARBINARY ->
          (values, at) -> {
            BytesVector strings = (BytesVector) values;
            encoder.writeBytes(strings.data(), strings.start(at), strings.length(at));
          };
      case DECIMAL -> {
        ShortestNumber number = new ShortestNumber();
        yield (values, at) -> {
          number.set((FlatVector) values, at);
          encoder.writeBytes(number.bytes(), number.start(), number.length());
        };
      }
      default -> (values, at) -> encoder.writeLong(number(values, at));
    };
  }

  private static long number(Vector values, int at) {
    return ((LongVector) values).get(at);
  }

  /** Hands over each row's bytes without a copy. */
  private static final class RowBuffer extends ByteArrayOutputStream {
    private ByteBuffer view = ByteBuffer.wrap(buf);

    ByteBuffer take() {
      if (view.capacity() != buf.length) {
        view = ByteBuffer.wrap(buf);
      }
      view.clear().limit(count);
      count = 0;
      return view;
    }
  }
}
