package io.millrace.spark.procedure;

import static io.millrace.spark.procedure.Procedure.optional;
import static org.apache.spark.sql.types.DataTypes.StringType;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.maintenance.Compactor;
import io.millrace.core.maintenance.Upkeep;
import io.millrace.core.maintenance.compact.FileAges;
import io.millrace.core.maintenance.compact.SortOrder;
import io.millrace.core.maintenance.compact.Strategy;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.options.OptionType;
import io.millrace.core.options.Options;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.spark.sink.SparkRowSorter;
import io.millrace.spark.source.SparkTaskRunner;
import io.millrace.spark.table.LocalRows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** {@code CALL sys.compact(table => 'db.t')}. */
final class Compact {
  private static final String STRATEGY = "compact_strategy";
  private static final String ORDER_STRATEGY = "order_strategy";
  private static final String ORDER_BY = "order_by";

  private static final String IDLE_TIME = "partition_idle_time";
  private static final String BUCKETS = "buckets";
  private static final Pattern BUCKET_RANGE =
      Pattern.compile("\\s*(\\d{1,9})\\s*(?:-\\s*(\\d{1,9})\\s*)?");

  static final Procedure PROCEDURE =
      Procedure.of(
          "compact",
          "Compacts or sorts the files of a table or of some partitions, as a Spark job.",
          Compact::compact,
          optional(PartitionSelection.PARTITIONS, StringType),
          optional(STRATEGY, StringType),
          optional(ORDER_STRATEGY, StringType),
          optional(ORDER_BY, StringType),
          optional(PartitionSelection.WHERE, StringType),
          optional(Arguments.OPTIONS, StringType),
          optional(IDLE_TIME, StringType),
          optional(BUCKETS, StringType));

  private Compact() {}

  private static LocalRows compact(Arguments arguments) {
    Table table = arguments.table();
    Strategy strategy = strategy(arguments);
    Optional<SortOrder> order = order(arguments);
    Options options = new Options(arguments.options(Map.of()));
    if (order.isPresent() && strategy == Strategy.MINOR) {
      throw invalid(STRATEGY, "minor", "Leave it out: a sort rewrites every file");
    }
    Set<Bucket> buckets = buckets(arguments, table);
    SparkSession spark = SparkSession.active();
    Compactor compactor = new Compactor(table.store(), new SparkTaskRunner(spark));
    if (order.isPresent()) {
      compactor.sort(order.get(), new SparkRowSorter(spark), buckets, options);
    } else {
      compactor.compact(strategy, buckets, options);
    }
    // Where all writers are write-only, nothing else would free the files that were replaced.
    Upkeep.afterCompaction(table.store());
    arguments.refreshIfRowsAge(table);
    return Procedure.done();
  }

  private static Set<Bucket> buckets(Arguments arguments, Table table) {
    IntPredicate numbers =
        arguments.text(BUCKETS).map(text -> bucketNumbers(text, table)).orElse(number -> true);
    Optional<Duration> idleTime = arguments.duration(IDLE_TIME);
    Set<Bucket> live = new HashSet<>();
    Set<BinaryRow> busy = new HashSet<>();
    table
        .newestVersion()
        .forEachFile(
            Predicate.always(),
            entry -> {
              live.add(entry.bucket());
              if (idleTime.isPresent()
                  && !FileAges.allReach(List.of(entry.file()), idleTime.get())) {
                busy.add(entry.bucket().partition());
              }
            });
    Set<BinaryRow> chosen =
        PartitionSelection.of(arguments)
            .among(table, live.stream().map(Bucket::partition).collect(Collectors.toSet()));
    return live.stream()
        .filter(bucket -> chosen.contains(bucket.partition()) && !busy.contains(bucket.partition()))
        .filter(bucket -> numbers.test(bucket.number()))
        .collect(Collectors.toSet());
  }

  private static IntPredicate bucketNumbers(String text, Table table) {
    if (!table.schema().hasPrimaryKey()
        && table.schema().options().get(LayoutOptions.BUCKET) <= 0) {
      throw invalid(BUCKETS, text, "Leave it out: table %s has no buckets".formatted(table.name()));
    }
    List<int[]> ranges = new ArrayList<>();
    for (String part : text.split(",", -1)) {
      Matcher range = BUCKET_RANGE.matcher(part);
      int first = range.matches() ? Integer.parseInt(range.group(1)) : -1;
      int last = first < 0 || range.group(2) == null ? first : Integer.parseInt(range.group(2));
      if (first < 0 || last < first) {
        throw invalid(BUCKETS, text, "Use numbers and ascending ranges, as in '0-3,7'");
      }
      ranges.add(new int[] {first, last});
    }
    return number -> ranges.stream().anyMatch(range -> range[0] <= number && number <= range[1]);
  }

  private static Strategy strategy(Arguments arguments) {
    String text = arguments.text(STRATEGY).orElse("full");
    return switch (OptionType.normalize(text)) {
      case "full" -> Strategy.FULL;
      case "minor" -> Strategy.MINOR;
      default -> throw invalid(STRATEGY, text, "Use full or minor");
    };
  }

  private static Optional<SortOrder> order(Arguments arguments) {
    List<String> columns =
        arguments.text(ORDER_BY).map(OptionType.NAMES.parser()).orElse(List.of());
    String text = arguments.text(ORDER_STRATEGY).orElse(columns.isEmpty() ? "none" : "order");
    if (text.equalsIgnoreCase("none") && columns.isEmpty()) {
      return Optional.empty();
    }
    SortOrder.Curve curve =
        Stream.of(SortOrder.Curve.values())
            .filter(each -> each.name().equalsIgnoreCase(text))
            .findFirst()
            .orElseThrow(
                () ->
                    invalid(
                        ORDER_STRATEGY,
                        text,
                        "Use order, zorder or hilbert with 'order_by', or none without it"));
    return Optional.of(new SortOrder(curve, columns));
  }

  private static MillraceException invalid(String argument, String value, String wayOut) {
    return new MillraceException(
        "Cannot call sys.compact with %s => '%s'. %s.".formatted(argument, value, wayOut));
  }
}
