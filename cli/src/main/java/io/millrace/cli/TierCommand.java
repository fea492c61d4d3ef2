package io.millrace.cli;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.catalog.Warehouse;
import io.millrace.core.io.ResolvingStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StoreSettings;
import io.millrace.core.options.CatalogOptions;
import io.millrace.core.options.OptionCheck;
import io.millrace.core.options.Options;
import io.millrace.core.options.TierOptions;
import io.millrace.core.tier.TierRules;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableName;
import io.millrace.spark.catalog.Locations;
import io.millrace.spark.table.Names;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code millrace tier}: tiers tables without Spark. */
@Command(
    name = "millrace tier",
    sortOptions = false,
    customSynopsis = "millrace tier [OPTION]... (--warehouse URI | --path URI)",
    description = {
      "Uploads new commits to the remote tier, evicts and cleans, without Spark.",
      "It runs until it is stopped, and is safe beside writers and other passes."
    })
public final class TierCommand implements Callable<Integer> {
  /** Settings may be copied from a Spark application as they are. */
  private static final String SPARK_PREFIX = "^spark\\.(sql\\.catalog\\.[^.]+\\.|(?=hadoop\\.))";

  @Spec private CommandSpec spec;

  @Option(
      names = "--warehouse",
      paramLabel = "URI",
      description = "Tier the tables of this warehouse.")
  private @Nullable String warehouse;

  @Option(
      names = "--table",
      paramLabel = "DB.TABLE",
      description = "Only this one of them. May be repeated.")
  private List<String> names = new ArrayList<>();

  @Option(names = "--path", paramLabel = "URI", description = "Tier the table in this directory.")
  private @Nullable String path;

  @Option(
      names = "--conf",
      paramLabel = "KEY=VALUE",
      description =
          "A setting of the catalog, such as remote.data.dir or fs.s3a.endpoint. May be repeated.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = "--interval",
      paramLabel = "TIME",
      description = "The pause between rounds. Default: 1 min.")
  private @Nullable String interval;

  @Option(names = "--once", description = "End after one round, with status 1 if a table failed.")
  private boolean once;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(Commands.commandLine(new TierCommand()).execute(arguments));
  }

  @Override
  public Integer call() throws InterruptedException {
    require((warehouse == null) != (path == null), "Give either --warehouse or --path.");
    require(names.isEmpty() || warehouse != null, "--table goes with --warehouse.");
    String place = Objects.requireNonNull(warehouse != null ? warehouse : path).strip();
    require(!place.isEmpty(), "The location must not be empty.");
    Map<String, String> plain = new LinkedHashMap<>();
    settings.forEach((key, value) -> plain.put(key.replaceFirst(SPARK_PREFIX, ""), value));
    if (interval != null) {
      plain.put(TierOptions.INTERVAL.key(), interval);
    }
    Options all =
        argument(
            () -> {
              OptionCheck.CATALOG.require("run the tier command", plain);
              return new Options(plain);
            });
    Location root = argument(() -> Locations.qualifyWithoutSpark(place, all));
    Options options = argument(() -> TierRules.ofCatalog(root.text(), root, all));
    Duration pause = options.get(TierOptions.INTERVAL);
    require(once || !pause.isZero(), "The interval is 0. Give a longer --interval, or --once.");

    Storage storage =
        new ResolvingStorage(
            StoreSettings.of(new Configuration()).with(CatalogOptions.ofStores(all)));
    TierRounds rounds =
        new TierRounds(
            () -> tables(storage, root),
            path != null || !names.isEmpty(),
            options,
            spec.commandLine().getOut(),
            spec.commandLine().getErr());
    boolean succeeded = rounds.first();
    while (!once) {
      Thread.sleep(pause.toMillis());
      rounds.next();
    }
    return succeeded ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private List<TierRounds.Source> tables(Storage storage, Location root) {
    if (path != null) {
      return List.of(
          new TierRounds.Source(root.text(), () -> Table.open(storage, root, root.text())));
    } else if (!storage.exists(root)) {
      throw new MillraceException(
          "There is no warehouse at %s. Check the location.".formatted(root));
    }
    Warehouse catalog = new Warehouse(storage, root);
    Stream<TableName> chosen =
        names.isEmpty()
            ? catalog.databases().stream()
                .flatMap(
                    database ->
                        catalog.tables(database).stream()
                            .map(table -> new TableName(database, table)))
            : names.stream().map(this::parse).distinct();
    return chosen
        .map(
            name ->
                new TierRounds.Source(
                    name.toString(), () -> catalog.findTable(name).map(Table::of)))
        .toList();
  }

  private TableName parse(String name) {
    List<String> parts = Names.parse(name).orElse(List.of());
    require(parts.size() == 1 || parts.size() == 2, "--table takes a name such as shop.orders.");
    return new TableName(
        parts.size() == 1 ? Warehouse.DEFAULT_DATABASE : parts.get(0), parts.get(parts.size() - 1));
  }

  private <T> T argument(Supplier<T> parser) {
    try {
      return parser.get();
    } catch (MillraceException e) {
      throw new ParameterException(spec.commandLine(), e.getMessage(), e);
    }
  }

  private void require(boolean condition, String message) {
    if (!condition) {
      throw new ParameterException(spec.commandLine(), message);
    }
  }
}
