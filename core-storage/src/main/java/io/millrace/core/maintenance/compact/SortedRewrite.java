package io.millrace.core.maintenance.compact;

import static java.util.Objects.requireNonNull;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.Split;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.write.FileSizes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Replaces exactly the given files of some partitions with the same rows in order. */
record SortedRewrite(
    CompactionInput input,
    SortOrder.Curve curve,
    List<Field> columns,
    Map<Bucket, List<DataFile>> files) {
  private static final int SAMPLE_ROWS = 8192;

  List<Done> run(String description, TaskRunner runner, RowSorter sorter) {
    if (files.isEmpty()) {
      return List.of();
    }
    List<Bucket> partitions = List.copyOf(files.keySet());
    long bytes = files.values().stream().mapToLong(SortedRun::bytesOf).sum();
    long fileSize = FileSizes.ofData(input.target());
    long splitBytes = Math.min(fileSize, bytes / runner.parallelism());
    List<List<Split>> splits = partitions.stream().map(each -> splits(each, splitBytes)).toList();
    List<List<Value>> sample =
        sample(description, runner.forBytes(bytes), splits.stream().flatMap(List::stream).toList());
    ReadSpec spec = spec(input.target().schema().recordFields());
    List<RowSorter.Source> sources = new ArrayList<>();
    for (int i = 0; i < partitions.size(); i++) {
      for (Split split : splits.get(i)) {
        sources.add(new SortSource(spec, split, i, curve, columns, sample));
      }
    }
    int ranges = KeyShares.taskCount(bytes, fileSize, runner.parallelism());
    Map<Bucket, List<ManifestEntry>> written =
        sorter.sort(description, sources, ranges, new SortSink(input.target(), partitions)).stream()
            .flatMap(List::stream)
            .collect(Collectors.groupingBy(ManifestEntry::bucket));
    List<Done> done = new ArrayList<>();
    files.forEach(
        (bucket, replaced) -> {
          List<ManifestEntry> removals =
              replaced.stream().map(file -> ManifestEntry.delete(bucket, file)).toList();
          done.add(
              new Done(
                  new Work(bucket, replaced, removals, List.of(), 0),
                  List.of(Compacted.adding(written.getOrDefault(bucket, List.of())))));
        });
    return done;
  }

  private List<Split> splits(Bucket partition, long splitBytes) {
    List<Split> splits = new ArrayList<>();
    List<Section> sections = new ArrayList<>();
    long bytes = 0;
    for (DataFile file : requireNonNull(files.get(partition))) {
      if (bytes >= splitBytes && !sections.isEmpty()) {
        splits.add(new Split(sections));
        sections.clear();
        bytes = 0;
      }
      sections.add(input.section(partition, List.of(file)));
      bytes += file.length();
    }
    splits.add(new Split(sections));
    return splits;
  }

  /** For each column, some of its values in order. A plain order needs none. */
  private List<List<Value>> sample(String description, TaskRunner runner, List<Split> splits) {
    long rows = files.values().stream().flatMap(List::stream).mapToLong(DataFile::rowCount).sum();
    ReadSpec spec = spec(columns);
    List<List<List<Value>>> samples =
        curve == SortOrder.Curve.ORDER
            ? List.of()
            : runner.run(
                description,
                IntStream.range(0, splits.size())
                    .mapToObj(
                        i -> new Sampling(spec, splits.get(i), (double) SAMPLE_ROWS / rows, i))
                    .toList());
    return IntStream.range(0, columns.size())
        .mapToObj(i -> samples.stream().flatMap(each -> each.get(i).stream()).sorted().toList())
        .toList();
  }

  private ReadSpec spec(List<Field> fields) {
    return ReadSpec.ofAll(input.target(), input.fileSchemas(), fields, false);
  }

  private record Sampling(ReadSpec spec, Split split, double share, long seed)
      implements TaskRunner.Task<List<List<Value>>> {
    private static final int MAX_VALUE_BYTES = 64;

    @Override
    public List<List<Value>> call() {
      List<List<Value>> sample =
          Stream.<List<Value>>generate(ArrayList::new).limit(spec.columns().size()).toList();
      SplittableRandom random = new SplittableRandom(seed);
      try (BatchReader reader = spec.openOrdered(split)) {
        for (Optional<Batch> batch = reader.next(); batch.isPresent(); batch = reader.next()) {
          for (int row = 0; row < batch.get().rowCount(); row++) {
            if (random.nextDouble() < share) {
              take(batch.get(), row, sample);
            }
          }
        }
      }
      return sample;
    }

    private static void take(Batch batch, int row, List<List<Value>> sample) {
      for (int i = 0; i < sample.size(); i++) {
        Value value = ((FlatVector) batch.column(i)).valueAt(row);
        if (value != null) {
          boolean isLong = value.isBytes() && value.asBytes().length > MAX_VALUE_BYTES;
          sample
              .get(i)
              .add(isLong ? Value.ofBytes(Arrays.copyOf(value.asBytes(), MAX_VALUE_BYTES)) : value);
        }
      }
    }
  }
}
