package io.millrace.it;

import io.millrace.core.api.Table;
import io.millrace.core.io.ResolvingStorage;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.MapType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.table.TableDefinition;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Column types that other engines create, and Spark cannot. */
class ForeignTypesTest extends SqlTest {
  @Test
  void theyAreReadAndWrittenAsTheNearestSparkType() {
    List<Field> columns =
        List.of(
            new Field(0, "millis", AtomicType.of(TypeKind.TIMESTAMP, 3)),
            new Field(1, "nanos", AtomicType.of(TypeKind.TIMESTAMP, 9)),
            new Field(2, "time", AtomicType.of(TypeKind.TIME, 3)),
            new Field(3, "fixed", AtomicType.of(TypeKind.BINARY, 2)),
            new Field(4, "bag", MapType.multiset(AtomicType.STRING.notNull())));
    Location location = Location.of(directoryOf("t"));
    Map<String, String> options = Map.of("primary-key", "millis", "bucket", "1");
    Table.create(
        ResolvingStorage.DEFAULT,
        location,
        "t",
        new TableDefinition(columns, List.of(), options, null));
    String late = "TIMESTAMP_NTZ'1969-12-31 23:59:59.999999'";

    sql(
        "INSERT INTO t VALUES (TIMESTAMP_NTZ'1969-12-31 23:59:59.9991', NULL, NULL, NULL, NULL)",
        "INSERT INTO t VALUES (%s, %s, 1000, X'4142', map('a', 2))".formatted(late, late));

    assertRows(
        "SELECT millis, nanos, time, string(fixed), string(bag) FROM t WHERE nanos = " + late,
        "1969-12-31T23:59:59.999, 1969-12-31T23:59:59.999999, 1000, AB, {a -> 2}");
    assertRows("SELECT count(*) FROM t WHERE millis < " + late, "1");
  }
}
