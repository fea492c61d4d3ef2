package io.millrace.core.migrate;

import io.millrace.core.MillraceException;
import io.millrace.core.format.index.FileIndexWriter;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.Storage;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.FileStats;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.RowStats;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.write.RollingWriter;
import java.io.Serializable;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;

/**
 * Gives the table files of its own for each source file: a copy of its bytes or a hard link, or its
 * rows written anew if Paimon would misread it. The table never learns where the source is, so
 * nothing that it later deletes can be the source's.
 */
record FileImport(TableStore target, SourceShape shape, boolean links)
    implements Jobs.Step<FileImport.Item, ManifestEntry> {

  @Override
  public List<ManifestEntry> apply(List<Item> share) {
    return share.stream()
        .flatMap(item -> take(item.file(), new Bucket(item.partition(), 0, -1)).stream())
        .toList();
  }

  private List<ManifestEntry> take(SourceFile source, Bucket bucket) {
    SourceFormat found = SourceFormat.of(target.storage(), source);
    if (!shape.with(source.location(), found).equals(shape)) {
      throw changed(source);
    }
    return shape.suits(found) ? keep(source, found, bucket) : rewrite(source, found, bucket);
  }

  private List<ManifestEntry> rewrite(SourceFile source, SourceFormat found, Bucket bucket) {
    try (SourceRows rows = open(source, found, bucket);
        RollingWriter files = new RollingWriter(target, 0, DataFile.Source.APPEND)) {
      files.writeAll(bucket, rows);
      return files.finish();
    }
  }

  private List<ManifestEntry> keep(SourceFile source, SourceFormat found, Bucket bucket) {
    Storage storage = target.storage();
    String name =
        target.schema().options().get(WriteOptions.DATA_FILE_PREFIX)
            + UUID.randomUUID()
            + "-0."
            + shape.format().extension();
    SourceFile own =
        new SourceFile(
            target.paths().bucketDirectory(bucket).child(name), source.length(), List.of());
    if (links) {
      storage.link(source.location(), own.location());
    } else {
      try (InputFile input = storage.open(source.location(), source.length())) {
        storage.copy(input, own.location());
      }
    }
    try {
      return describe(own, found, bucket);
    } catch (MillraceException e) {
      // The user knows the file by its source's name, and the table's is about to be deleted.
      throw new MillraceException(
          String.valueOf(e.getMessage()).replace(own.location().text(), source.location().text()),
          e);
    }
  }

  /** Reads the table's file, since the source may have changed. One without rows is deleted. */
  private List<ManifestEntry> describe(SourceFile own, SourceFormat found, Bucket bucket) {
    TableSchema schema = target.schema();
    if (!SourceFormat.of(target.storage(), own).equals(found)) {
      throw changed(own);
    }
    try (SourceRows rows = open(own, found, bucket)) {
      if (rows.rowCount() == 0) {
        target.storage().delete(own.location());
        return List.of();
      }
      FileIndexWriter indexes = new FileIndexWriter(target.storage(), own.location(), schema);
      List<ColumnStats> stats = FileSurvey.run(schema.fields(), rows, indexes);
      return List.of(
          ManifestEntry.add(
              bucket,
              new DataFile(
                  own.location().name(),
                  own.length(),
                  rows.rowCount(),
                  new DataFile.Keys(
                      BinaryRow.EMPTY, BinaryRow.EMPTY, RowStats.EMPTY, 0, rows.rowCount() - 1L),
                  FileStats.valueStats(schema, 0, stats),
                  schema.id(),
                  0,
                  LocalDateTime.now(ZoneId.systemDefault())
                      .toInstant(ZoneOffset.UTC)
                      .toEpochMilli(),
                  0L,
                  DataFile.Source.APPEND,
                  indexes.isFull() ? DataFile.Rare.NONE : indexes.finish())));
    }
  }

  private SourceRows open(SourceFile file, SourceFormat found, Bucket bucket) {
    return new SourceRows(
        target.schema(),
        bucket.partition(),
        new ValueCheck(file.location(), found.columns()),
        found
            .format()
            .open(
                target.storage().open(file.location(), file.length()), target.schema().options()));
  }

  private static MillraceException changed(SourceFile file) {
    return new MillraceException(
        "Cannot adopt %s: it has just changed. Stop its writers, and try again."
            .formatted(file.location()));
  }

  record Item(SourceFile file, BinaryRow partition) implements Serializable {}
}
