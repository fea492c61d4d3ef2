package io.millrace.core.api;

import io.millrace.core.testing.Tables;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.core.value.table.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Small tables, with options written as {@code key=value;key=value}. */
final class Definitions {
  static final List<Field> COLUMNS =
      List.of(
          new Field(0, "Id", AtomicType.INT),
          new Field(0, "day", AtomicType.STRING),
          new Field(0, "bin", AtomicType.BYTES),
          new Field(0, "tags", new ArrayType(AtomicType.STRING, true)));

  private Definitions() {}

  static TableDefinition of(String options) {
    return new TableDefinition(COLUMNS, List.of(), options(options), null);
  }

  static Map<String, String> options(String text) {
    return Tables.options(text);
  }

  /** Publishes the next schema, with more options and one more column, as Paimon's ALTER might. */
  static Table alter(Table table, String options) {
    TableSchema old = table.store().schemas().latest().orElseThrow();
    int id = old.highestFieldId() + 1;
    table
        .store()
        .commitLog()
        .publish(
            new TableSchema(
                old.id() + 1,
                Stream.concat(
                        old.fields().stream(), Stream.of(new Field(id, "c" + id, AtomicType.INT)))
                    .toList(),
                id,
                old.partitionKeys(),
                old.primaryKeys(),
                old.options().with(options(options)),
                null,
                0));
    return Table.open(table.store().storage(), table.location(), table.name()).orElseThrow();
  }
}
