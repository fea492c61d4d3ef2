package io.millrace.core.scan.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.options.Options;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.version.TableVersion;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Filters on a table large enough for pages to be skipped and a bucket to be cut. */
class SelectiveReadTest {
  private static final int KEYS = 200_000;
  private static final List<Field> FIELDS =
      List.of(
          new Field(0, "id", AtomicType.BIGINT),
          new Field(1, "price", AtomicType.BIGINT),
          new Field(2, "note", AtomicType.STRING));

  @TempDir static Path directory;
  private static Table table;

  @BeforeAll
  static void loadThenRepriceEveryTenthKey() {
    table =
        Tables.create(
            directory,
            FIELDS,
            List.of(),
            Map.of("primary-key", "id", "bucket", "1", "parquet.page.row.count.limit", "1000"));
    Tables.write(table, IntStream.range(0, KEYS).mapToObj(id -> row(id, id)).toList());
    Tables.write(table, IntStream.range(0, KEYS / 10).mapToObj(i -> row(10L * i, -1)).toList());
  }

  @Test
  void candidatesFarApartAreEachCheckedAgainstNewerRuns() {
    List<Value> prices =
        LongStream.of(7, 20, 90_000, 90_001, 199_990, 199_999).mapToObj(Value::ofLong).toList();
    Predicate filter = Predicate.test(FIELDS.get(1), Domain.in(AtomicType.BIGINT, prices));

    assertThat(Tables.read(table.version(Options.EMPTY), FIELDS, filter, 1))
        .containsExactlyInAnyOrder(row(7, 7), row(90_001, 90_001), row(199_999, 199_999));
    assertThat(bytesRead(filter)).isLessThan(bytesRead(Predicate.always()) / 10);
  }

  @Test
  void theSplitsOfOneBucketShareItsKeysExactly() {
    TableVersion version =
        table.version(
            new Options(
                Map.of(
                    "source.split.target-size", "256 kb", "source.split.open-file-cost", "1 b")));
    List<Field> keyAndPrice = FIELDS.subList(0, 2);

    assertThat(version.plan(Predicate.always(), 4).splits()).hasSizeGreaterThanOrEqualTo(4);
    Tables.assertSameRows(
        "all splits",
        Tables.read(version, keyAndPrice, Predicate.always(), 4),
        IntStream.range(0, KEYS).mapToObj(id -> Rows.of(id, id % 10 == 0 ? -1 : id)).toList());
  }

  private static long bytesRead(Predicate filter) {
    TableVersion version = table.version(Options.EMPTY);
    ScanPlan plan = version.plan(filter, 1);
    ReadMetrics metrics = new ReadMetrics();
    ReadSpec spec = version.readSpec(plan, FIELDS, filter);
    plan.splits().forEach(split -> Rows.drain(SplitOpener.open(spec, split, metrics)));
    return metrics.bytesRead();
  }

  private static List<Object> row(long id, long price) {
    return Rows.of(id, price, Long.toHexString(new SplittableRandom(id).nextLong()));
  }
}
