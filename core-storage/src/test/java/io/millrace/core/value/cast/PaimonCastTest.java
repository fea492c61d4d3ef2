package io.millrace.core.value.cast;

import static org.apache.paimon.schema.SchemaChange.updateColumnType;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.options.Options;
import io.millrace.core.testing.PaimonEngine;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.version.TableVersion;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.casting.CastExecutors;
import org.apache.paimon.types.DataTypeCasts;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Paimon changes the types here, and what it then reads is the expected answer. */
class PaimonCastTest {
  private static final int ROWS = 4;
  private static final AtomicType TIME = AtomicType.of(TypeKind.TIME, 3);
  private static final RowType POINT =
      new RowType(
          List.of(new Field(0, "x", AtomicType.INT), new Field(1, "s", AtomicType.STRING)), true);

  /** Three values of each type, as text. */
  private static final Map<AtomicType, String> SAMPLES = new LinkedHashMap<>();

  static {
    SAMPLES.put(AtomicType.BOOLEAN, "YES|f|1");
    SAMPLES.put(AtomicType.TINYINT, "0|-128|12.7");
    SAMPLES.put(AtomicType.SMALLINT, "383|-7|32767");
    SAMPLES.put(AtomicType.INT, "383|-70000|2147483647");
    SAMPLES.put(AtomicType.BIGINT, "0|-16777217|4294967679");
    SAMPLES.put(AtomicType.FLOAT, "0.1|-383.75|1e10");
    SAMPLES.put(AtomicType.DOUBLE, "2.675|-0.0|1e30");
    SAMPLES.put(AtomicType.decimal(4, 1), "0.05|-999.9|12345");
    SAMPLES.put(AtomicType.decimal(12, 4), "7.25|-383.9999|0.0001");
    SAMPLES.put(AtomicType.decimal(30, 8), "99999999999999999999.5|-0.00000001|1e3");
    SAMPLES.put(AtomicType.of(TypeKind.CHAR, 3), "abc|é  |12 ");
    SAMPLES.put(AtomicType.of(TypeKind.CHAR, 6), "abcdef|ééééé |      ");
    SAMPLES.put(AtomicType.of(TypeKind.VARCHAR, 4), "abcd|éé|");
    SAMPLES.put(AtomicType.STRING, "quarterly-report|ééééééé|");
    SAMPLES.put(AtomicType.of(TypeKind.BINARY, 5), "abcde|12345|a c e");
    SAMPLES.put(AtomicType.of(TypeKind.VARBINARY, 2), "ab|c|");
    SAMPLES.put(AtomicType.BYTES, "quarterly-report|c|");
    SAMPLES.put(AtomicType.DATE, "2024-01-02|1965-5-5|19000");
    SAMPLES.put(AtomicType.of(TypeKind.TIME, 0), "03:04:05|23:59:59|1000");
    SAMPLES.put(TIME, "03:04:05.1|23:59:59.987|00:00:00");
    for (TypeKind kind : List.of(TypeKind.TIMESTAMP, TypeKind.TIMESTAMP_LTZ)) {
      for (int precision : List.of(0, 3, 6, 9)) {
        SAMPLES.put(
            AtomicType.of(kind, precision),
            "2024-01-02 03:04:05.1|1975-05-05 23:59:59.987654321|"
                + (kind == TypeKind.TIMESTAMP ? "1700000000" : "1969-12-31 12:00:00.25"));
      }
    }
  }

  @TempDir Path directory;

  @Test
  void everyChangeBetweenAtomicTypesReadsAsInPaimon() throws Exception {
    List<Retyping> changes = new ArrayList<>();
    for (AtomicType from : SAMPLES.keySet()) {
      for (AtomicType to : SAMPLES.keySet()) {
        boolean parses = from.kind().isString() && !to.kind().isString() && !to.kind().isBinary();
        if (!from.equals(to)
            && isAllowed(from, to)
            && (!parses || from.equals(AtomicType.STRING))) {
          changes.add(new Retyping(from, to, samples(parses ? to : from, from)));
        }
      }
    }
    assertThat(changes).hasSizeGreaterThan(300);
    check(changes);
  }

  @Test
  void nestedValuesBecomeText() throws Exception {
    check(
        List.of(
            toText(new ArrayType(AtomicType.INT, true), Rows.of(1, null), Rows.of()),
            toText(
                MapType.of(AtomicType.STRING.notNull(), AtomicType.DOUBLE),
                List.of(Rows.of("k", 1.5), Rows.of("l", null)),
                List.of()),
            toText(POINT, Rows.of(1, "a"), Rows.of(null, null)),
            toText(new ArrayType(POINT, true), List.of(Rows.of(1, "a")), Rows.of(null, null))));
  }

  @Test
  void badTextFailsWithTheFileTheColumnAndTheValue() throws Exception {
    Table table = altered(List.of(new Retyping(AtomicType.STRING, TIME, Rows.of("12:00", "noon"))));
    String file = table.version(Options.EMPTY).files().get(0).file().name();
    assertThatThrownBy(() -> Tables.read(table))
        .isInstanceOf(MillraceException.class)
        .hasMessageContainingAll("column 'c0'", file, "'noon' is no TIME(3)");
  }

  @Test
  void filtersSeeTheCastValuesAndNotTheStoredOnes() throws Exception {
    Table table =
        altered(
            List.of(
                new Retyping(AtomicType.INT, AtomicType.TINYINT, Rows.of(383)),
                new Retyping(AtomicType.INT, AtomicType.decimal(2, 0), Rows.of(383)),
                new Retyping(AtomicType.STRING, AtomicType.INT, Rows.of("10"))));
    TableVersion version = table.version(Options.EMPTY);
    List<Field> fields = version.schema().fields();
    Predicate filter =
        Predicate.and(
            List.of(
                Predicate.test(
                    fields.get(0), Domain.equalTo(AtomicType.TINYINT, Value.ofLong(127))),
                Predicate.test(fields.get(1), Domain.NULL),
                Predicate.test(
                    fields.get(2), Domain.greaterThan(AtomicType.INT, Value.ofLong(9)))));
    assertThat(Tables.read(version, fields, filter, 1)).containsExactly(Rows.of(127, null, 10));
  }

  private void check(List<Retyping> changes) throws Exception {
    Table table = altered(changes);
    List<List<Object>> ours = Tables.read(table);
    List<List<Object>> theirs = PaimonEngine.read(table);
    List<String> differences = new ArrayList<>();
    for (int row = 0; row < theirs.size(); row++) {
      for (int i = 0; i < changes.size(); i++) {
        Retyping change = changes.get(i);
        if (!Objects.equals(ours.get(row).get(i), theirs.get(row).get(i))) {
          differences.add(
              "%s to %s, row %d: %s, not %s%n"
                  .formatted(
                      change.from(),
                      change.to(),
                      row,
                      change.print(ours.get(row).get(i)),
                      change.print(theirs.get(row).get(i))));
        }
      }
    }
    assertThat(ours).hasSameSizeAs(theirs).isNotEmpty();
    assertThat(differences).isEmpty();
  }

  private Table altered(List<Retyping> changes) throws Exception {
    List<Field> fields =
        IntStream.range(0, changes.size())
            .mapToObj(i -> new Field(i, "c" + i, changes.get(i).from()))
            .toList();
    Table table = Tables.create(directory, fields, List.of(), Map.of());
    Tables.write(
        table,
        IntStream.range(0, changes.get(0).cells().size())
            .mapToObj(row -> changes.stream().map(change -> change.cells().get(row)).toList())
            .toList());
    PaimonEngine.alter(
        table,
        IntStream.range(0, changes.size())
            .mapToObj(i -> updateColumnType("c" + i, PaimonRows.toType(changes.get(i).to())))
            .toList());
    return table;
  }

  private static boolean isAllowed(DataType from, DataType to) {
    return DataTypeCasts.supportsCast(PaimonRows.toType(from), PaimonRows.toType(to), true)
        && CastExecutors.resolve(PaimonRows.toType(from), PaimonRows.toType(to)) != null;
  }

  /** The samples of one type as values of another, and then a null. */
  private static List<Object> samples(AtomicType of, AtomicType as) {
    Object[] values =
        Stream.of(SAMPLES.get(of).split("\\|", -1))
            .map(text -> ValueCasts.between(AtomicType.STRING, as).apply(Value.ofString(text)))
            .toArray();
    return Arrays.asList(Arrays.copyOf(values, ROWS));
  }

  private static Retyping toText(DataType from, Object first, Object second) {
    return new Retyping(from, AtomicType.STRING, Rows.of(first, second, null));
  }

  private record Retyping(DataType from, AtomicType to, List<Object> cells) {
    String print(Object cell) {
      return cell instanceof Value value ? value.toText(to) : String.valueOf(cell);
    }
  }
}
