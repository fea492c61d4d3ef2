package io.millrace.benchmarks.planning;

import io.millrace.benchmarks.harness.Worker;
import io.millrace.core.api.Table;
import io.millrace.core.io.ResolvingStorage;
import io.millrace.core.options.ManifestOptions;
import io.millrace.core.options.Options;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Plans with Millrace. */
final class MillracePlanner implements PartitionPlanner {
  private final Table table;
  private final Options options;

  MillracePlanner(Path warehouse, boolean cached) {
    Location location = EventsWriter.location(warehouse);
    table = Table.open(ResolvingStorage.DEFAULT, location, Events.TABLE).orElseThrow();
    options = new Options(Map.of(ManifestOptions.CACHE.key(), Boolean.toString(cached)));
  }

  @Override
  public Supplier<Stream<String>> plan(int day) {
    Field column = table.schema().partitionFields().get(0);
    Predicate filter = Predicate.test(column, Domain.equalTo(AtomicType.INT, Value.ofLong(day)));
    ScanPlan plan = table.version(options).plan(filter, Worker.CORES);
    return () ->
        plan.splits().stream()
            .flatMap(split -> split.sections().stream())
            .flatMap(section -> section.files().stream())
            .map(file -> file.meta().name());
  }
}
