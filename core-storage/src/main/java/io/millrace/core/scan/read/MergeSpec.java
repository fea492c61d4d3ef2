package io.millrace.core.scan.read;

import io.millrace.core.metadata.DataFile;
import io.millrace.core.scan.fold.FoldRules;
import io.millrace.core.scan.merge.Chunk;
import io.millrace.core.scan.merge.MergeRules;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.SystemFields;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a merge reads and returns.
 *
 * @param folding null where the engine chooses one record of each key
 * @param withRetractions whether a key that ends as a retraction is returned
 * @param lookupSchemas the schemas under which compaction stored complete rows above level 0
 */
record MergeSpec(
    MergeRules rules,
    @Nullable FoldRules folding,
    List<Field> output,
    boolean withRetractions,
    int batchSize,
    Set<Long> lookupSchemas) {

  /** How a file ranks in the merge. One from before lookup was switched on holds partial rows. */
  Chunk.FileAge ageOf(DataFile file) {
    boolean complete = file.level() > 0 && lookupSchemas.contains(file.schemaId());
    return new Chunk.FileAge(file.keys().maxSequence(), file.level(), complete, file.name());
  }

  /** The output columns, followed by any others that folding them takes. */
  List<Field> inputs() {
    return folding == null ? output : folding.inputsFor(output);
  }

  /** A merge whose result can take part in this one. */
  MergeSpec intermediate() {
    Map<Integer, Field> needed = new LinkedHashMap<>();
    Stream.of(
            inputs(),
            rules.keyFields(),
            rules.sequenceFields(),
            List.of(SystemFields.SEQUENCE_NUMBER, SystemFields.VALUE_KIND))
        .flatMap(List::stream)
        .forEach(field -> needed.putIfAbsent(field.id(), field));
    List<Field> columns = List.copyOf(needed.values());
    return new MergeSpec(
        rules,
        folding,
        folding == null ? columns : folding.inputsFor(columns),
        true,
        batchSize,
        lookupSchemas);
  }
}
