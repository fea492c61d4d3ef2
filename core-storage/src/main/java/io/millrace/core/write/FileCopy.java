package io.millrace.core.write;

import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.vector.BatchReader;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Writes what is left of one data file, in that file's place. */
public final class FileCopy {
  private FileCopy() {}

  /**
   * Gives the files that follow {@code original}.
   *
   * @param records have the target's {@link TableSchema#recordFields}
   * @param removedRows the positions in the original that {@code records} leaves out
   */
  public static List<ManifestEntry> write(
      TableStore target, ManifestEntry original, BatchReader records, RoaringBitmap removedRows) {
    try (RollingWriter writer =
        new RollingWriter(target, original.file().level(), DataFile.Source.COMPACT)) {
      writer.writeAll(original.bucket(), records);
      return writer.finish(
          target
              .hooks()
              .ask(WriteHook.class, hook -> hook.succession(target, original, removedRows))
              .orElse(
                  files ->
                      target.schema().hasPrimaryKey()
                          ? files
                          : ManifestEntry.numberedFrom(
                              original.file().keys().minSequence(), files)));
    }
  }
}
