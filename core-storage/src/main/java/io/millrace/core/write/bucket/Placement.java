package io.millrace.core.write.bucket;

import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.write.NewFiles;
import java.util.List;

/**
 * New files in their dynamic buckets.
 *
 * @param indexes the new hash index of each bucket that gains a key, or whose index was not sorted
 */
public record Placement(NewFiles files, List<IndexEntry> indexes) {}
