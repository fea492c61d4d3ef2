package io.millrace.core.metadata;

import java.io.IOException;
import java.util.List;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** Encodes records in the field order of {@link ManifestSchemas}. */
final class ManifestEncoder {
  private final Encoder out;

  ManifestEncoder(Encoder out) {
    this.out = out;
  }

  void manifest(ManifestFile manifest) throws IOException {
    ManifestFile.Bounds bounds = manifest.bounds();
    out.writeInt(ManifestSchemas.VERSION);
    out.writeString(manifest.name());
    out.writeLong(manifest.length());
    out.writeLong(manifest.addedCount());
    out.writeLong(manifest.deletedCount());
    stats(manifest.partitionStats());
    out.writeLong(manifest.schemaId());
    optional(bounds.minBucket(), out::writeInt);
    optional(bounds.maxBucket(), out::writeInt);
    optional(bounds.minLevel(), out::writeInt);
    optional(bounds.maxLevel(), out::writeInt);
    optional(bounds.minRowId(), out::writeLong);
    optional(bounds.maxRowId(), out::writeLong);
    optional(bounds.totalBuckets(), out::writeInt);
    optional(manifest.extraFiles(), this::strings);
  }

  void entry(ManifestEntry entry) throws IOException {
    out.writeInt(ManifestSchemas.VERSION);
    out.writeInt(entry.kind() == ManifestEntry.Kind.ADD ? 0 : 1);
    out.writeBytes(entry.bucket().partition().wrap());
    out.writeInt(entry.bucket().number());
    out.writeInt(entry.bucket().total());
    file(entry.file());
  }

  void index(IndexEntry entry) throws IOException {
    out.writeInt(ManifestSchemas.INDEX_VERSION);
    out.writeInt(0);
    out.writeBytes(entry.partition().wrap());
    out.writeInt(entry.bucket());
    out.writeString(entry.type());
    out.writeString(entry.fileName());
    out.writeLong(entry.length());
    out.writeLong(entry.count());
    optional(
        entry.type().equals(IndexEntry.VECTORS) ? entry.vectors() : null,
        ranges -> array(ranges, range -> optional(range, this::range)));
    optional(entry.externalPath(), path -> out.writeString(path));
  }

  private void range(IndexEntry.VectorRange range) throws IOException {
    out.writeString(range.dataFile());
    out.writeInt(range.offset());
    out.writeInt(range.length());
    optional(range.cardinality(), out::writeLong);
  }

  private void file(DataFile file) throws IOException {
    DataFile.Keys keys = file.keys();
    DataFile.Rare rare = file.rare();
    out.writeString(file.name());
    out.writeLong(file.length());
    out.writeLong(file.rowCount());
    out.writeBytes(keys.min().wrap());
    out.writeBytes(keys.max().wrap());
    stats(keys.stats());
    stats(file.valueStats().stats());
    out.writeLong(keys.minSequence());
    out.writeLong(keys.maxSequence());
    out.writeLong(file.schemaId());
    out.writeInt(file.level());
    strings(rare.extraFiles());
    optional(file.creationTime(), out::writeLong);
    optional(file.retractionCount(), out::writeLong);
    optional(rare.embeddedIndex(), index -> out.writeBytes(index.asBytes()));
    optional(file.source(), source -> out.writeInt(source == DataFile.Source.APPEND ? 0 : 1));
    optional(file.valueStats().columns(), this::strings);
    optional(rare.externalPath(), path -> out.writeString(path));
    optional(rare.firstRowId(), out::writeLong);
    optional(rare.writeColumns(), this::strings);
    optional(rare.writeColumnSequences(), sequences -> array(sequences, out::writeLong));
  }

  private void stats(RowStats stats) throws IOException {
    out.writeBytes(stats.min().wrap());
    out.writeBytes(stats.max().wrap());
    optional(stats.nullCounts(), counts -> array(counts, count -> optional(count, out::writeLong)));
  }

  private void strings(List<String> values) throws IOException {
    array(values, value -> out.writeString(value));
  }

  private <T extends @Nullable Object> void array(List<T> values, Writer<T> element)
      throws IOException {
    out.writeArrayStart();
    out.setItemCount(values.size());
    for (T value : values) {
      out.startItem();
      element.write(value);
    }
    out.writeArrayEnd();
  }

  private <T> void optional(@Nullable T value, Writer<T> present) throws IOException {
    out.writeIndex(value == null ? 0 : 1);
    if (value != null) {
      present.write(value);
    }
  }

  private interface Writer<T extends @Nullable Object> {
    void write(T value) throws IOException;
  }
}
