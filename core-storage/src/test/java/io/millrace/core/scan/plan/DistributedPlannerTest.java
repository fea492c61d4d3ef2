package io.millrace.core.scan.plan;

import static io.millrace.core.testing.PaimonTable.FIELDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.io.Storage;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.FilledColumns;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.read.ReadMetrics;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.scan.read.SplitOpener;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.RemoteRunner;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.SampleMetadata;
import io.millrace.core.value.Location;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.version.TableVersion;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DistributedPlannerTest {
  private static final Options DEDICATED =
      new Options(Map.of("scan.dedicated-split-generation", "true"));

  @TempDir(factory = InMemory.class)
  Path directory;

  @Test
  void theCallerReadsOnlyManifestLists() throws Exception {
    PaimonTable table = PaimonTable.create(directory, "deletion-vectors.enabled=true");
    table.insert(List.of(Rows.of(0, 1, 1), Rows.of(0, 2, 2)));
    table.mask(table.inMillrace().newestVersion().files().get(0), 0);
    table.insert(List.of(Rows.of(1, 3, 3)));
    Set<String> read = ConcurrentHashMap.newKeySet();
    Storage observed =
        new ObservedStorage((call, file) -> read.add(file.parent().name() + "/" + file.name()));
    TableVersion version = table.inMillrace().version(DEDICATED);
    Set<String> readByCaller = new HashSet<>();
    TaskRunner elsewhere =
        new TaskRunner() {
          @Override
          public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
            readByCaller.addAll(read);
            List<T> results = SEQUENTIAL.run(description, tasks);
            read.retainAll(readByCaller);
            return results;
          }
        };

    Table.open(observed, Location.of(directory), "t")
        .orElseThrow()
        .version(DEDICATED)
        .plan(Predicate.always(), 2, elsewhere);
    assertThat(read)
        .filteredOn(name -> name.startsWith("manifest/"))
        .hasSize(2)
        .allMatch(name -> name.startsWith("manifest/manifest-list-"));

    RemoteRunner runner = new RemoteRunner();
    ScanPlan plan = version.plan(Predicate.always(), 1, runner);
    ReadSpec spec = version.readSpec(plan, FIELDS, Predicate.always());
    assertThat(runner.taskCount()).isOne();
    assertThat(plan.rowCount()).isEqualTo(2);
    assertThat(Rows.drain(SplitOpener.open(spec, plan.splits().get(0), new ReadMetrics())))
        .containsExactly(Rows.of(0, 2, 2), Rows.of(1, 3, 3));

    table.inMillrace().version(Options.EMPTY).plan(Predicate.always(), 1, runner);
    assertThat(runner.taskCount()).as("without the option").isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-1", "1"})
  void removalsInOtherManifestsCancelAdditions(String buckets) {
    ModelTable table =
        new ModelTable(
            directory,
            SampleMetadata.schema(FIELDS, "partition", "p", "bucket", buckets, "bucket-key", "k"));
    List<ManifestEntry> removals = new ArrayList<>();
    List<List<Object>> kept = new ArrayList<>();
    for (int k = 0; k < 30; k++) {
      List<Object> row = Rows.of(k < 2 ? null : (Object) (k / 3), k, k);
      ManifestEntry added = table.write(Integer.parseInt(buckets), List.of(row)).get(0);
      if (k % 4 == 0) {
        removals.add(ManifestEntry.delete(added.bucket(), added.file()));
      } else {
        kept.add(row);
      }
    }
    table.commit(removals);

    RemoteRunner runner = new RemoteRunner();
    assertThat(table.read(table.planDistributed(table.snapshot(), Predicate.always(), 6, runner)))
        .containsExactlyInAnyOrderElementsOf(kept);
    assertThat(runner.taskCount()).isGreaterThan(3);
  }

  @Test
  void sharesOfManifestsInPartitionOrderReadFewOfThem() {
    TableSchema schema =
        SampleMetadata.schema(FIELDS, "partition", "p", "primary-key", "p,k", "bucket", "1");
    ModelTable table = new ModelTable(directory, schema);
    IntStream.range(0, 40).forEach(p -> table.write(1, List.of(Rows.of(p, 1, 1))));

    assertThat(Share.divide(schema, table.manifests(), 10))
        .hasSize(4)
        .allMatch(share -> share.manifests().size() == 10);
  }

  @Test
  void packedSplitsAreEqualAndSmall() throws IOException {
    TableSchema schema = SampleMetadata.schema(FIELDS, "primary-key", "k", "bucket", "1");
    Bucket bucket = new Bucket(BinaryRow.EMPTY, 0, 1);
    List<Split> splits = new ArrayList<>();
    for (int k = 0; k < 2000; k++) {
      DataFile file = SampleMetadata.file(schema, List.of(Rows.of(0, k, k)), k, 1000);
      PlannedFile planned =
          new PlannedFile(
              Location.of(directory).child(file.name()),
              file,
              FilledColumns.of(file),
              true,
              null,
              null);
      splits.add(new Split(List.of(Section.whole(bucket, List.of(planned)))));
    }

    List<Split> packed = Split.packed(splits);
    assertThat(packed).isEqualTo(splits);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(packed);
    }
    assertThat(bytes.size() / splits.size()).isLessThan(150);
  }
}
