package io.millrace.core.tier;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.SnapshotStore;
import io.millrace.core.store.TableStore;
import io.millrace.core.tier.remote.RemoteLink;
import io.millrace.core.value.Location;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * How far a branch is uploaded, as the hot tier alone tells.
 *
 * @param remote the table's remote directory, once a pass has chosen it
 * @param lagSnapshots how many commits are not uploaded
 * @param lag the age of the oldest of them
 * @param lastError why the last pass failed, if it did
 * @param recoveryPoints their snapshot ids, oldest first
 */
public record TierStatus(
    Optional<Location> remote,
    OptionalLong uploadedSnapshot,
    long lagSnapshots,
    Duration lag,
    Optional<String> lastError,
    List<Long> recoveryPoints) {
  static TierStatus of(TableStore branch, long nowMillis) {
    SnapshotStore snapshots = branch.snapshots();
    Optional<UploadMark> mark = UploadMark.findStanding(branch);
    Optional<Snapshot> waiting =
        mark.isPresent() ? snapshots.find(mark.get().snapshot() + 1) : snapshots.earliest();
    TierProgress progress = TierProgress.of(branch.storage(), branch.location());
    return new TierStatus(
        RemoteLink.find(branch.storage(), branch.location()).map(RemoteLink::directory),
        mark.stream().mapToLong(UploadMark::snapshot).findFirst(),
        waiting
            .map(
                first ->
                    Math.max(0, branch.commitLog().latest().orElse(first).id() - first.id() + 1))
            .orElse(0L),
        Duration.ofMillis(
            waiting.map(first -> Math.max(0, nowMillis - first.commit().timeMillis())).orElse(0L)),
        Optional.ofNullable(progress.error()),
        branch.isMain() ? progress.recoveryIds() : List.of());
  }
}
