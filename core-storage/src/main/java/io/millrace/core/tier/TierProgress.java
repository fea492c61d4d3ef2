package io.millrace.core.tier;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.millrace.core.io.Storage;
import io.millrace.core.store.SideState;
import io.millrace.core.value.Location;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one pass of tiering tells the next, in the hot tier. Losing it only repeats or delays work.
 *
 * @param recoveryPoints oldest first
 * @param verifiedMillis when the newest of them was made
 * @param sweptMillis when the remote tier was last searched for orphans
 * @param absent the remote tags, consumers, schemas and branches that a whole hot tier has lacked
 * @param error why the last pass failed, if it did
 */
record TierProgress(
    List<Point> recoveryPoints,
    long verifiedMillis,
    long sweptMillis,
    Set<String> absent,
    @JsonSetter(nulls = Nulls.SET) @Nullable String error) {
  static final SideState<TierProgress> NOTE =
      new SideState<>("tier/progress", TierProgress.class, SideState.Keeping.DISPENSABLE);

  static TierProgress of(Storage storage, Location tableRoot) {
    return NOTE.in(storage, tableRoot)
        .find()
        .orElse(new TierProgress(List.of(), 0, 0, Set.of(), null));
  }

  List<Long> recoveryIds() {
    return recoveryPoints.stream().map(Point::snapshot).toList();
  }

  TierProgress withRecoveryPoints(List<Long> ids, long millis) {
    return new TierProgress(
        ids.stream().map(Point::new).toList(), millis, sweptMillis, absent, error);
  }

  TierProgress cleaned(Set<String> stillAbsent, long lastSweepMillis) {
    return new TierProgress(recoveryPoints, verifiedMillis, lastSweepMillis, stillAbsent, error);
  }

  TierProgress withError(@Nullable String message) {
    return new TierProgress(recoveryPoints, verifiedMillis, sweptMillis, absent, message);
  }

  record Point(long snapshot) {}
}
