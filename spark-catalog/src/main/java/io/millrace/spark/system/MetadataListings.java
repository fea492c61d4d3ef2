package io.millrace.spark.system;

import io.millrace.core.api.Table;
import io.millrace.core.metadata.JsonText;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.Tag;
import io.millrace.core.options.Options;
import io.millrace.core.store.BranchStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.version.TableVersion;
import io.millrace.spark.internal.SparkInternals;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The system tables that each list one kind of metadata file. */
final class MetadataListings {
  static final Listing<TableSchema> SCHEMAS =
      Listing.<TableSchema>ofPresent(table -> table.store().schemas().all())
          .column("schema_id BIGINT NOT NULL", TableSchema::id)
          .column("fields STRING NOT NULL", s -> JsonText.ofFields(s.fields()))
          .column("partition_keys STRING NOT NULL", s -> JsonText.ofNames(s.partitionKeys()))
          .column("primary_keys STRING NOT NULL", s -> JsonText.ofNames(s.primaryKeys()))
          .column("options STRING NOT NULL", s -> JsonText.ofOptions(redactedOptions(s)))
          .column("comment STRING", TableSchema::comment)
          .column("update_time TIMESTAMP_NTZ NOT NULL", s -> Times.local(s.timeMillis()));

  static final Listing<Map.Entry<String, String>> OPTIONS =
      Listing.<Map.Entry<String, String>>ofPresent(
              table -> List.copyOf(redactedOptions(table.currentSchema()).entrySet()))
          .column("key STRING NOT NULL", Map.Entry::getKey)
          .column("value STRING NOT NULL", Map.Entry::getValue);

  static final Listing<Manifest> MANIFESTS =
      Listing.of(MetadataListings::manifests)
          .column("file_name STRING NOT NULL", m -> m.file().name())
          .column("file_size BIGINT NOT NULL", m -> m.file().length())
          .column("num_added_files BIGINT NOT NULL", m -> m.file().addedCount())
          .column("num_deleted_files BIGINT NOT NULL", m -> m.file().deletedCount())
          .column("schema_id BIGINT NOT NULL", m -> m.file().schemaId())
          .column(
              "min_partition_stats STRING",
              m -> m.file().partitionStats().min().toText(m.partitionFields()))
          .column(
              "max_partition_stats STRING",
              m -> m.file().partitionStats().max().toText(m.partitionFields()))
          .column("min_row_id BIGINT", m -> m.file().bounds().minRowId())
          .column("max_row_id BIGINT", m -> m.file().bounds().maxRowId());

  static final Listing<Tag> TAGS =
      Listing.<Tag>ofPresent(table -> table.store().tags().visible())
          .column("tag_name STRING NOT NULL", Tag::name)
          .column("snapshot_id BIGINT NOT NULL", t -> t.snapshot().id())
          .column("schema_id BIGINT NOT NULL", t -> t.snapshot().schemaId())
          .column(
              "commit_time TIMESTAMP_NTZ NOT NULL",
              t -> Times.local(t.snapshot().commit().timeMillis()))
          .column("record_count BIGINT", t -> t.snapshot().counts().total())
          .column(
              "create_time TIMESTAMP_NTZ",
              t -> t.createTime() == null ? null : t.createTime().truncatedTo(ChronoUnit.MILLIS))
          .column("time_retained STRING", t -> Objects.toString(t.retention(), null));

  static final Listing<BranchStore.Branch> BRANCHES =
      Listing.<BranchStore.Branch>ofPresent(table -> table.store().branches().all())
          .column("branch_name STRING NOT NULL", BranchStore.Branch::name)
          .column("create_time TIMESTAMP_NTZ NOT NULL", b -> Times.local(b.createdMillis()));

  static final Listing<Map.Entry<String, Long>> CONSUMERS =
      Listing.<Map.Entry<String, Long>>ofPresent(
              table -> List.copyOf(table.store().consumers().nextSnapshots().entrySet()))
          .column("consumer_id STRING NOT NULL", Map.Entry::getKey)
          .column("next_snapshot_id BIGINT NOT NULL", Map.Entry::getValue);

  private MetadataListings() {}

  private static Map<String, String> redactedOptions(TableSchema schema) {
    return SparkInternals.redact(schema.options().asMap());
  }

  private static List<Manifest> manifests(Table table, Options readOptions) {
    TableVersion version = Listing.state(table, readOptions);
    List<Field> partitionFields = version.schema().partitionFields();
    return version.manifests().stream().map(file -> new Manifest(file, partitionFields)).toList();
  }

  /** A manifest, with the columns that its statistics are of. */
  record Manifest(ManifestFile file, List<Field> partitionFields) {}
}
