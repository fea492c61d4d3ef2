package io.millrace.core.scan.read;

import io.millrace.core.scan.fold.FoldRules;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Lets a filter choose candidates in each file alone, and narrows a merge to the keys around them.
 * Rows that the filter rejects stay in the merge there, since they can still defeat a candidate.
 *
 * <p>A key at the edge of a narrowed range may be merged from only some of its records. Whatever
 * comes of that fails the filter, or a record of the key would have been a candidate.
 */
final class MergeFilter {
  private final List<Field> keyFields;
  private final KeyRanges keyRanges;
  private final Predicate filter;
  private final Consumer<TableFile> afterUse;
  private final boolean overlapsRequests;

  MergeFilter(
      List<Field> keyFields,
      Predicate filter,
      Consumer<TableFile> afterUse,
      boolean overlapsRequests) {
    this.overlapsRequests = overlapsRequests;
    this.keyFields = keyFields;
    this.keyRanges = new KeyRanges(keyFields);
    this.filter = filter;
    this.afterUse = afterUse;
  }

  List<MergeInput> narrow(List<MergeInput> inputs, @Nullable FoldRules folding) {
    return folding == null ? narrowChoice(inputs) : narrowFold(inputs, folding);
  }

  /** The result for a key is one of its records, so only candidates are ever returned. */
  private List<MergeInput> narrowChoice(List<MergeInput> inputs) {
    List<RoaringBitmap> candidates = new ArrayList<>();
    Predicate around = keysAround(inputs, filter, candidates::add);
    Predicate keys = Predicate.and(List.of(around, filter.restrictTo(keyFields)));
    List<MergeInput> narrowed = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      TableFile file = inputs.get(i).file();
      narrowed.add(
          new MergeInput(file, file.candidates(keys, inputs.get(i).rows()), candidates.get(i)));
      afterUse.accept(file);
    }
    return narrowed;
  }

  /** A folded row can match though none of its records does, so records only point to keys. */
  private List<MergeInput> narrowFold(List<MergeInput> inputs, FoldRules folding) {
    List<Predicate> conditions = new ArrayList<>(List.of(filter.restrictTo(keyFields)));
    for (Predicate witness : folding.witnesses(filter)) {
      if (!witness.restrictTo(keyFields).equals(witness)) {
        conditions.add(keysAround(inputs, witness, candidates -> {}));
      }
    }
    Predicate keys = Predicate.and(conditions);
    if (overlapsRequests) {
      inputs.forEach(input -> RowFilter.expect(input.file(), keys, keyFields, input.rows()));
    }
    List<MergeInput> narrowed = new ArrayList<>();
    for (MergeInput input : inputs) {
      // Tested row by row, because a fold decodes every column of the rows that it is given.
      narrowed.add(
          MergeInput.unfiltered(
              input.file(), RowFilter.nominate(input.file(), keys, input.rows())));
      afterUse.accept(input.file());
    }
    return narrowed;
  }

  private Predicate keysAround(
      List<MergeInput> inputs, Predicate nominator, Consumer<RoaringBitmap> candidatesOfFile) {
    if (overlapsRequests) {
      inputs.forEach(
          input -> RowFilter.expect(input.file(), nominator, keyFields, input.candidates()));
    }
    List<Predicate> ranges = new ArrayList<>();
    for (MergeInput input : inputs) {
      RoaringBitmap candidates = RowFilter.nominate(input.file(), nominator, input.candidates());
      candidatesOfFile.accept(candidates);
      ranges.add(keyRanges.around(input.file(), candidates));
      afterUse.accept(input.file());
    }
    return Predicate.or(ranges);
  }
}
