package io.millrace.core.format.parquet;

import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.file.ForwardCursor;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.StorageException;
import io.millrace.core.io.fetch.Prefetch;
import io.millrace.core.metadata.UnknownFormatException;
import io.millrace.core.options.ParquetOptions;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.Encoding;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads chosen columns of a Parquet file at chosen rows. Not thread-safe.
 *
 * <pre>{@code
 * try (ParquetReader reader = ParquetReader.open(storage.open(location, length))) {
 *   RoaringBitmap all = RoaringBitmap.bitmapOfRange(0, reader.rowCount());
 *   RoaringBitmap wanted = reader.candidates(filter, all);
 *   ColumnCursor cursor = reader.columns(fields, wanted);
 *   cursor.read(someOfWanted, count, vectors);
 * }
 * }</pre>
 */
public final class ParquetReader implements DataFileReader {
  private final ParquetFile file;
  private final RowPruner pruner;

  private ParquetReader(ParquetFile file) {
    this.file = file;
    this.pruner = new RowPruner(file);
  }

  /** Reads the footer. The input is closed with the reader, or at once if this fails. */
  public static ParquetReader open(InputFile input) {
    try {
      return new ParquetReader(new ParquetFile(input, Footer.of(input)));
    } catch (RuntimeException e) {
      try (input) {
        throw UnknownFormatException.orDamage(input.location(), e);
      }
    }
  }

  @Override
  public int rowCount() {
    return file.rowCount();
  }

  @Override
  public boolean hasColumn(String name) {
    return file.schema().child(name).isPresent();
  }

  @Override
  public boolean mayHaveMember(String column, String name) {
    return file.schema().child(column).filter(node -> node.hasDescendant(name)).isPresent();
  }

  /**
   * Whether the file has only the encodings that every release of Paimon reads rightly, and any
   * that the table's options ask for. In another program's file, columns, types and layouts count
   * too.
   */
  public boolean isPortableIn(TableSchema table) {
    List<String> columns =
        table.fields().stream()
            .map(Field::name)
            .filter(name -> !table.partitionKeys().contains(name))
            .toList();
    boolean allowsDeltas = table.options().get(ParquetOptions.ENABLE_DELTA);
    return file.suitsPaimon(columns)
        && file.encodings().stream()
            .allMatch(
                encoding ->
                    Portability.ENCODINGS.contains(encoding)
                        || (allowsDeltas && encoding == Encoding.DELTA_BINARY_PACKED));
  }

  @Override
  public RoaringBitmap candidates(Predicate filter, RoaringBitmap rows) {
    try {
      return pruner.candidates(filter, rows);
    } catch (RuntimeException e) {
      throw StorageException.damaged(file.location(), e);
    }
  }

  @Override
  public ColumnCursor columns(List<Field> columns, RoaringBitmap rows) {
    List<SchemaNode> leaves = new ArrayList<>();
    MemberReaders readers = new ColumnReaders(file, rows, leaves).ofColumns(columns);
    return Prefetch.ahead(
        cursor(readers),
        file.input(),
        ranges -> leaves.forEach(new WantedPages(file, rows, ranges)::announce));
  }

  private ColumnCursor cursor(MemberReaders readers) {
    return new ForwardCursor(
        file.location(),
        rowCount(),
        (wanted, count, out) -> {
          for (int i = 0; i < readers.size(); i++) {
            readers.read(i, wanted, count, out[i]);
            readers.complete(i, count, out[i]);
          }
        });
  }

  @Override
  public void close() {
    file.close();
  }
}
