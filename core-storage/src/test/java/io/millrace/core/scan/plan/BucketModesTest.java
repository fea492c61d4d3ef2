package io.millrace.core.scan.plan;

import static io.millrace.core.testing.PaimonTable.FIELDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables of Paimon's whose buckets do not follow from the bucket option alone. */
class BucketModesTest {
  @TempDir(factory = InMemory.class)
  Path directory;

  @Test
  void dynamicBucketsAreNotPrunedByHash() throws Exception {
    PaimonTable table = PaimonTable.create(directory, "primary-key=p,k");
    for (int v = 0; v < 2; v++) {
      int value = v;
      table.write(
          "",
          write -> {
            for (int k = 0; k < 12; k++) {
              write.write(PaimonRows.toRow(FIELDS, Rows.of(0, k, value)), 7 * (k % 3));
            }
          });
    }
    assertEachKeyIsFound(table, IntStream.range(0, 12).mapToObj(k -> Rows.of(0, k, 1)).toList());
  }

  @Test
  void aKeyThatMovedAcrossPartitionsIsOnlyInTheNewOne() throws Exception {
    PaimonTable table = PaimonTable.create(directory, "primary-key=k");
    table.write(
        "",
        write -> {
          write.write(PaimonRows.toRow(FIELDS, Rows.of(0, 1, 1)), 0);
          write.write(PaimonRows.toRow(FIELDS, Rows.of(0, 2, 1)), 0);
        });
    table.write(
        "",
        write -> {
          org.apache.paimon.data.GenericRow old = PaimonRows.toRow(FIELDS, Rows.of(0, 1, 1));
          old.setRowKind(org.apache.paimon.types.RowKind.DELETE);
          write.write(old, 0);
          write.write(PaimonRows.toRow(FIELDS, Rows.of(1, 1, 2)), 4);
        });
    assertEachKeyIsFound(table, List.of(Rows.of(1, 1, 2), Rows.of(0, 2, 1)));
    assertThat(read(table, 0, 0)).containsExactly(Rows.of(0, 2, 1));
  }

  @Test
  void eachPartitionIsPrunedByItsOwnBucketCount() throws Exception {
    PaimonTable table = PaimonTable.create(directory, "primary-key=p,k;bucket=2");
    table.insert(IntStream.range(0, 20).mapToObj(k -> Rows.of(0, k, k)).toList());
    table.alter("bucket=5");
    table.insert(IntStream.range(0, 20).mapToObj(k -> Rows.of(1, k, k)).toList());

    assertEachKeyIsFound(
        table, IntStream.range(0, 40).mapToObj(i -> Rows.of(i / 20, i % 20, i % 20)).toList());
    assertThat(table.inMillrace().newestVersion().plan(equalTo(1, 10), 1).filesRead()).isEqualTo(2);
  }

  @Test
  void aBucketWithFilesOfTwoBucketCountsClaimsNeither() throws Exception {
    PaimonTable table = PaimonTable.create(directory, "bucket=1;bucket-key=k;write-only=true");
    table.insert(IntStream.range(0, 20).mapToObj(k -> Rows.of(0, k, 1)).toList());
    table.alter("bucket=2");
    // Paimon checks the count only against the files that a writer restores.
    table.write(
        "",
        write -> {
          ((org.apache.paimon.table.sink.TableWriteImpl<?>) write).withIgnorePreviousFiles(true);
          for (int k = 0; k < 20; k++) {
            write.write(PaimonRows.toRow(FIELDS, Rows.of(0, k, 2)));
          }
        });

    ScanPlan plan = table.inMillrace().newestVersion().plan(Predicate.always(), 1);

    assertThat(sections(plan).map(each -> List.of(each.bucket().number(), each.bucket().total())))
        .containsExactlyInAnyOrder(List.of(0, -1), List.of(0, -1), List.of(1, 2));
    assertEachKeyIsFound(
        table, IntStream.range(0, 40).mapToObj(i -> Rows.of(0, i % 20, 1 + i / 20)).toList());
  }

  @Test
  void firstRowFilesAboveLevelZeroAreNotMerged() throws Exception {
    PaimonTable table =
        PaimonTable.create(directory, "primary-key=p,k;bucket=1;merge-engine=first-row");
    table.insert(IntStream.range(0, 1000).mapToObj(k -> Rows.of(0, 2 * k, k)).toList());
    table.insert(List.of(Rows.of(0, 9, -1), Rows.of(0, 10, -1)));
    ScanPlan plan = table.inMillrace().newestVersion().plan(Predicate.always(), 1);
    assertThat(plan.filesRead()).isEqualTo(2);
    assertThat(sections(plan).map(Section::exactRowCount))
        .containsExactly(OptionalLong.of(1000), OptionalLong.of(1));

    Tables.write(
        table.inMillrace(), List.of(Rows.of(0, 9, -2), Rows.of(0, 10, -2), Rows.of(0, 11, -2)));
    assertThat(read(table, 2, -2)).containsExactly(Rows.of(0, 11, -2));
  }

  @Test
  void underFoldingAValueFilterDropsOnlyLoneFiles() throws Exception {
    PaimonTable table =
        PaimonTable.create(
            directory,
            "primary-key=p,k;bucket=1;merge-engine=aggregation;fields.v.aggregate-function=sum");
    for (List<Object> row : List.of(Rows.of(0, 1, 600), Rows.of(0, 1, 700), Rows.of(0, 2, 5))) {
      Tables.write(table.inMillrace(), List.of(row));
    }
    assertThat(table.inMillrace().newestVersion().plan(equalTo(2, 1300), 1).filesRead())
        .isEqualTo(2);
    assertThat(read(table, 2, 1300)).containsExactly(Rows.of(0, 1, 1300));
    assertThat(read(table, 2, 600)).isEmpty();
  }

  private static Stream<Section> sections(ScanPlan plan) {
    return plan.splits().stream().flatMap(split -> split.sections().stream());
  }

  private static void assertEachKeyIsFound(PaimonTable table, List<List<Object>> rows) {
    assertThat(Tables.read(table.inMillrace())).containsExactlyInAnyOrderElementsOf(rows);
    for (List<Object> row : rows) {
      assertThat(read(table, 1, ((Value) row.get(1)).asLong()))
          .containsExactlyInAnyOrderElementsOf(
              rows.stream().filter(other -> other.get(1).equals(row.get(1))).toList());
    }
  }

  private static List<List<Object>> read(PaimonTable table, int column, long value) {
    return Tables.read(table.inMillrace().newestVersion(), FIELDS, equalTo(column, value), 1);
  }

  private static Predicate equalTo(int column, long value) {
    return Predicate.test(FIELDS.get(column), Domain.equalTo(AtomicType.INT, Value.ofLong(value)));
  }
}
