package io.millrace.benchmarks.targets;

import static io.millrace.benchmarks.harness.Arguments.chooseAll;
import static io.millrace.benchmarks.harness.Arguments.require;

import io.millrace.benchmarks.changes.ChangesSuite;
import io.millrace.benchmarks.harness.Benchmark;
import io.millrace.benchmarks.harness.Engine;
import io.millrace.benchmarks.harness.Suite;
import io.millrace.benchmarks.orders.CoresSuite;
import io.millrace.benchmarks.orders.Orders;
import io.millrace.benchmarks.orders.OrdersSuite;
import io.millrace.benchmarks.orders.ScaleSuite;
import io.millrace.benchmarks.orders.UpsertsSuite;
import io.millrace.benchmarks.tpch.TpchSuite;
import io.millrace.benchmarks.variations.VariationsSuite;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that pick suites of the speed targets. */
public final class TargetsOptions {
  private static final String ALL = "all";
  private static final String MISPLACED_CASES =
      "--cases goes only with --targets=variations or changes, and must name a case of that suite.";

  @Spec private CommandSpec spec;

  @Option(
      names = "--targets",
      paramLabel = "LIST",
      arity = "0..1",
      fallbackValue = ALL,
      description =
          "Measure the speed targets instead: some of orders, variations, tpch, cores, upserts, scale, changes (default: all).")
  private @Nullable String names;

  @Option(
      names = "--prepare",
      description = "With --targets, only make the data and tables that the suites reuse.")
  private boolean onlyPrepares;

  @Option(
      names = "--cases",
      paramLabel = "LIST",
      split = ",",
      hideParamSyntax = true,
      description =
          "With --targets=variations or changes, only those cases, such as base,runs-100. Default: all.")
  private @Nullable List<String> cases;

  public boolean areGiven() {
    require(spec, names != null || cases == null, MISPLACED_CASES);
    require(spec, names != null || !onlyPrepares, "--prepare goes only with --targets.");
    return names != null;
  }

  public List<Benchmark> benchmarks(Orders orders, List<Engine> engines, Path resultsFile) {
    List<String> allCases =
        Stream.concat(VariationsSuite.caseNames().stream(), ChangesSuite.caseNames().stream())
            .toList();
    List<String> chosenCases =
        cases == null ? allCases : chooseAll(spec, "--cases", cases, allCases, name -> name);
    require(spec, !chosenCases.isEmpty(), "--cases must name a case.");
    List<String> ofVariations =
        chosenCases.stream().filter(VariationsSuite.caseNames()::contains).toList();
    List<String> ofChanges =
        chosenCases.stream().filter(ChangesSuite.caseNames()::contains).toList();
    Suite variations = new VariationsSuite(orders.rows(), ofVariations, engines);
    Suite changes =
        new ChangesSuite(orders, ofChanges, areEnginesNamed() ? engines : List.of(Engine.values()));
    Suite tpch = new TpchSuite((double) orders.rows() / Orders.FULL_SIZE, engines);
    List<Suite> suites =
        List.of(
            new OrdersSuite(orders),
            variations,
            tpch,
            new CoresSuite(orders),
            new UpsertsSuite(orders),
            new ScaleSuite(orders),
            changes);
    List<Suite> chosen =
        names == null || names.strip().equalsIgnoreCase(ALL)
            ? suites
            : chooseAll(spec, "--targets", List.of(names.split(",", -1)), suites, Suite::name);
    Map<Suite, List<String>> casesOf = Map.of(variations, ofVariations, changes, ofChanges);
    casesOf.forEach(
        (suite, own) ->
            require(
                spec, cases == null || own.isEmpty() || chosen.contains(suite), MISPLACED_CASES));
    require(
        spec,
        !areEnginesNamed()
            || (engines.contains(Engine.MILLRACE)
                && List.of(variations, tpch, changes).containsAll(chosen)),
        "With --targets, --engines must include millrace, and goes only with variations, tpch and changes.");
    ResultsFile file = new ResultsFile(resultsFile.toAbsolutePath());
    List<String> order = suites.stream().map(Suite::name).toList();
    return chosen.stream()
        .filter(suite -> !List.of().equals(casesOf.get(suite)))
        .<Benchmark>map(
            suite ->
                new SuiteRun(suite, file, order, goal(cases != null && casesOf.containsKey(suite))))
        .toList();
  }

  private SuiteRun.Goal goal(boolean lacksCases) {
    if (onlyPrepares) {
      return SuiteRun.Goal.PREPARE;
    }
    return lacksCases || areEnginesNamed() ? SuiteRun.Goal.PRINT : SuiteRun.Goal.SAVE;
  }

  private boolean areEnginesNamed() {
    return spec.commandLine().getParseResult().hasMatchedOption("--engines");
  }
}
