package io.millrace.core.format.parquet;

import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.FormatReader;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.fetch.Prefetch;
import io.millrace.core.io.fetch.Ranges;
import io.millrace.core.options.ParquetOptions;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Vector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.Encoding;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads chosen columns of a Parquet file at chosen rows.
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
public final class ParquetReader extends FormatReader {
  private final ParquetFile file;
  private final Map<PrunerKey, ChunkPruner> pruners = new HashMap<>();

  private record PrunerKey(Chunk chunk, AtomicType type) {}

  public ParquetReader(InputFile input) {
    super(input);
    file = new ParquetFile(input);
  }

  /** Reads the footer. The input is closed with the reader, or at once if this fails. */
  public static ParquetReader open(InputFile input) {
    return open(input, () -> new ParquetReader(input));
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
  public ColumnCursor columns(List<Field> columns, RoaringBitmap rows) {
    List<LeafReader> leaves = new ArrayList<>();
    var readers = new ColumnReaders(file, rows, leaves).ofColumns(columns);
    Decoder decoder =
        new Decoder() {
          @Override
          public void decode(int[] wanted, int count, Vector[] out) {
            for (int i = 0; i < readers.size(); i++) {
              readers.read(i, wanted, count, out[i]);
              readers.complete(i, count, out[i]);
            }
          }

          @Override
          public double bytesAt(int[] wanted, int count) {
            double bytes = 0;
            for (LeafReader leaf : leaves) {
              bytes += leaf.bytesAt(wanted, count);
            }
            return bytes;
          }
        };
    return Prefetch.ahead(
        cursor(decoder),
        input,
        ranges -> leaves.forEach(each -> announce(each.leaf(), rows, ranges)));
  }

  @Override
  public void close() {
    file.close();
  }

  @Override
  protected RoaringBitmap mayPass(Predicate.ColumnTest test, RoaringBitmap rows) {
    SchemaNode leaf = file.schema().child(test.column().name()).orElseThrow();
    AtomicType type = test.column().atomicType();
    if (leaf.isRepeated()) {
      throw leaf.mismatch(file.location(), type);
    }
    Conversion conversion = Conversions.between(leaf, type, file.location());
    RoaringBitmap admitted = new RoaringBitmap();
    for (Chunk chunk : file.chunksWith(leaf, rows)) {
      ChunkPruner pruner =
          pruners.computeIfAbsent(
              new PrunerKey(chunk, type), key -> new ChunkPruner(chunk, type, conversion));
      admitted.or(pruner.candidates(test, rows));
    }
    return admitted;
  }

  /** Announces the pages of a leaf column that hold wanted rows, and their dictionaries. */
  private void announce(SchemaNode leaf, RoaringBitmap rows, Ranges ranges) {
    for (Chunk chunk : file.chunksWith(leaf, rows)) {
      PageIndex pages = chunk.pageIndex().orElse(null);
      if (pages != null) {
        ranges.add(rows.nextValue(chunk.firstRow()), chunk.start(), pages.start(0));
        for (int page : pages.rows().holding(rows)) {
          ranges.add(
              rows.nextValue(pages.rows().firstRow(page)), pages.start(page), pages.end(page));
        }
      } else {
        // The reader walks from header to header, up to the last row that it wants.
        long last = rows.previousValue(chunk.endRow() - 1);
        RoaringBitmap walked = RoaringBitmap.bitmapOfRange(chunk.firstRow(), last + 1);
        ranges.addSpread(chunk.firstRow(), chunk.endRow(), chunk.start(), chunk.end(), walked);
      }
    }
  }
}
