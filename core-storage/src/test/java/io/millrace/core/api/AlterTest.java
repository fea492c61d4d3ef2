package io.millrace.core.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.io.Storage;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.CommitConflictException;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.PaimonEngine;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowType;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.SchemaChange;
import io.millrace.core.value.table.SchemaChange.AddColumn;
import io.millrace.core.value.table.SchemaChange.DropColumn;
import io.millrace.core.value.table.SchemaChange.Position;
import io.millrace.core.value.table.SchemaChange.RenameColumn;
import io.millrace.core.value.table.SchemaChange.SetComment;
import io.millrace.core.value.table.SchemaChange.SetNullable;
import io.millrace.core.value.table.SchemaChange.SetProperty;
import io.millrace.core.value.table.SchemaChange.UnsetProperty;
import io.millrace.core.value.table.SchemaChange.WidenColumn;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.version.TableVersion;
import io.millrace.core.write.NewFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class AlterTest {
  private static final String KEYED = "primary-key=k;bucket=2;";
  private static final List<Field> COLUMNS =
      Stream.of("k", "p", "v", "w").map(name -> new Field(0, name, AtomicType.INT)).toList();

  @TempDir(factory = InMemory.class)
  Path directory;

  static Stream<Arguments> refusals() {
    String groups = KEYED + "merge-engine=partial-update;fields.v.sequence-group=w";
    return Stream.of(
        refusal("", add("V"), "two columns named 'V'"),
        refusal("", add("_KEY_x"), "is reserved"),
        refusal("", add("v", "x"), "which has no members"),
        refusal(
            "",
            new AddColumn(List.of("x"), AtomicType.INT.notNull(), null, Position.LAST),
            "Make it nullable"),
        refusal("", drop("x"), "names 'x', which is no column"),
        refusal("", rename("v", "W"), "two columns named 'W'"),
        refusal("", widen("v", AtomicType.FLOAT), "could lose or alter values. Add a column"),
        refusal("", widen("v", AtomicType.decimal(39, 0)), "no type DECIMAL(39, 0)"),
        refusal("", new SetNullable(List.of("v"), false), "'v' cannot become NOT NULL"),
        refusal("", set("target-file-size", "big"), "Invalid value 'big'"),
        refusal("", set("commit.callbacks", "x"), "commit callbacks"),
        refusal("", set("primary-key", "v"), "change of 'primary-key'"),
        refusal("", set("partition", "p"), "change of 'partition'"),
        refusal("file.format=orc", set("orc.timestamp-ltz.legacy.type", "true"), "change of 'orc."),
        refusal("partition=p", set(" Partition.Legacy-Name", "FALSE"), "'partition.legacy-name'"),
        refusal("partition=p", drop("p"), "'partition' needs column 'p'"),
        refusal("partition=p", rename("p", "q"), "directories bear the name"),
        refusal("bucket=2;bucket-key=v", widen("v", AtomicType.BIGINT), "('bucket-key')"),
        refusal("bucket=2;bucket-key=v", drop("v"), "'bucket-key' needs column 'v'"),
        refusal(KEYED, drop("K"), "'primary-key' needs column 'k'"),
        refusal(KEYED, rename("k", "a,b"), "without a comma"),
        refusal(KEYED, widen("k", AtomicType.BIGINT), "('primary-key')"),
        refusal(KEYED, new SetNullable(List.of("k"), true), "cannot be null"),
        refusal(KEYED, new UnsetProperty("BUCKET"), "change of 'bucket'"),
        refusal(KEYED, set("merge-engine", "aggregation"), "change of 'merge-engine'"),
        refusal(KEYED, set("sequence.field", "v"), "change of 'sequence.field'"),
        refusal(KEYED, set("deletion-vectors.enabled", "true"), "'deletion-vectors.enabled'"),
        refusal(KEYED, set("force-lookup", "true"), "change of 'force-lookup'"),
        refusal(KEYED + "sequence.field=v", drop("v"), "'sequence.field' needs column 'v'"),
        refusal(
            KEYED + "merge-engine=aggregation",
            set("fields.V.aggregate-function", "sum"),
            "change of 'fields.v.aggregate-function'"),
        refusal(groups, drop("v"), "'fields.v.sequence-group' needs column 'v'"),
        refusal(groups, set("fields.v.sequence-group", "w,p"), "'fields.p.sequence-group'"));
  }

  @ParameterizedTest
  @MethodSource("refusals")
  void aRefusedChangeTakesTheWholeListWithIt(String options, SchemaChange change, String message) {
    Table table = written(options);
    assertThatThrownBy(() -> alter(table, add("fine"), change))
        .isInstanceOf(MillraceException.class)
        .hasMessageContaining(message);
    assertThat(table.store().schemas().latest()).contains(table.schema());
  }

  @Test
  void aTableWithoutCommitsMayBecomeAnythingThatCouldBeCreated() {
    Table table =
        alter(
            create(""),
            set("Primary-Key", " K "),
            set("bucket", "2"),
            set("MERGE-ENGINE", "Aggregation"),
            new SetNullable(List.of("v"), false));
    assertThat(table.schema().primaryKeys()).containsExactly("k");
    assertThat(table.schema().fields().stream().map(field -> field.type().nullable()))
        .containsExactly(false, true, false, true);
    assertThat(table.schema().options().asMap())
        .isEqualTo(Definitions.options("bucket=2;merge-engine=aggregation"));
    assertThatThrownBy(() -> alter(table, set("bucket-key", "w")))
        .hasMessageContainingAll("Cannot alter table test", "not in the primary key");
  }

  @Test
  void changesThatChangeNothingPublishNothing() {
    Table table = written(KEYED);
    Table same =
        alter(
            table, set("bucket", " 2"), new UnsetProperty("x"), new DropColumn(List.of("x"), true));
    assertThat(same.schema()).isEqualTo(table.schema());
  }

  @Test
  void optionsFollowTheirColumnsAndTimeTravelKeepsTheOldNames() throws Exception {
    Table table =
        create(
            KEYED
                + "bucket-key=k;merge-engine=aggregation;sequence.field=p;fields.w.stats-mode=none;"
                + "fields.v.aggregate-function=sum;file-index.bloom-filter.columns=v;"
                + "file-index.bloom-filter.v.items=50");
    Tables.write(table, List.of(Rows.of(1, 9, 10, 0)));
    Tables.write(table, List.of(Rows.of(1, 8, 20, 0)));
    Table altered =
        alter(
            table,
            drop("w"),
            rename("k", "id"),
            rename("v", "total"),
            rename("p", "v"),
            widen("total", AtomicType.DOUBLE));
    assertThat(altered.schema().primaryKeys()).containsExactly("id");
    assertThat(altered.schema().options().asMap())
        .isEqualTo(
            Definitions.options(
                "bucket=2;bucket-key=id;merge-engine=aggregation;sequence.field=v;"
                    + "fields.total.aggregate-function=sum;file-index.bloom-filter.columns=total;"
                    + "file-index.bloom-filter.total.items=50"));

    PaimonEngine.write(altered, List.of(Rows.of(1, 7, 0.5)));
    assertThat(Tables.read(altered))
        .containsExactly(Rows.of(1, 9, 30.5))
        .isEqualTo(PaimonEngine.read(altered));
    TableVersion past = altered.version(new Options(Map.of("scan.snapshot-id", "2")));
    assertThat(Tables.read(past, past.schema().fields(), Predicate.always(), 1))
        .containsExactly(Rows.of(1, 9, 30, 0));
  }

  @Test
  void aColumnMayBeGivenItsRuleUntilItIsWritten() {
    Table table = written(KEYED + "merge-engine=partial-update;fields.v.sequence-group=w");
    table = alter(table, add("x"), rename("v", "seen"));
    table =
        alter(
            table,
            set("fields.seen.sequence-group", "w,x"),
            set("fields.x.aggregate-function", "sum"));
    table = alter(table, drop("w"));
    Tables.write(table, List.of(Rows.of(1, 2, 4, 10), Rows.of(1, 2, 5, 20)));
    assertThat(table.schema().options().text("fields.seen.sequence-group")).contains("x");
    assertThat(Tables.read(table)).containsExactly(Rows.of(1, 2, 5, 30));
  }

  @Test
  void nestedKeysFollowTheirMembers() {
    DataType items = new ArrayType(new RowType(COLUMNS, true), true);
    Table table =
        alter(
            create(KEYED + "merge-engine=aggregation"),
            new AddColumn(List.of("items"), items, null, Position.LAST),
            set("fields.items.aggregate-function", "nested_update"),
            set("fields.items.nested-key", "k"));
    Tables.write(table, List.of(Rows.of(1, 2, 3, 4, null)));
    Table altered = alter(table, new RenameColumn(List.of("items", "element", "k"), "sku"));
    assertThat(altered.schema().options().text("fields.items.nested-key")).contains("sku");
    assertThatThrownBy(
            () -> alter(table, new DropColumn(List.of("items", "element", "sku"), false)))
        .hasMessageContaining("'fields.items.nested-key' needs column 'items.element.sku'");
  }

  @Test
  void theLoserOfARaceAppliesItsChangesToTheWinnersSchema() {
    Table table = create("");
    AtomicBoolean isFirst = new AtomicBoolean(true);
    Storage racing =
        new ObservedStorage(
            (call, file) -> {
              if (call.equals("putIfAbsent") && isFirst.getAndSet(false)) {
                alter(table, add("winner"));
              }
            });
    Table loser = Table.open(racing, table.location(), "test").orElseThrow();
    TableSchema schema = alter(loser, add("loser")).schema();
    assertThat(schema.id()).isEqualTo(2);
    assertThat(schema.fields())
        .endsWith(new Field(4, "winner", AtomicType.INT), new Field(5, "loser", AtomicType.INT));
  }

  @Test
  void anOldSchemasSuccessorStatesItsDefaultsAndKeepsWhatOnlyPaimonCanWrite() throws Exception {
    Files.createDirectories(directory.resolve("schema"));
    Files.writeString(
        directory.resolve("schema/schema-0"),
        """
        {"version": 2, "id": 0, "highestFieldId": 0, "partitionKeys": [], "primaryKeys": ["k"],
         "fields": [{"id": 0, "name": "k", "type": "INT NOT NULL"}], "options": {}}
        """);
    alter(Tables.open(directory), add("v"), new SetComment("Dynamic buckets"));
    assertThat(Files.readString(directory.resolve("schema/schema-1")))
        .containsIgnoringWhitespaces(
            "\"version\": 3", "\"file.format\": \"orc\"", "Dynamic buckets");
  }

  @Test
  void oldPartitionsKeepTheirBucketCount() throws Exception {
    Table table = create("primary-key=k,p;partition=p;bucket=8");
    Tables.write(table, rows(1, 0));
    Table rescaled = alter(table, set("bucket", "3"));
    List<List<Object>> newest = new ArrayList<>(rows(1, 1));
    newest.addAll(rows(2, 1));
    Collections.shuffle(newest, new Random(7));
    Tables.write(rescaled, newest);
    PaimonEngine.write(rescaled, rows(2, 1));

    assertThat(rescaled.newestVersion().files())
        .allSatisfy(
            file ->
                assertThat(file.bucket().total())
                    .isEqualTo(
                        file.bucket().partition().get(0, AtomicType.INT).asLong() == 1 ? 8 : 3));
    Tables.assertSameRows("Millrace", Tables.read(rescaled), newest);
    Tables.assertSameRows("Paimon", PaimonEngine.read(rescaled), newest);
  }

  @Test
  void aWriteThatAnAlterOvertakesIsReadUnderTheNewSchema() {
    Table table = written(KEYED);
    TableWrite write = table.newWrite(Options.EMPTY);
    NewFiles files = Tables.runTask(write, 0, List.of(Rows.of(1, 5, 6, 7)), 10);
    Table altered =
        alter(
            table,
            drop("w"),
            add("w"),
            rename("k", "id"),
            widen("v", AtomicType.DOUBLE),
            set("bucket", "5"));
    Tables.write(altered, List.of(Rows.of(1, 0, 0.0, 0)));
    write.commit(files, TaskRunner.SEQUENTIAL);
    assertThat(Tables.read(altered)).containsExactly(Rows.of(1, 5, 6.0, null));
  }

  @Test
  void aFirstWriteFailsIfItsRowsNoLongerFitTheTable() {
    Table table = create("partition=p");
    for (SchemaChange change :
        List.of(new SetNullable(List.of("v"), false), set("partition.default-name", "none"))) {
      TableWrite write = table.newWrite(Options.EMPTY);
      NewFiles files = Tables.runTask(write, 0, List.of(Rows.of(1, null, 3, 4)), 10);
      table = alter(table, change);
      assertThatThrownBy(() -> write.commit(files, TaskRunner.SEQUENTIAL))
          .isInstanceOf(CommitConflictException.class)
          .hasMessageContaining("during the write");
    }
    assertThat(Tables.read(table)).isEmpty();
  }

  private Table create(String options) {
    return Tables.create(directory, COLUMNS, List.of(), Definitions.options(options));
  }

  private Table written(String options) {
    Table table = create(options);
    Tables.write(table, List.of(Rows.of(1, 2, 3, 4)));
    return table;
  }

  private static List<List<Object>> rows(int partition, int value) {
    return IntStream.range(0, 50).mapToObj(key -> Rows.of(key, partition, value, 0)).toList();
  }

  private static Table alter(Table table, SchemaChange... changes) {
    return table.alter(List.of(changes));
  }

  private static Arguments refusal(String options, SchemaChange change, String message) {
    return Arguments.of(options, change, message);
  }

  private static SchemaChange add(String... path) {
    return new AddColumn(List.of(path), AtomicType.INT, null, Position.LAST);
  }

  private static SchemaChange drop(String column) {
    return new DropColumn(List.of(column), false);
  }

  private static SchemaChange rename(String column, String newName) {
    return new RenameColumn(List.of(column), newName);
  }

  private static SchemaChange widen(String column, DataType type) {
    return new WidenColumn(List.of(column), type);
  }

  private static SchemaChange set(String key, String value) {
    return new SetProperty(key, value);
  }
}
