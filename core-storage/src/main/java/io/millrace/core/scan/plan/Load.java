package io.millrace.core.scan.plan;

import io.millrace.core.metadata.DataFile;
import java.util.List;

/** An amount of stored data, as a stream's limits count it. */
public record Load(long files, long bytes, long rows) {
  public static final Load NONE = new Load(0, 0, 0);

  public static Load of(List<DataFile> files) {
    return new Load(
        files.size(),
        files.stream().mapToLong(DataFile::length).sum(),
        files.stream().mapToLong(DataFile::rowCount).sum());
  }

  public Load plus(Load other) {
    return new Load(files + other.files, bytes + other.bytes, rows + other.rows);
  }

  public boolean isWithin(Load limit) {
    return files <= limit.files && bytes <= limit.bytes && rows <= limit.rows;
  }
}
