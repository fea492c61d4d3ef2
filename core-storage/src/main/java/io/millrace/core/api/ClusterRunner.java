package io.millrace.core.api;

import io.millrace.core.maintenance.compact.RowSorter;
import io.millrace.core.runtime.TaskRunner;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A {@link Cluster} in the engine's terms. */
record ClusterRunner(Cluster cluster, int parallelism) implements TaskRunner, RowSorter {
  private static final long MAX_LOCAL_BYTES = 512 << 10;

  ClusterRunner(Cluster cluster) {
    this(cluster, cluster.parallelism());
  }

  @Override
  public TaskRunner forBytes(long inputBytes) {
    return inputBytes <= MAX_LOCAL_BYTES ? SEQUENTIAL : this;
  }

  @Override
  public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
    return tasks.isEmpty()
        ? List.of()
        : cluster.run(
            description, tasks.stream().<Supplier<T>>map(task -> (Sent<T>) task::call).toList());
  }

  @Override
  public <T> List<T> sort(String description, List<Source> sources, int ranges, Sink<T> sink) {
    return cluster.sort(
        description,
        sources.stream().map(ClusterRunner::pairsOf).toList(),
        ranges,
        (Function<Iterator<byte[]>, T> & Serializable) sink::write);
  }

  private static Supplier<Stream<Map.Entry<byte[], byte[]>>> pairsOf(Source source) {
    return (Sent<Stream<Map.Entry<byte[], byte[]>>>)
        () -> {
          Rows rows = source.open();
          return Stream.iterate(rows, Rows::advance, same -> same)
              .map(row -> Map.entry(row.key(), row.value()))
              .onClose(rows::close);
        };
  }

  private interface Sent<T> extends Supplier<T>, Serializable {}
}
