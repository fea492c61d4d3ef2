package io.millrace.core.format.index;

import io.millrace.core.io.LocalStorage;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.RowStats;
import io.millrace.core.options.Options;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.fileindex.FileIndexFormat;
import org.apache.paimon.fileindex.FileIndexer;
import org.roaringbitmap.RoaringBitmap;

/** The rows of a one-column file, and its index as either implementation writes it. */
record IndexedColumn(
    IndexKind kind, Field column, Map<String, String> settings, List<List<Object>> rows) {
  private static final Location FILE = new Location("/table/data-0.parquet");

  static List<AtomicType> typesFor(IndexKind kind) {
    return Stream.concat(
            RandomData.ATOMIC_TYPES.stream(),
            Stream.of(
                AtomicType.of(TypeKind.CHAR, 100),
                AtomicType.of(TypeKind.TIMESTAMP, 0),
                AtomicType.of(TypeKind.TIMESTAMP_LTZ, 4)))
        .filter(kind::suits)
        .toList();
  }

  static IndexedColumn random(RandomData data, IndexKind kind, AtomicType type) {
    Field column = new Field(0, "Prix €", data.oneIn(3) ? type.notNull() : type);
    List<List<Object>> pool = data.rows(List.of(column), data.oneOf(List.of(1, 2, 9, 300)));
    List<List<Object>> rows =
        Stream.generate(() -> data.oneOf(pool)).limit(data.oneOf(List.of(1, 5, 400))).toList();
    Map<String, String> settings =
        switch (kind) {
          case BITMAP ->
              Map.of(
                  "version", data.oneOf(List.of("1", "2", "2")),
                  "index-block-size", data.oneOf(List.of("128 b", "16 kb")));
          case RANGE_BITMAP ->
              data.oneIn(3) ? Map.of() : Map.of("chunk-size", data.oneOf(List.of("0 b", "50 b")));
          case BLOOM_FILTER ->
              Map.of("items", "" + (1 + data.random().nextInt(900)), "fpp", "0.01");
        };
    return new IndexedColumn(kind, column, settings, rows);
  }

  byte[] ours() {
    FileIndexWriter writer = new FileIndexWriter(new LocalStorage(false), FILE, schema());
    for (int from = 0; from < rows.size(); from += 170) {
      writer.write(
          Rows.toBatch(List.of(column), rows.subList(from, Math.min(rows.size(), from + 170))));
    }
    return writer.finish().embeddedIndex().asBytes();
  }

  byte[] paimons() {
    org.apache.paimon.fileindex.FileIndexWriter writer =
        FileIndexer.create(
                kind.id(),
                PaimonRows.toType(column.type()),
                org.apache.paimon.options.Options.fromMap(settings))
            .createWriter();
    rows.forEach(row -> writer.writeRecord(PaimonRows.toCell(column.type(), row.get(0))));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (FileIndexFormat.Writer container = FileIndexFormat.createWriter(bytes)) {
      container.writeColumnIndexes(
          Map.of(column.name(), Map.of(kind.id(), writer.serializedBytes())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  RoaringBitmap all() {
    return RoaringBitmap.bitmapOfRange(0, rows.size());
  }

  RoaringBitmap matching(Predicate filter) {
    return RoaringBitmap.bitmapOf(
        IntStream.range(0, rows.size())
            .filter(row -> Rows.matches(filter, List.of(column), rows.get(row)))
            .toArray());
  }

  RoaringBitmap candidates(byte[] container, Predicate filter) {
    return candidates(container, filter, FILE);
  }

  RoaringBitmap candidates(byte[] container, Predicate filter, Location location) {
    DataFile file =
        new DataFile(
            location.name(),
            1,
            rows.size(),
            new DataFile.Keys(BinaryRow.EMPTY, BinaryRow.EMPTY, RowStats.EMPTY, 0, 0),
            new DataFile.ValueStats(RowStats.EMPTY, List.of()),
            0,
            0,
            null,
            0L,
            null,
            DataFile.Rare.indexed(List.of(), Value.ofBytes(container)));
    try (FileIndex index =
        FileIndex.of(schema(), schema(), file, location, new LocalStorage(false)::open)
            .orElseThrow()) {
      return index.candidates(filter, all());
    }
  }

  @Override
  public String toString() {
    return "%s %s of %d rows of %s".formatted(kind, settings, rows.size(), column.type());
  }

  private TableSchema schema() {
    Map<String, String> options = new HashMap<>();
    options.put("file-index.in-manifest-threshold", "1 gb");
    options.put(kind.columnsOption().key(), column.name());
    settings.forEach(
        (name, value) ->
            options.put("file-index.%s.%s.%s".formatted(kind.id(), column.name(), name), value));
    return new TableSchema(
        0, List.of(column), 0, List.of(), List.of(), new Options(options), null, 0);
  }
}
