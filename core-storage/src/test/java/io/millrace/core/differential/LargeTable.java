package io.millrace.core.differential;

import io.millrace.core.api.Table;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.maintenance.Compactor;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.Value;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** A table of every type that Millrace writes, with the rows that it should hold. */
final class LargeTable {
  private final Path directory;
  private final RandomData data;
  private final List<Field> fields = new ArrayList<>();
  private final Map<Long, List<Object>> rows = new TreeMap<>();

  /**
   * The columns begin with an id {@code c0}, a partition number {@code c1}, and a long text that
   * rises with the id. Its pages end by size, and so apart from those of the other columns.
   */
  LargeTable(Path directory, RandomData data, List<String> partitionKeys, String options) {
    this.directory = directory;
    this.data = data;
    List.of(AtomicType.BIGINT.notNull(), AtomicType.INT.notNull(), AtomicType.STRING)
        .forEach(this::add);
    RandomData.ATOMIC_TYPES.forEach(this::add);
    add(new ArrayType(AtomicType.STRING, true));
    add(MapType.of(AtomicType.STRING.notNull(), AtomicType.INT));
    add(struct(AtomicType.INT.notNull(), AtomicType.STRING));
    add(struct(AtomicType.INT, AtomicType.STRING));
    add(new ArrayType(struct(AtomicType.INT.notNull(), new ArrayType(AtomicType.INT, true)), true));
    Tables.create(directory, fields, partitionKeys, Tables.options(options));
  }

  Path directory() {
    return directory;
  }

  List<Field> fields() {
    return fields;
  }

  /** In the order of their ids. */
  List<List<Object>> rows() {
    return List.copyOf(rows.values());
  }

  void write(LongStream ids, String writeOptions) {
    List<List<Object>> written = ids.mapToObj(this::draw).toList();
    TableWrite write = open().newWrite(new Options(Tables.options(writeOptions)));
    write.commit(Tables.runTask(write, 0, written, 1000), TaskRunner.SEQUENTIAL);
    written.forEach(row -> rows.put(id(row), row));
  }

  void deleteEvery(int step) {
    new RowStatement(open(), row -> id(row) % step == 0 ? null : row, List.of()).commit();
    rows.keySet().removeIf(id -> id % step == 0);
  }

  void compact() {
    new Compactor(open().store(), TaskRunner.SEQUENTIAL).full();
  }

  private List<Object> draw(long id) {
    List<Object> row = new ArrayList<>(data.row(fields));
    row.set(0, Value.ofLong(id));
    row.set(1, Value.ofLong(id % 2));
    row.set(2, Value.ofString("%06d".formatted(id) + "x".repeat(100 + data.random().nextInt(99))));
    return row;
  }

  private Table open() {
    return Tables.open(directory);
  }

  private void add(DataType type) {
    fields.add(data.field(type));
  }

  private RowType struct(DataType first, DataType second) {
    return new RowType(List.of(data.field(first), data.field(second)), true);
  }

  private static long id(List<Object> row) {
    return ((Value) row.get(0)).asLong();
  }
}
