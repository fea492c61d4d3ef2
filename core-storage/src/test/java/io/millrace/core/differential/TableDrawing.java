package io.millrace.core.differential;

import io.millrace.core.differential.Column.Role;
import io.millrace.core.differential.Rules.Engine;
import io.millrace.core.differential.Rules.Retractions;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.options.Options;
import io.millrace.core.testing.RandomData;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowType;
import io.millrace.core.value.table.TableDefinition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Draws a table's columns and options, within its writer's abilities. */
final class TableDrawing {
  /** Enough for the snapshots of one step, whose changelog is read after it. */
  static final int RETAINED_SNAPSHOTS = 4;

  private static final List<String> FORMATS = List.of("parquet", "parquet", "orc", "avro");

  private final RandomData data;

  /** Draws what only tables that Millrace writes have, so that it changes no other table. */
  private final RandomData turns;

  private final Writer writer;
  private final boolean keysMove;
  private final List<String> formats;
  private final boolean hasDeletionVectors;
  private final Producer producer;
  private final boolean compacts;
  private final Set<Flaw> flaws;
  private final Rules rules;
  private final TypeDrawing types;
  private final AggregateDrawing aggregates;
  private final List<Column> columns = new ArrayList<>();
  private final Map<String, String> options = new TreeMap<>();
  private final Map<String, Column> indexes = new TreeMap<>();

  TableDrawing(RandomData data, RandomData turns, Writer writer, boolean keysMove) {
    this.keysMove = keysMove;
    this.data = data;
    this.turns = turns;
    this.writer = writer;
    this.formats =
        Stream.generate(() -> data.oneOf(FORMATS)).limit(data.oneIn(3) ? 2 : 1).distinct().toList();
    Engine engine = drawEngine();
    this.hasDeletionVectors =
        (engine != Engine.APPEND || writer.since(Writer.PAIMON))
            && engine != Engine.FIRST_ROW
            && (writer.includesMillrace() ? turns.oneIn(3) : data.random().nextInt(5) < 2);
    this.producer = drawProducer(engine);
    // Tables that are never compacted can hold what the oldest releases write well but misread.
    this.compacts = writer.since(Writer.PAIMON_1_3) || !data.oneIn(3);
    this.flaws = Flaw.of(writer, furthestMoment());
    this.rules = drawRules(engine);
    this.types = new TypeDrawing(data, writer, formats, flaws);
    this.aggregates = new AggregateDrawing(data, types, writer, rules);
    drawColumns();
    drawLayout();
    if (engine != Engine.APPEND) {
      describeMerging();
      drawCompaction();
    } else if (!compacts) {
      options.put("write-only", "true");
    }
    if (hasDeletionVectors) {
      describeDeletionVectors();
    }
    drawFiles();
    drawIndexes();
    if (writer.includesMillrace()) {
      drawUpkeep();
    }
  }

  /** The negative seeds draw tables whose keys move between partitions. */
  static boolean movesKeys(long seed) {
    return seed < 0;
  }

  boolean keysMove() {
    return keysMove;
  }

  Writer writer() {
    return writer;
  }

  /** Those that the table's files may have, beginning with the first. */
  List<String> formats() {
    return formats;
  }

  boolean has(Flaw flaw) {
    return flaws.contains(flaw);
  }

  boolean compacts() {
    return compacts;
  }

  boolean deletesByPosition() {
    return hasDeletionVectors && rules.engine() == Engine.APPEND && writer != Writer.MILLRACE;
  }

  /** Paimon's compactions drop retractions, so Millrace's are told to where the two take turns. */
  boolean keepsRetractions() {
    return writer == Writer.MILLRACE;
  }

  Producer producer() {
    return producer;
  }

  /** What a write has to keep up, beside the data files. */
  List<String> features() {
    return List.of(
        producer.name(),
        hasDeletionVectors ? "vectors" : "no vectors",
        keysMove ? "moving keys" : hasDynamicBuckets() ? "hash index" : "no hash index");
  }

  /** Whether Paimon's batch reads skip level 0. */
  boolean hidesLevelZeroFromPaimon() {
    return rules.engine() == Engine.FIRST_ROW
        || (hasDeletionVectors && rules.engine() != Engine.APPEND);
  }

  /** Whether rows stay at that level. */
  boolean hidesRowsFromPaimon() {
    return hidesLevelZeroFromPaimon() && "true".equals(options.get("write-only"));
  }

  Rules rules() {
    return rules;
  }

  TypeDrawing types() {
    return types;
  }

  AggregateDrawing aggregates() {
    return aggregates;
  }

  List<Column> columns() {
    return columns;
  }

  /** The options of file indexes, each with the column that it is about. */
  Map<String, Column> indexes() {
    return indexes;
  }

  TableDefinition definition() {
    return new TableDefinition(
        Column.fields(columns), Column.names(columns, Column::partitions), options, null);
  }

  private Engine drawEngine() {
    Engine engine =
        data.oneIn(4)
            ? data.oneOf(List.of(Engine.PARTIAL_UPDATE, Engine.AGGREGATION))
            : data.oneOf(List.of(Engine.values()));
    if (keysMove && engine == Engine.APPEND) {
      return Engine.DEDUPLICATE;
    }
    return engine == Engine.FIRST_ROW && (writer.includesMillrace() ? turns : data).oneIn(2)
        ? Engine.DEDUPLICATE
        : engine;
  }

  private Producer drawProducer(Engine engine) {
    if (engine == Engine.APPEND) {
      return Producer.NONE;
    } else if (engine == Engine.FIRST_ROW) {
      return Producer.LOOKUP;
    } else if (!writer.includesMillrace()) {
      return data.oneIn(12) ? Producer.LOOKUP : Producer.NONE;
    }
    Producer drawn = turns.oneOf(List.of(Producer.values()));
    return drawn == Producer.FULL_COMPACTION && hasDeletionVectors ? Producer.LOOKUP : drawn;
  }

  private boolean hasDynamicBuckets() {
    return rules.engine() != Engine.APPEND && options.get("bucket").equals("-1");
  }

  private boolean needsLookup() {
    return hasDeletionVectors || producer == Producer.LOOKUP;
  }

  private Flaw.Moment furthestMoment() {
    if (!compacts) {
      return Flaw.Moment.WRITING;
    }
    return needsLookup() ? Flaw.Moment.LOOKING_UP : Flaw.Moment.COMPACTING;
  }

  private Rules drawRules(Engine engine) {
    boolean scheduled = !keysMove && writer.since(Writer.PAIMON) && !needsLookup() && data.oneIn(2);
    List<Retractions> choices = new ArrayList<>(List.of(Retractions.NONE));
    if (engine != Engine.APPEND && !(keysMove && engine == Engine.DEDUPLICATE)) {
      choices.add(Retractions.IGNORED);
    }
    if (engine == Engine.DEDUPLICATE
        || engine == Engine.AGGREGATION
        || (engine == Engine.PARTIAL_UPDATE && scheduled)) {
      choices.addAll(Collections.nCopies(3, Retractions.APPLIED));
    }
    if (canRemoveRows(engine)) {
      choices.addAll(Collections.nCopies(2, Retractions.REMOVING));
    }
    boolean descending = writer.since(Writer.PAIMON_1_3) && data.oneIn(2);
    return new Rules(engine, data.oneOf(choices), descending, scheduled);
  }

  private boolean canRemoveRows(Engine engine) {
    if (engine != Engine.PARTIAL_UPDATE) {
      return engine == Engine.AGGREGATION && writer.since(Writer.PAIMON_1_3);
    }
    return has(Flaw.REMOVED_ROW_WITHOUT_KEY)
        ? !compacts && !formats.contains("avro")
        : writer.since(Writer.PAIMON_1_0);
  }

  private void drawColumns() {
    repeat(data.oneOf(List.of(1, 1, 2, 3)), () -> add(keyType(), Role.KEY));
    repeat(data.oneOf(List.of(0, 0, 0, 1, 1, 2)), () -> add(partitionType(), Role.PARTITION));
    if (keysMove) {
      repeat(data.oneOf(List.of(1, 1, 2)), this::addMovingPartition);
    }
    repeat(1 + data.random().nextInt(3), () -> add(valueType(), Role.VALUE));
    if (rules.engine() == Engine.AGGREGATION) {
      repeat(2 + data.random().nextInt(3), () -> columns.add(aggregates.column(Column.NO_GROUP)));
    }
    if (hasSequenceGroups()) {
      IntStream.rangeClosed(0, data.random().nextInt(2)).forEach(this::addSequenceGroup);
    } else if (!keysMove && maySequence() && data.oneIn(3)) {
      repeat(1 + data.random().nextInt(2), () -> add(types.atomic(), Role.SEQUENCE));
    }
    // Millrace's writers have no other way to be given a retraction.
    if (rules.retractions() != Retractions.NONE && (writer.includesMillrace() || data.oneIn(4))) {
      boolean keepsKind = rules.engine() == Engine.AGGREGATION && retractsInAnyOrder();
      Aggregate aggregate =
          keepsKind ? new Aggregate(Aggregate.Kind.LAST_NON_NULL_VALUE, false, true) : null;
      columns.add(
          new Column(data.field(AtomicType.STRING), Role.ROW_KIND, Column.NO_GROUP, aggregate));
    }
    Collections.shuffle(columns, data.random());
  }

  /** Paimon would retract its value like any other. */
  private void addMovingPartition() {
    Field field = data.field(partitionType().withNullable(data.oneIn(2)));
    columns.add(new Column(field, Role.MOVING_PARTITION));
    if (rules.engine() == Engine.AGGREGATION && retractsInAnyOrder()) {
      options.put("fields." + field.name() + ".ignore-retract", "true");
    }
  }

  private boolean retractsInAnyOrder() {
    return rules.retractions() == Retractions.APPLIED && !rules.scheduled();
  }

  private boolean hasSequenceGroups() {
    return rules.engine() == Engine.PARTIAL_UPDATE
        && switch (rules.retractions()) {
          case NONE, IGNORED -> !data.oneIn(3);
          case APPLIED -> true;
          case REMOVING -> rules.scheduled() && data.oneIn(2);
        };
  }

  private boolean maySequence() {
    if (hasDeletionVectors && has(Flaw.SEQUENCE_FIELD_WITH_VECTORS)) {
      return false;
    }
    return rules.engine() == Engine.DEDUPLICATE
        || (rules.scheduled() && rules.engine() != Engine.APPEND);
  }

  private void addSequenceGroup(int group) {
    repeat(
        writer.since(Writer.PAIMON_1_0) && data.oneIn(3) ? 2 : 1,
        () -> {
          AtomicType type = writer.since(Writer.PAIMON_1_0) ? types.atomic() : AtomicType.BIGINT;
          columns.add(new Column(data.field(type), Role.ORDERING, group, null));
        });
    columns.add(new Column(data.field(types.any(1)), Role.VALUE, group, null));
    repeat(data.random().nextInt(3), () -> columns.add(aggregates.column(group)));
  }

  private DataType keyType() {
    return types.atomic(type -> !(type.kind().isBinary() && has(Flaw.BINARY_KEY))).notNull();
  }

  private DataType partitionType() {
    AtomicType type =
        types.atomic(each -> !each.kind().isBinary() && !each.kind().isFloatingPoint());
    return type.withNullable(rules.engine() == Engine.APPEND);
  }

  private DataType valueType() {
    boolean combines =
        rules.engine() == Engine.PARTIAL_UPDATE || rules.engine() == Engine.AGGREGATION;
    return types.any(2).withNullable(combines || !data.oneIn(4));
  }

  private void drawLayout() {
    List<String> keys = Column.names(columns, column -> column.role() == Role.KEY);
    boolean isAppend = rules.engine() == Engine.APPEND;
    if (!isAppend) {
      options.put("primary-key", names(Column::identifies));
    }
    if (keysMove
        || (isAppend
            ? data.oneIn(2)
            : writer.includesMillrace() ? turns.oneIn(3) : data.oneIn(5))) {
      options.put("bucket", "-1");
      return;
    }
    options.put("bucket", data.oneOf(List.of("1", "1", "2", "3")));
    if (isAppend || data.oneIn(4)) {
      options.put(
          "bucket-key",
          String.join(",", keys.subList(data.random().nextInt(keys.size()), keys.size())));
    }
  }

  private void describeMerging() {
    options.put("merge-engine", lowerCase(rules.engine()).replace('_', '-'));
    putNames("rowkind.field", column -> column.role() == Role.ROW_KIND);
    putNames("sequence.field", column -> column.role() == Role.SEQUENCE);
    if (rules.descending() && options.containsKey("sequence.field")) {
      options.put("sequence.field.sort-order", "descending");
    }
    for (int group = 0; !ordering(group).isEmpty(); group++) {
      int wanted = group;
      putNames(
          "fields." + ordering(group) + ".sequence-group",
          column -> column.role() == Role.VALUE && column.group() == wanted);
    }
    if (rules.retractions() == Retractions.IGNORED) {
      options.put("ignore-delete", "true");
    } else if (rules.retractions() == Retractions.REMOVING && ordering(0).isEmpty()) {
      options.put(options.get("merge-engine") + ".remove-record-on-delete", "true");
    } else if (rules.retractions() == Retractions.REMOVING) {
      options.put("partial-update.remove-record-on-sequence-group", ordering(0));
    }
    columns.stream().filter(column -> column.aggregate() != null).forEach(this::describeAggregate);
  }

  private void describeAggregate(Column column) {
    Aggregate aggregate = column.aggregate();
    String prefix = "fields." + column.field().name();
    options.put(prefix + ".aggregate-function", lowerCase(aggregate.kind()));
    if (aggregate.ignoresRetractions()) {
      options.put(prefix + ".ignore-retract", "true");
    }
    if (aggregate.kind() == Aggregate.Kind.LISTAGG) {
      options.put(prefix + ".list-agg-delimiter", Aggregate.DELIMITER);
    }
    if (aggregate.distinct() && aggregate.kind() == Aggregate.Kind.NESTED_UPDATE) {
      RowType nested = (RowType) ((ArrayType) column.field().type()).element();
      options.put(prefix + ".nested-key", nested.fields().get(0).name());
    } else if (aggregate.distinct()) {
      options.put(prefix + ".distinct", "true");
    }
  }

  private void describeDeletionVectors() {
    options.put("deletion-vectors.enabled", "true");
    if (writer.since(Writer.PAIMON_1_3) && data.oneIn(2)) {
      options.put("deletion-vectors.bitmap64", "true");
    }
  }

  private void drawCompaction() {
    if (producer != Producer.NONE) {
      options.put("changelog-producer", lowerCase(producer).replace('_', '-'));
    }
    // Paimon learns where keys are by a read.
    boolean mustCompact = keysMove && writer != Writer.MILLRACE && hidesLevelZeroFromPaimon();
    options.put(
        "write-only",
        Boolean.toString(!mustCompact && (rules.scheduled() || !compacts || data.oneIn(6))));
    options.put("num-sorted-run.compaction-trigger", data.oneOf(List.of("2", "3", "5")));
  }

  private void drawUpkeep() {
    if (!keepsRetractions()
        && CompactionOptions.deleteRetention(new Options(options)).isPresent()) {
      options.put("compaction.delete-retention", "0 s");
    }
    if (hasDynamicBuckets()) {
      options.put("dynamic-bucket.target-row-num", turns.oneOf(List.of("3", "20", "2000")));
      options.put("dynamic-bucket.max-buckets", "4");
    }
    if (turns.oneIn(3)) {

      options.put("snapshot.num-retained.min", Integer.toString(RETAINED_SNAPSHOTS));
      options.put("snapshot.num-retained.max", Integer.toString(RETAINED_SNAPSHOTS));
    }
    options.put("manifest.merge-min-count", turns.oneOf(List.of("2", "30")));
    options.put("compaction.min.file-num", turns.oneOf(List.of("2", "5")));
  }

  private void drawFiles() {
    options.put("file.format", formats.get(0));
    options.put("parquet.page.row.count.limit", data.oneOf(List.of("4", "16", "20000")));
    options.put("target-file-size", data.oneOf(List.of("1 kb", "128 mb")));
    if (writer.since(Writer.PAIMON_1_0)) {
      options.put("file.block-size", data.oneOf(List.of("2 kb", "1 mb")));
    }
    if (data.oneIn(4)) {
      options.put("metadata.stats-mode", data.oneOf(List.of("none", "counts", "full")));
    }
  }

  private void drawIndexes() {
    if (data.oneIn(2)) {
      return;
    }
    options.put("file-index.in-manifest-threshold", data.oneOf(List.of("1 b", "1 mb")));
    boolean hasBlankKeys =
        has(Flaw.REMOVED_ROW_WITHOUT_KEY) && rules.retractions() == Retractions.REMOVING;
    for (IndexKind kind : IndexKind.values()) {
      List<Column> able =
          columns.stream()
              .filter(c -> kind.suits(c.field().type(), this))
              .filter(c -> !(c.identifies() && hasBlankKeys))
              .toList();
      if (!able.isEmpty() && !data.oneIn(3)) {
        Column column = data.oneOf(able);
        kind.options(column.field().name())
            .forEach(
                (key, value) -> {
                  options.put(key, value);
                  indexes.put(key, column);
                });
      }
    }
  }

  private String ordering(int group) {
    return names(column -> column.orders(group));
  }

  private void putNames(String key, java.util.function.Predicate<Column> wanted) {
    if (columns.stream().anyMatch(wanted)) {
      options.put(key, names(wanted));
    }
  }

  private String names(java.util.function.Predicate<Column> wanted) {
    return String.join(",", Column.names(columns, wanted));
  }

  private void add(DataType type, Role role) {
    columns.add(new Column(data.field(type), role));
  }

  private static void repeat(int times, Runnable action) {
    IntStream.range(0, times).forEach(unused -> action.run());
  }

  private static String lowerCase(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
