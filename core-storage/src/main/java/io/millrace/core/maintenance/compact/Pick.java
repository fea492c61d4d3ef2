package io.millrace.core.maintenance.compact;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import java.util.List;
import java.util.stream.Stream;

/**
 * The newest runs of one bucket of a key table, which a compaction makes into one.
 *
 * @param files those of the picked runs
 * @param outputLevel above 0, and below every level of {@code older}
 * @param older the files of the runs that are left out
 */
record Pick(Bucket bucket, List<DataFile> files, int outputLevel, List<DataFile> older) {
  List<DataFile> allFiles() {
    return Stream.concat(files.stream(), older.stream()).toList();
  }
}
