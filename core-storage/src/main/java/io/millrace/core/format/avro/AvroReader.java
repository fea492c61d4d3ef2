package io.millrace.core.format.avro;

import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.file.ForwardCursor;
import io.millrace.core.format.file.StoredFields;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.fetch.Prefetch;
import io.millrace.core.metadata.UnknownFormatException;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowType;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads chosen columns of an Avro file at chosen rows. A block with no wanted row is not fetched;
 * within a block, unwanted rows and columns are stepped over. Not thread-safe.
 */
public final class AvroReader implements DataFileReader {
  private final InputFile input;
  private final Container container;

  /** Finds the blocks. The input is closed with the reader, but not if this fails. */
  public AvroReader(InputFile input) {
    this.input = input;
    try {
      container = new Container(input);
    } catch (IOException | RuntimeException e) {
      throw UnknownFormatException.orDamage(input.location(), e);
    }
  }

  @Override
  public int rowCount() {
    return container.rowCount();
  }

  @Override
  public boolean hasColumn(String name) {
    // Old releases of Paimon declare the record as a union with null.
    Schema schema = container.schema();
    List<String> names =
        (schema.isUnion() ? schema.getTypes() : List.of(schema))
            .stream()
                .filter(each -> each.getType() == Schema.Type.RECORD)
                .flatMap(record -> record.getFields().stream())
                .map(Schema.Field::name)
                .toList();
    return StoredFields.indexOf(names, name) >= 0;
  }

  /** Avro keeps no statistics. */
  @Override
  public RoaringBitmap candidates(Predicate filter, RoaringBitmap rows) {
    return rows.clone();
  }

  @Override
  public ColumnCursor columns(List<Field> columns, RoaringBitmap rows) {
    if (columns.isEmpty()) {
      return new ForwardCursor(input.location(), rowCount(), (wanted, count, out) -> {});
    }
    return Prefetch.ahead(
        new ForwardCursor(input.location(), rowCount(), new RowDecoder(columns)),
        input,
        ranges -> container.announce(rows, ranges));
  }

  @Override
  public void close() {
    input.close();
  }

  private final class RowDecoder implements ForwardCursor.Decoder {
    private final Schema schema = container.schema();
    private final ValueReaders.Reader reader;
    private final ValueReaders.Skipper skipper;
    private byte[] block = new byte[0];
    private BinaryDecoder in = DecoderFactory.get().binaryDecoder(block, null);
    private int blockEnd;
    private int nextRow;

    RowDecoder(List<Field> columns) {
      reader = new ValueReaders(input.location()).of("", new RowType(columns, false), schema);
      skipper = ValueReaders.skipper(schema);
    }

    @Override
    public void decode(int[] rows, int count, Vector[] out) throws IOException {
      StructVector records = new StructVector(out);
      for (int i = 0; i < count; i++) {
        if (rows[i] >= blockEnd) {
          enter(container.blockOf(rows[i]));
        }
        for (; nextRow < rows[i]; nextRow++) {
          skipper.skip(in);
        }
        reader.read(in, records);
        if (++nextRow == blockEnd && !in.isEnd()) {
          throw new IOException("a block holds more than the rows it declares");
        }
      }
    }

    private void enter(int number) throws IOException {
      ByteBuffer content = container.read(number);
      int length = content.remaining();
      if (block.length < length) {
        block = new byte[length + length / 8];
      }
      content.get(block, 0, length);
      in = DecoderFactory.get().binaryDecoder(block, 0, length, in);
      nextRow = container.firstRow(number);
      blockEnd = container.firstRow(number + 1);
    }
  }
}
