package io.millrace.spark.internal.extension;

import io.millrace.core.MillraceException;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.api.TableView;
import io.millrace.core.options.Options;
import io.millrace.core.options.TimeTravelOptions;
import io.millrace.spark.table.AskedView;
import io.millrace.spark.table.SparkTable;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A {@code CHANGES} clause or a reader's {@code changes(t)}, which Spark has from 4.2 on. A catalog
 * that declared {@code loadChangelog} would not link on older releases, and its table would be
 * hidden from our other rules. So this reads Spark's unresolved node, by reflection.
 *
 * @param context Spark's {@code ChangelogContext}
 */
record ChangesClause(UnresolvedRelation named, Object context) {
  static final AskedView ASKED = new AskedView(TableView.CHANGES, "CHANGES");
  private static final String ANALYSIS = "org.apache.spark.sql.catalyst.analysis.";
  private static final Pattern OF_RANGE =
      Pattern.compile("(?i)(starting|ending)(Version|Timestamp|BoundInclusive)");
  private static final Pattern OF_ROWS = Pattern.compile("(?i)deduplicationMode|computeUpdates");

  static Optional<ChangesClause> of(LogicalPlan node) {
    return node.getClass().getName().equals(ANALYSIS + "RelationChanges")
            && node.productElement(0) instanceof UnresolvedRelation named
        ? Optional.of(new ChangesClause(named, node.productElement(1)))
        : Optional.empty();
  }

  /** The table, without the options that Spark has read into the context. */
  UnresolvedRelation mention() {
    Map<String, String> rest = new HashMap<>(named.options().asCaseSensitiveMap());
    rest.keySet().removeIf(OF_RANGE.asMatchPredicate().or(OF_ROWS.asMatchPredicate()));
    return new UnresolvedRelation(
        named.multipartIdentifier(), new CaseInsensitiveStringMap(rest), named.isStreaming());
  }

  /** The options by which the feed gives what is asked for. */
  Options range(SparkTable table) {
    String action = "read the changes of " + table.name();
    // The feed has no carried-over rows, so the other modes ask for nothing.
    if (get(context, "deduplicationMode").toString().equals("NET_CHANGES")) {
      throw new UnsupportedFeatureException(
          action,
          "the deduplicationMode 'netChanges'",
          "Remove the option, to get each commit's changes.");
    } else if (get(context, "computeUpdates").equals(true) && !table.definition().hasPrimaryKey()) {
      throw new UnsupportedFeatureException(
          action,
          "'computeUpdates' on a table without a primary key",
          "Remove the option, to get an update as a delete and an insert.");
    }
    Object range = get(context, "range");
    if (named.options().keySet().stream().anyMatch(OF_RANGE.asMatchPredicate())
        && !range.equals(rangeOfOptions())) {
      throw new MillraceException(
          "Cannot %s: the CHANGES clause and the options name different ranges. Use only the clause."
              .formatted(action));
    }
    Options start = bound(range, RangeEnd.START, table);
    Options end = bound(range, RangeEnd.END, table);
    // The feed refuses ends that cross, as those of "after 3, up to 3" do once they are inclusive.
    long overlap = number(start).flatMap(first -> number(end).map(last -> first - last)).orElse(0L);
    return overlap > 0
            && overlap
                <= Stream.of(RangeEnd.values()).filter(each -> !includes(range, each)).count()
        ? RangeEnd.END.atVersion("0")
        : start.with(end.asMap());
  }

  private Options bound(Object range, RangeEnd end, SparkTable table) {
    String kind = range.getClass().getSimpleName().replace("Range", "");
    Object given = kind.equals("Unbounded") ? Optional.empty() : get(range, end.prefix() + kind);
    Object value = given instanceof Optional<?> optional ? optional.orElse(null) : given;
    if (value == null) {
      return Options.EMPTY;
    }
    if (value instanceof Long micros) {
      return end.atTime(micros, includes(range, end));
    }
    String version = value.toString().strip();
    return version.equalsIgnoreCase("latest") && includes(range, end)
        ? end.atVersion(version)
        : end.atVersion(
            number(version).orElseGet(() -> snapshotOfTag(version, table)), includes(range, end));
  }

  private long snapshotOfTag(String tag, SparkTable table) {
    Options read =
        new Options(mention().options()).with(Map.of(TimeTravelOptions.TAG_NAME.key(), tag));
    return table.stored().snapshotId(table.readOptions(new CaseInsensitiveStringMap(read.asMap())));
  }

  private static boolean includes(Object range, RangeEnd end) {
    return get(range, end.prefix() + "BoundInclusive").equals(true);
  }

  private static Optional<Long> number(Options bound) {
    return bound.asMap().values().stream().findFirst().flatMap(ChangesClause::number);
  }

  private static Optional<Long> number(String text) {
    return text.matches("-?[0-9]{1,18}") ? Optional.of(Long.parseLong(text)) : Optional.empty();
  }

  private Object rangeOfOptions() {
    try {
      return get(
          MethodUtils.invokeStaticMethod(
              Class.forName(
                  ANALYSIS + "ChangelogContextUtils", true, context.getClass().getClassLoader()),
              "fromOptions",
              named.options(),
              SQLConf.get().sessionLocalTimeZone()),
          "range");
    } catch (ReflectiveOperationException e) {
      throw notUnderstood(e);
    }
  }

  private static Object get(Object owner, String property) {
    try {
      return owner.getClass().getMethod(property).invoke(owner);
    } catch (ReflectiveOperationException e) {
      throw notUnderstood(e);
    }
  }

  private static MillraceException notUnderstood(ReflectiveOperationException cause) {
    return new MillraceException(
        "Cannot tell which changes CHANGES and its options ask for. Read the table's `$changes` instead.",
        cause);
  }
}
