package io.millrace.spark.streaming;

import io.millrace.core.api.Table;
import io.millrace.core.api.TableView;
import io.millrace.core.options.Options;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.stream.Position;
import io.millrace.core.stream.TableStream;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.MetadataFields;
import io.millrace.core.value.table.TableSchema;
import io.millrace.spark.internal.StreamingInternals;
import io.millrace.spark.source.QueryStops;
import io.millrace.spark.source.SelfContainedSplit;
import io.millrace.spark.source.SparkTaskRunner;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadAllAvailable;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.connector.read.streaming.ReportsSourceMetrics;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;
import org.jspecify.annotations.Nullable;

/**
 * A table's stream, or a view of it with fewer columns and rows. A view equals its stream, which is
 * how Spark attributes the rows that it read.
 */
public final class MillraceStream
    implements MicroBatchStream, SupportsTriggerAvailableNow, ReportsSourceMetrics {
  /** Stands for the limits in the options, which Spark's own kinds cannot all express. */
  private static final ReadLimit BY_OPTIONS = new ReadLimit() {};

  private final Source source;
  private final List<Field> columns;
  private final Predicate filter;
  private final boolean isView;

  private MillraceStream(Source source, List<Field> columns, Predicate filter, boolean isView) {
    this.source = source;
    this.columns = columns;
    this.filter = filter;
    this.isView = isView;
  }

  /** As a {@link StreamFactory}. */
  public static MillraceStream open(
      Table table,
      TableView view,
      TableSchema analyzed,
      List<Field> columns,
      Options options,
      String checkpoint) {
    SparkSession spark = SparkSession.active();
    TableStream stream =
        new TableStream(table.store(), analyzed, options, new SparkTaskRunner(spark));
    StartFile start = new StartFile(checkpoint, StreamingInternals.hadoopSettings(spark));
    return new MillraceStream(
        new Source(
            table.name(),
            stream,
            analyzed,
            view == TableView.AUDIT_LOG,
            start,
            spark.sparkContext().defaultParallelism(),
            Collections.synchronizedMap(new HashMap<>())),
        columns,
        Predicate.always(),
        false);
  }

  public boolean isView() {
    return isView;
  }

  public TableSchema schema() {
    return source.schema;
  }

  /** A view of some columns, which may be metadata columns. The filter saves work only. */
  public MillraceStream narrowedTo(List<String> names, Predicate rows) {
    List<Field> readable =
        Stream.concat(columns.stream(), MetadataFields.of(source.schema).stream()).toList();
    return new MillraceStream(
        source,
        names.stream().map(name -> Field.named(readable, name).orElseThrow()).toList(),
        rows,
        true);
  }

  @Override
  public Offset initialOffset() {
    return new StreamOffset(QueryStops.call(() -> source.start.readOrWrite(source.stream::start)));
  }

  @Override
  public void prepareForTriggerAvailableNow() {
    QueryStops.run(source.stream::endAtNewest);
  }

  @Override
  public ReadLimit getDefaultReadLimit() {
    return BY_OPTIONS;
  }

  @Override
  public Offset latestOffset(Offset start, ReadLimit limit) {
    source.plans.clear();
    boolean isLimited = !(limit instanceof ReadAllAvailable);
    return new StreamOffset(
        QueryStops.call(() -> source.stream.advance(StreamOffset.positionOf(start), isLimited)));
  }

  @Override
  public Offset latestOffset() {
    throw new IllegalStateException("Spark gives a stream that controls its admission a start");
  }

  @Override
  public @Nullable Offset reportLatestOffset() {
    return source.stream.newest().map(StreamOffset::new).orElse(null);
  }

  @Override
  public Map<String, String> metrics(Optional<Offset> consumed) {
    Position newest = source.stream.newest().orElse(null);
    if (newest == null || consumed.isEmpty()) {
      return Map.of();
    }
    Position done = StreamOffset.positionOf(consumed.get());
    return Map.of(
        "snapshotsBehind", Long.toString(Math.max(0, newest.nextSnapshot() - done.nextSnapshot())),
        "millisBehind",
            Long.toString(
                done.snapshot() == 0 ? 0 : Math.max(0, newest.timeMillis() - done.timeMillis())));
  }

  /** Spark asks several times for each batch. */
  @Override
  public InputPartition[] planInputPartitions(Offset start, Offset end) {
    Request request =
        new Request(StreamOffset.positionOf(start), StreamOffset.positionOf(end), filter);
    return QueryStops.call(() -> partitions(request));
  }

  private InputPartition[] partitions(Request request) {
    ScanPlan plan =
        source.plans.computeIfAbsent(
            request, each -> source.stream.plan(each.from, each.to, filter, source.parallelism));
    ReadSpec spec = source.stream.readSpec(plan, columns, filter, source.withRetractions);
    return plan.splits().stream()
        .map(split -> new SelfContainedSplit(spec, split))
        .toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return SelfContainedSplit.READERS;
  }

  @Override
  public Offset deserializeOffset(String json) {
    return new StreamOffset(Position.parse(json));
  }

  @Override
  public void commit(Offset end) {
    QueryStops.run(() -> source.stream.acknowledge(StreamOffset.positionOf(end)));
  }

  @Override
  public void stop() {
    source.plans.clear();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MillraceStream that && source.stream.equals(that.source.stream);
  }

  @Override
  public int hashCode() {
    return source.stream.hashCode();
  }

  @Override
  public String toString() {
    return "MillraceStream[" + source.name + "]";
  }

  /** What a stream and its views share. */
  private record Source(
      String name,
      TableStream stream,
      TableSchema schema,
      boolean withRetractions,
      StartFile start,
      int parallelism,
      Map<Request, ScanPlan> plans) {}

  private record Request(Position from, Position to, Predicate filter) {}
}
