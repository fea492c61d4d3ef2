package io.millrace.core.api;

import static io.millrace.core.testing.PaimonTable.FIELDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.scan.plan.Split;
import io.millrace.core.scan.read.RewriteInput;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.MetadataFields;
import io.millrace.core.version.TableVersion;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.system.AuditLogTable;
import org.apache.paimon.table.system.ReadOptimizedTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Incremental reads, {@code $audit_log}, {@code $ro} and metadata columns. */
class RecordsTest {
  private static final String KEYED =
      "primary-key=p,k;bucket=2;num-sorted-run.compaction-trigger=3;";
  private static final String NUMBERED = "table-read.sequence-number.enabled=true;";
  private static final String MODE = "incremental-between-scan-mode";
  private static final Map<String, String> SMALL_PIECES =
      Map.of(
          "read.batch-size",
          "7",
          "source.split.open-file-cost",
          "1 b",
          "sort-spill-threshold",
          "2");

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        KEYED,
        KEYED + NUMBERED,
        KEYED + NUMBERED + "merge-engine=aggregation",
        KEYED + "changelog-producer=input",
        KEYED + "changelog-producer=lookup",
        KEYED + "deletion-vectors.enabled=true",
        KEYED + "merge-engine=aggregation;fields.v.aggregate-function=sum;ignore-delete=true",
        "bucket=-1"
      })
  void recordsAreThoseThatPaimonReads(String options) throws Exception {
    PaimonTable paimon = withHistory(options, 5);
    Table table = paimon.inMillrace();
    long last = table.store().commitLog().latest().orElseThrow().id();

    for (TableView view : List.of(TableView.ROWS, TableView.AUDIT_LOG, TableView.READ_OPTIMIZED)) {
      assertAsInPaimon(paimon, view, Map.of());
    }
    for (String range : List.of("0," + last, "1,3")) {
      for (String mode :
          options.contains("producer") ? List.of("delta", "changelog") : List.of("delta")) {
        Map<String, String> read = Map.of("incremental-between", range, MODE, mode);
        assertAsInPaimon(paimon, TableView.AUDIT_LOG, read);
        // Paimon has retractions among the table's own rows.
        List<Field> columns =
            Stream.concat(FIELDS.stream(), Stream.of(MetadataFields.ROW_KIND)).toList();
        assertReads(
            mode,
            version(table, read),
            FIELDS,
            read(TableView.AUDIT_LOG.of(version(table, read)), columns).stream()
                .filter(row -> ((Value) row.get(3)).asBytes()[0] == '+')
                .map(row -> row.subList(0, 3))
                .toList());
      }
    }
    for (long start = 0; start <= last; start += 3) {
      for (long end : List.of(Math.min(last, start + 1), last)) {
        assertDifference(table, start, end);
      }
    }
  }

  @Test
  void tagsAreComparedEvenAfterTheirSnapshotsExpire() throws Exception {
    PaimonTable paimon = withHistory(KEYED + "write-only=true", 4);
    FileStoreTable theirs = paimon.inPaimon();
    theirs.createTag("a", 1);
    theirs.createTag("b", 3);
    Table table = paimon.inMillrace();
    List<List<Object>> changed = new ArrayList<>(stateAt(table, 3));
    changed.removeAll(stateAt(table, 1));
    assertAsInPaimon(
        paimon,
        TableView.AUDIT_LOG,
        Map.of(
            "incremental-between",
            "a,b",
            "incremental-between-tag-to-snapshot",
            "true",
            MODE,
            "delta"));
    theirs
        .newExpireSnapshots()
        .config(ExpireConfig.builder().snapshotRetainMax(1).snapshotRetainMin(1).build())
        .expire();

    assertReads("tags", version(table, Map.of("incremental-between", "a,b")), FIELDS, changed);
    assertAsInPaimon(
        paimon, TableView.AUDIT_LOG, Map.of("incremental-between", "3,4", MODE, "delta"));
    assertFails(table, Map.of("incremental-between", "2,4"), "snapshot 3", "expired");
    assertFails(
        table, Map.of("incremental-between-timestamp", "0,9999999999999"), "no snapshot that old");
    assertFails(table, Map.of("incremental-between", "b,a"), "is after the end");
    assertFails(table, Map.of("incremental-between", "a,4"), "neither two tags", "a, b");
    assertFails(table, Map.of("incremental-between", "a,b", MODE, "delta"), "tag-to-snapshot");
    assertFails(table, Map.of("incremental-between", "3,9"), "snapshot 9");
    assertFails(table, Map.of("incremental-between", "3"), "two snapshot ids or two tags");
    assertFails(
        table, Map.of("incremental-between", "3,4", MODE, "changelog"), "changelog-producer");
    assertFails(
        table, Map.of("incremental-between", "3,4", "scan.version", "a"), "its own versions");
    assertFails(table, Map.of("scan.mode", "incremental"), "needs a range");
  }

  @Test
  void timesStandForTheLastSnapshotsBeforeThem() throws Exception {
    Table table = withHistory(KEYED + "write-only=true", 3).inMillrace();
    long first = table.store().snapshots().find(1).orElseThrow().commit().timeMillis();

    assertThat(
            between(table, first + ", 2999-01-01 00:00")
                .hasSameRecords(version(table, Map.of("incremental-between", "1,3"))))
        .isTrue();
    assertThat(
            between(table, "2001-01-01," + first)
                .hasSameRecords(version(table, Map.of("incremental-between", "0,1"))))
        .isTrue();
    assertThat(read(between(table, "5,6"), FIELDS)).isEmpty();
  }

  @Test
  void aDifferenceOpensOnlyTheKeysThatChangedAndComparesNestedValues() {
    List<Field> fields =
        List.of(
            new Field(0, "k", AtomicType.INT.notNull()),
            new Field(1, "v", new ArrayType(AtomicType.STRING, true)));
    Table table =
        Tables.create(directory, fields, List.of(), Map.of("primary-key", "k", "bucket", "1"));
    Tables.write(table, List.of(Rows.of(9, Rows.of("far"))));
    Tables.write(
        table,
        List.of(
            Rows.of(1, Rows.of("a")),
            Rows.of(2, Rows.of("a", "b")),
            Rows.of(3, Rows.of("c")),
            Rows.of(4, List.of())));
    Tables.write(
        table,
        List.of(
            Rows.of(1, Rows.of("a", "a")),
            Rows.of(2, Rows.of("a", "b")),
            Rows.of(3, Rows.of("d")),
            Rows.of(4, null)));
    TableVersion diff = version(table, Map.of("incremental-between", "2,3", MODE, "diff"));

    assertThat(read(diff, fields.subList(0, 1)))
        .containsExactlyInAnyOrder(Rows.of(1), Rows.of(3), Rows.of(4));
    assertThat(diff.plan(Predicate.always(), 1).filesRead()).isEqualTo(2);
    assertThat(diff.plan(Predicate.always(), 1).splits())
        .flatMap(Split::sections)
        .isNotEmpty()
        .allMatch(section -> section.exactRowCount().isEmpty());
  }

  @Test
  void aDifferenceSeesThroughCompactionsAndOtherBucketCounts() throws Exception {
    PaimonTable appended = withHistory("bucket=-1", 2);
    appended.inMillrace().compact(TaskRunner.SEQUENTIAL);
    assertDifference(appended.inMillrace(), 1, 3);

    PaimonTable keyed = PaimonTable.create(directory.resolve("keyed"), KEYED);
    keyed.insert(List.of(Rows.of(0, 1, 1)));
    keyed.alter("bucket=3");
    var overwrite = keyed.inPaimon().newBatchWriteBuilder().withOverwrite();
    try (var write = overwrite.newWrite();
        var commit = overwrite.newCommit()) {
      write.write(PaimonRows.toRow(FIELDS, Rows.of(0, 1, 1)));
      commit.commit(write.prepareCommit());
    }
    TableVersion rescaled =
        version(keyed.inMillrace(), Map.of("incremental-between", "1,2", MODE, "diff"));
    assertThat(read(TableView.AUDIT_LOG.of(rescaled), FIELDS)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        KEYED + "write-only=true",
        KEYED + "write-only=true;merge-engine=partial-update;ignore-delete=true",
        KEYED + "deletion-vectors.enabled=true",
        "bucket=2;bucket-key=k"
      })
  void metadataColumnsLeadToTheStoredRecord(String options) throws Exception {
    TableVersion version = version(withHistory(options, 4).inMillrace(), Map.of());
    List<Field> columns =
        Stream.concat(FIELDS.stream(), MetadataFields.of(version.schema()).stream()).toList();
    List<List<Object>> stored = new ArrayList<>();
    for (ManifestEntry entry : version.files()) {
      Location file = version.paths().dataFile(entry.bucket(), entry.file());
      RewriteInput alone =
          new RewriteInput(version.store(), Sections.eachAlone(version.store(), List.of(entry)));
      long position = 0;
      for (List<Object> row : Rows.drain(alone.open(FIELDS, true))) {
        stored.add(
            Rows.of(
                row.get(0),
                row.get(1),
                row.get(2),
                file.text(),
                position++,
                List.of(row.get(0)),
                entry.bucket().number()));
      }
    }

    assertThat(read(version, columns))
        .hasSameSizeAs(read(version, FIELDS))
        .isNotEmpty()
        .isSubsetOf(stored);
  }

  private PaimonTable withHistory(String options, int commits) throws Exception {
    PaimonTable paimon = PaimonTable.create(directory.resolve("t"), options);
    Random random = new Random(options.hashCode());
    for (int commit = 0; commit < commits; commit++) {
      int deletes = options.contains("primary-key") ? 8 : 0;
      paimon.write(randomRows(random, commit == 0 ? 150 : 30), randomRows(random, deletes), "");
    }
    return paimon;
  }

  private static List<List<Object>> randomRows(Random random, int count) {
    return Stream.generate(() -> Rows.of(random.nextInt(2), random.nextInt(60), random.nextInt(3)))
        .limit(count)
        .toList();
  }

  private static void assertAsInPaimon(
      PaimonTable paimon, TableView view, Map<String, String> options) throws Exception {
    FileStoreTable base = paimon.inPaimon().copy(options);
    org.apache.paimon.table.Table theirs =
        switch (view) {
          case ROWS -> base;
          case AUDIT_LOG -> new AuditLogTable(base);
          default -> new ReadOptimizedTable(base);
        };
    TableVersion version = view.of(version(paimon.inMillrace(), options));
    List<Field> columns = view.columns(version.schema());
    ReadBuilder builder = theirs.newReadBuilder();
    assertReads(
        view + " " + options,
        version,
        columns,
        PaimonRows.drain(columns, builder.newRead().createReader(builder.newScan().plan())));
  }

  private static void assertDifference(Table table, long start, long end) {
    List<List<Object>> before = start == 0 ? List.of() : stateAt(table, start);
    List<List<Object>> after = stateAt(table, end);
    List<List<Object>> changed = new ArrayList<>(after);
    before.forEach(changed::remove);
    TableVersion diff =
        version(table, Map.of("incremental-between", start + "," + end, MODE, "diff"));
    assertReads("diff " + start + "," + end, diff, FIELDS, changed);

    Set<List<Object>> keys =
        after.stream().map(row -> row.subList(0, 2)).collect(Collectors.toSet());
    List<List<Object>> log = new ArrayList<>();
    changed.forEach(row -> log.add(Rows.of("+I", row.get(0), row.get(1), row.get(2))));
    before.stream()
        .filter(row -> !keys.contains(row.subList(0, 2)))
        .forEach(row -> log.add(Rows.of("-D", row.get(0), row.get(1), row.get(2))));
    assertReads(
        "audited diff " + start + "," + end,
        TableView.AUDIT_LOG.of(diff),
        Stream.concat(Stream.of(MetadataFields.ROW_KIND), FIELDS.stream()).toList(),
        log);
  }

  private static void assertReads(
      String what, TableVersion version, List<Field> columns, List<List<Object>> expected) {
    Tables.assertSameRows(what, read(version, columns), expected);
    for (Field column : FIELDS) {
      Predicate filter = Predicate.test(column, Domain.equalTo(AtomicType.INT, Value.ofLong(1)));
      Tables.assertSameRows(
          what + " where " + column.name(),
          Tables.read(version, columns, filter, 1),
          expected.stream().filter(row -> Rows.matches(filter, columns, row)).toList());
    }
  }

  private static List<List<Object>> stateAt(Table table, long id) {
    return Tables.read(
        table.version(new Options(Map.of("scan.snapshot-id", Long.toString(id)))),
        FIELDS,
        Predicate.always(),
        1);
  }

  private static TableVersion between(Table table, String times) {
    return version(table, Map.of("incremental-between-timestamp", times));
  }

  private static TableVersion version(Table table, Map<String, String> options) {
    return table.version(new Options(options).with(SMALL_PIECES));
  }

  private static List<List<Object>> read(TableVersion version, List<Field> columns) {
    return Tables.read(version, columns, Predicate.always(), 7);
  }

  private static void assertFails(Table table, Map<String, String> options, String... parts) {
    assertThatThrownBy(() -> version(table, options))
        .isInstanceOf(MillraceException.class)
        .hasMessageContainingAll(parts);
  }
}
