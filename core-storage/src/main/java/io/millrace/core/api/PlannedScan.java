package io.millrace.core.api;

import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.scan.plan.Split;
import io.millrace.core.scan.read.ReadMetrics;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.scan.read.SplitOpener;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.BatchReader;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The tasks of a scan, and its size. */
public final class PlannedScan {
  final ScanPlan plan;
  final ReadSpec spec;

  PlannedScan(ScanPlan plan, ReadSpec spec) {
    this.plan = plan;
    this.spec = spec;
  }

  public List<Task> tasks() {
    return plan.splits().stream().map(Task::new).toList();
  }

  /** The same work in tasks of one bucket each, with its number. */
  public List<Map.Entry<Integer, Task>> tasksOfBuckets() {
    return plan.splits().stream()
        .map(
            split ->
                split.sections().stream()
                    .collect(
                        Collectors.groupingBy(
                            each -> each.bucket().number(), TreeMap::new, Collectors.toList())))
        .flatMap(buckets -> buckets.entrySet().stream())
        .map(bucket -> Map.entry(bucket.getKey(), new Task(new Split(bucket.getValue()))))
        .toList();
  }

  public Readers readers() {
    ReadSpec sent = spec;
    return task -> {
      ReadMetrics metrics = new ReadMetrics();
      return new Reader(
          sent.columns(), SplitOpener.open(sent, task.split, metrics), () -> valuesOf(metrics));
    };
  }

  /** The records, before any merge, of the files that may match, less those deleted. */
  public long rowCount() {
    return plan.rowCount();
  }

  /** The columns' size in memory, which errs high. */
  public long decodedBytes() {
    return plan.decodedBytes(spec.columns());
  }

  public Map<ScanMetric, Long> metrics() {
    return Map.of(
        ScanMetric.FILES_READ, plan.filesRead(),
        ScanMetric.FILES_SKIPPED, plan.filesSkipped(),
        ScanMetric.ROWS_IN_SKIPPED_FILES, plan.rowsSkipped(),
        ScanMetric.FILE_BYTES, plan.bytes());
  }

  private static Map<ScanMetric, Long> valuesOf(ReadMetrics metrics) {
    return Map.of(
        ScanMetric.ROWS_READ, metrics.rowsRead(),
        ScanMetric.ROWS_SKIPPED, metrics.rowsSkipped(),
        ScanMetric.BYTES_READ, metrics.bytesRead(),
        ScanMetric.BATCHES_READ, metrics.batches().read(),
        ScanMetric.BATCHES_SKIPPED, metrics.batches().skipped(),
        ScanMetric.BYTES_SKIPPED, metrics.batches().bytesSkipped());
  }

  /** Some files to read. */
  public static final class Task implements Serializable {
    public static final Task EMPTY = new Task(new Split(List.of()));
    private static final long serialVersionUID = 1L;

    private final Split split;

    private Task(Split split) {
      this.split = split;
    }
  }

  /** What all tasks of a scan share. */
  public interface Readers extends Serializable {
    Reader open(Task task);
  }

  /**
   * A task that is being read. Rows that do not match the filter may still be among the batches.
   */
  public record Reader(
      List<Field> columns, BatchReader batches, Supplier<Map<ScanMetric, Long>> metrics) {}
}
