package io.millrace.core.format.avro;

import io.millrace.core.format.file.BatchAudit;
import io.millrace.core.format.file.DataFileWriter;
import io.millrace.core.format.file.FileOutput;
import io.millrace.core.format.file.ShortestNumber;
import io.millrace.core.io.codec.AvroOutput;
import io.millrace.core.io.codec.ByteSink;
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
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.avro.Schema;

/** Encodes an Avro data file in Paimon's schema, holding at most a block in memory. */
public final class AvroEncoder implements DataFileWriter.Encoder {
  private final AvroOutput container;
  private final ByteSink row;
  private final Writer[] columns;
  private final BatchAudit audit;
  private final FileOutput out;

  /** Encodes the value at one row. */
  private interface Writer {
    void write(Vector values, int at);
  }

  public AvroEncoder(OutputStream stream, List<Field> fields, Options options) throws IOException {
    Schema schema = AvroTypes.schema(fields);
    Option<String> codec = FileOptions.codecOption(options, AvroOptions.COMPRESSION);
    columns = writers(fields);
    audit = new BatchAudit(fields);
    out = new FileOutput(stream);
    int level = options.get(FileOptions.ZSTD_LEVEL);
    container = AvroOutput.ofData(out, schema, AvroOutput.codec(options, codec, level));
    row = container.record();
  }

  @Override
  public void append(Batch batch) throws IOException {
    audit.add(batch);
    Vector[] values = batch.columns().toArray(Vector[]::new);
    for (int at = 0; at < batch.rowCount(); at++) {
      for (int i = 0; i < columns.length; i++) {
        columns[i].write(values[i], at);
      }
      container.endRecord();
    }
  }

  @Override
  public long estimatedLength() {
    return out.getPos();
  }

  @Override
  public DataFileWriter.Summary finish() throws IOException {
    container.finish();
    return new DataFileWriter.Summary(out.getPos(), audit.stats());
  }

  private Writer[] writers(List<Field> fields) {
    return fields.stream().map(field -> writer(field.type())).toArray(Writer[]::new);
  }

  private Writer writer(DataType type) {
    if (type.nullable()) {
      Writer present = writer(type.notNull());
      return (values, at) -> {
        row.putZigZag(values.isNull(at) ? 0 : 1);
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
      if (lists.end(at) > lists.start(at)) {
        row.putZigZag(lists.end(at) - lists.start(at));
      }
      for (int i = lists.start(at); i < lists.end(at); i++) {
        element.write(lists.elements(), i);
      }
      row.putZigZag(0);
    };
  }

  private Writer atom(AtomicType type) {
    if (type.kind().isTimestamp() && type.precision() <= AvroTypes.MAX_MILLIS_PRECISION) {
      return (values, at) -> row.putZigZag(Math.floorDiv(number(values, at), 1000));
    }
    return switch (type.kind()) {
      case BOOLEAN -> (values, at) -> row.write(number(values, at) != 0 ? 1 : 0);
      case FLOAT ->
          (values, at) ->
              row.putInt(Float.floatToRawIntBits(Encodings.decodeFloat(number(values, at))));
      case DOUBLE ->
          (values, at) ->
              row.putLong(Double.doubleToRawLongBits(Encodings.decodeDouble(number(values, at))));
      case CHAR, VARCHAR, BINARY, VARBINARY ->
          (values, at) -> {
            BytesVector strings = (BytesVector) values;
            putBytes(strings.data(), strings.start(at), strings.length(at));
          };
      case DECIMAL -> {
        ShortestNumber number = new ShortestNumber();
        yield (values, at) -> {
          number.set((FlatVector) values, at);
          putBytes(number.bytes(), number.start(), number.length());
        };
      }
      default -> (values, at) -> row.putZigZag(number(values, at));
    };
  }

  private static long number(Vector values, int at) {
    return ((LongVector) values).get(at);
  }

  private void putBytes(byte[] bytes, int from, int length) {
    row.putZigZag(length);
    row.write(bytes, from, length);
  }
}
