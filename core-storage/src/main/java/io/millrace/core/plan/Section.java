package io.millrace.core.plan;

import io.millrace.core.metadata.Bucket;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Files of one bucket that must be read together because their key ranges overlap, or one file that
 * overlaps no other. A large section is shared among splits by cuts.
 *
 * @param from the first key to read; null to begin at the start
 * @param to the first key not to read; null to go to the end
 */
public record Section(Bucket bucket, List<PlannedFile> files, @Nullable Cut from, @Nullable Cut to)
    implements Serializable {

  public Section {
    files = List.copyOf(files);
  }

  public static Section whole(Bucket bucket, List<PlannedFile> files) {
    return new Section(bucket, files, null, null);
  }

  /**
   * The key at one row of a file or, in a section of one file, that row itself. The task looks the
   * key up, so that planning opens no data file.
   */
  public record Cut(PlannedFile file, int row) implements Serializable {}
}
