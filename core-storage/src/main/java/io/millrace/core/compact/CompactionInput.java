package io.millrace.core.compact;

import io.millrace.core.deletion.DeletionVectors;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.write.FileTarget;
import java.io.Serializable;
import java.util.Map;

/**
 * What the tasks of a compaction need to know of the snapshot that it reads.
 *
 * @param fileSchemas those of the live files of the buckets that are compacted
 */
record CompactionInput(
    FileTarget target, Map<Long, TableSchema> fileSchemas, DeletionVectors vectors)
    implements Serializable {}
