package io.millrace.core.schema;

import static java.util.Objects.requireNonNull;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.options.ChangelogOptions;
import io.millrace.core.options.DeletionVectorOptions;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Option;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.table.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A table's mode: whether it has deletion vectors, and which compactions write its changelog. */
public final class Modes {
  private static final List<Option<?>> SWITCHES =
      List.of(DeletionVectorOptions.ENABLED, MergeOptions.CHANGELOG_PRODUCER);

  private Modes() {}

  /** Between the producers none and input, nothing that is stored changes its meaning. */
  public static boolean differ(TableSchema before, TableSchema after) {
    return DeletionVectors.areEnabled(before) != DeletionVectors.areEnabled(after)
        || moveChangelog(before, after);
  }

  public static boolean moveChangelog(TableSchema before, TableSchema after) {
    return !producerInCompaction(before).equals(producerInCompaction(after));
  }

  /** {@code schema}, in the mode that {@code other} has. */
  public static TableSchema inModeOf(TableSchema other, TableSchema schema) {
    Map<String, String> mode = new HashMap<>();
    for (Option<?> option : SWITCHES) {
      mode.put(
          option.key(),
          other.options().text(option.key()).orElse(requireNonNull(option.defaultText())));
    }
    return schema.withOptions(schema.options().with(mode));
  }

  /** Lets commits through again, unless another schema has followed the fence already. */
  public static void lift(TableStore table, TableSchema fence) {
    table.commitLog().publish(unfenced(fence).after(fence.id()));
  }

  /** Without the option that makes commits fail during a switch. */
  static TableSchema unfenced(TableSchema schema) {
    return schema.withOptions(schema.options().without(MergeOptions.SWITCHING));
  }

  private static Optional<MergeOptions.ChangelogProducer> producerInCompaction(TableSchema schema) {
    return Optional.of(schema.options())
        .filter(ChangelogOptions::isByCompaction)
        .map(options -> options.get(MergeOptions.CHANGELOG_PRODUCER));
  }
}
