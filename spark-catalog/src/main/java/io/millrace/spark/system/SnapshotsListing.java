package io.millrace.spark.system;

import io.millrace.core.metadata.Snapshot;
import org.jspecify.annotations.Nullable;

/** {@code $snapshots}: every snapshot that the table retains. */
final class SnapshotsListing {
  static final Listing<Snapshot> INSTANCE =
      Listing.<Snapshot>ofPresent(table -> table.store().snapshots().all())
          .column("snapshot_id BIGINT NOT NULL", Snapshot::id)
          .column("schema_id BIGINT NOT NULL", Snapshot::schemaId)
          .column("commit_user STRING NOT NULL", s -> s.commit().user())
          .column("commit_identifier BIGINT NOT NULL", s -> s.commit().identifier())
          .column("commit_kind STRING NOT NULL", s -> s.commit().kind().name())
          .column("commit_time TIMESTAMP_NTZ NOT NULL", s -> Times.local(s.commit().timeMillis()))
          .column("base_manifest_list STRING NOT NULL", s -> s.manifests().base().name())
          .column("delta_manifest_list STRING NOT NULL", s -> s.manifests().delta().name())
          .column("changelog_manifest_list STRING", SnapshotsListing::changelogList)
          .column("total_record_count BIGINT", s -> s.counts().total())
          .column("delta_record_count BIGINT", s -> s.counts().delta())
          .column("changelog_record_count BIGINT", s -> s.counts().changelog())
          .column("watermark BIGINT", s -> s.inherited().watermark())
          .column("next_row_id BIGINT", s -> s.inherited().nextRowId())
          .column("operation STRING", s -> s.commit().operation())
          .column("writer_version STRING", s -> s.commit().writerVersion());

  private SnapshotsListing() {}

  private static @Nullable String changelogList(Snapshot snapshot) {
    Snapshot.ListFile list = snapshot.manifests().changelog();
    return list == null ? null : list.name();
  }
}
