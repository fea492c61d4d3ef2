package io.millrace.core.maintenance.compact;

import static java.util.Objects.requireNonNull;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.read.RewriteInput;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import io.millrace.core.write.FileSizes;
import io.millrace.core.write.RollingWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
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
  private static final int MAX_VALUE_BYTES = 64;

  List<Work.Completed> run(String description, TaskRunner runner, RowSorter sorter) {
    if (files.isEmpty()) {
      return List.of();
    }
    List<Bucket> partitions = List.copyOf(files.keySet());
    long bytes = files.values().stream().mapToLong(SortedRun::bytesOf).sum();
    long fileSize = FileSizes.ofData(input.target());
    long splitBytes = Math.min(fileSize, bytes / runner.parallelism());
    List<List<RewriteInput>> splits =
        partitions.stream().map(each -> splits(each, splitBytes)).toList();
    List<List<Value>> sample =
        sample(description, runner.forBytes(bytes), splits.stream().flatMap(List::stream).toList());

    List<RowSorter.Source> sources = new ArrayList<>();
    for (int i = 0; i < partitions.size(); i++) {
      for (RewriteInput split : splits.get(i)) {
        sources.add(new SortSource(split, i, curve, columns, sample));
      }
    }
    int ranges = KeyShares.taskCount(bytes, fileSize, runner.parallelism());
    Map<Bucket, List<ManifestEntry>> written =
        sorter.sort(description, sources, ranges, new SortSink(input.target(), partitions)).stream()
            .flatMap(List::stream)
            .collect(Collectors.groupingBy(ManifestEntry::bucket));
    List<Work.Completed> done = new ArrayList<>();
    files.forEach(
        (bucket, replaced) -> {
          List<ManifestEntry> removals =
              replaced.stream().map(file -> ManifestEntry.delete(bucket, file)).toList();
          done.add(
              new Work.Completed(
                  new Work(bucket, replaced, removals, List.of(), 0),
                  List.of(Compacted.adding(written.getOrDefault(bucket, List.of())))));
        });
    return done;
  }

  private List<RewriteInput> splits(Bucket partition, long splitBytes) {
    List<RewriteInput> splits = new ArrayList<>();
    List<Section> sections = new ArrayList<>();
    long bytes = 0;
    for (DataFile file : requireNonNull(files.get(partition))) {
      if (bytes >= splitBytes && !sections.isEmpty()) {
        splits.add(new RewriteInput(input.target(), List.copyOf(sections)));
        sections.clear();
        bytes = 0;
      }
      sections.add(input.section(partition, List.of(file)));
      bytes += file.length();
    }
    splits.add(new RewriteInput(input.target(), sections));
    return splits;
  }

  /** For each column, some of its values in order. A plain order needs none. */
  private List<List<Value>> sample(
      String description, TaskRunner runner, List<RewriteInput> splits) {
    long rows = files.values().stream().flatMap(List::stream).mapToLong(DataFile::rowCount).sum();
    List<Field> sampled = columns;
    List<TaskRunner.Task<List<List<Value>>>> tasks = new ArrayList<>();
    for (RewriteInput split : splits) {
      long seed = tasks.size();
      tasks.add(() -> sampleOf(split, sampled, (double) SAMPLE_ROWS / rows, seed));
    }
    List<List<List<Value>>> samples =
        curve == SortOrder.Curve.ORDER ? List.of() : runner.run(description, tasks);
    return IntStream.range(0, columns.size())
        .mapToObj(i -> samples.stream().flatMap(each -> each.get(i).stream()).sorted().toList())
        .toList();
  }

  private static List<List<Value>> sampleOf(
      RewriteInput rows, List<Field> columns, double share, long seed) {
    List<List<Value>> sample =
        Stream.<List<Value>>generate(ArrayList::new).limit(columns.size()).toList();
    SplittableRandom random = new SplittableRandom(seed);
    Consumer<Batch> sampler =
        batch -> {
          for (int row = 0; row < batch.rowCount(); row++) {
            if (random.nextDouble() < share) {
              take(batch, row, sample);
            }
          }
        };
    rows.forEach(columns, false, sampler);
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

  /**
   * Writes the sorted values of {@link SortSource}s, whose numbers are places in {@code
   * partitions}.
   */
  private record SortSink(TableStore target, List<Bucket> partitions)
      implements RowSorter.Sink<List<ManifestEntry>> {
    private static final int BATCH_ROWS = 1024;
    private static final int BATCH_BYTES = 4 << 20;

    @Override
    public List<ManifestEntry> write(Iterator<byte[]> values) {
      Vector[] columns = Vectors.of(target.schema().recordFields());
      try (RollingWriter writer = new RollingWriter(target, 0, DataFile.Source.COMPACT)) {
        int partition = 0;
        long bytes = 0;
        while (values.hasNext()) {
          ByteBuffer value = ByteBuffer.wrap(values.next());
          int next = value.getInt();
          if (next != partition || columns[0].size() == BATCH_ROWS || bytes >= BATCH_BYTES) {
            flush(writer, partition, columns);
            partition = next;
            bytes = 0;
          }
          for (Vector column : columns) {
            RowBytes.decode(value, column);
          }
          bytes += value.capacity();
        }
        flush(writer, partition, columns);
        return writer.finish();
      }
    }

    private void flush(RollingWriter writer, int partition, Vector[] columns) {
      if (columns[0].size() > 0) {
        writer.write(partitions.get(partition), Batch.of(columns, columns[0].size()));
        Stream.of(columns).forEach(Vector::clear);
      }
    }
  }
}
