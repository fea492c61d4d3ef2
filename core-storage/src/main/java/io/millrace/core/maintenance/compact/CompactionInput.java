package io.millrace.core.maintenance.compact;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.options.FileOptions;
import io.millrace.core.options.Options;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.write.FileSizes;
import io.millrace.core.write.Rewrite;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the tasks of a compaction need to know of the snapshot that it reads.
 *
 * @param fileSchemas those of the live files of the buckets that are compacted
 * @param unportable the names of files that must be written anew for Paimon's sake
 */
public record CompactionInput(
    TableStore target,
    Map<Long, TableSchema> fileSchemas,
    DeletionVectors vectors,
    Set<String> unportable)
    implements Serializable {
  private static final int TINY_FILE_DIVISOR = 64;

  CompactionInput(TableStore target, Map<Long, TableSchema> fileSchemas, DeletionVectors vectors) {
    this(target, fileSchemas, vectors, Set.of());
  }

  CompactionInput withUnportable(Set<String> names) {
    return new CompactionInput(target, fileSchemas, vectors, names);
  }

  /** The files with their vectors, to be read together. */
  Section section(Bucket bucket, List<DataFile> files) {
    return Rewrite.section(target, bucket, files, vectors);
  }

  public CompactionInput with(TableStore other) {
    return new CompactionInput(other, fileSchemas, vectors, unportable);
  }

  public Options options() {
    return target.schema().options();
  }

  /** Whether a write ended the file for its rows, so that the upkeep of writes leaves it alone. */
  public boolean hasTargetRows(DataFile file) {
    return file.rowCount() >= FileOptions.targetRows(options());
  }

  /** Whether a file of this length is worth joining with others. */
  public boolean isSmall(long length) {
    return length < FileSizes.ofData(target) * options().get(CompactionOptions.SMALL_FILE_RATIO);
  }

  /** Whether even a file that has just been written is worth writing again at this length. */
  boolean isTiny(long length) {
    return length < FileSizes.ofData(target) / TINY_FILE_DIVISOR;
  }

  boolean isPortable(DataFile file) {
    return !unportable.contains(file.name());
  }

  /** Whether a section is a single file that is good as it is: portable, and with no masked row. */
  boolean isOneSoundFile(List<DataFile> section) {
    return section.size() == 1
        && isPortable(section.get(0))
        && vectors.find(section.get(0)).isEmpty();
  }
}
