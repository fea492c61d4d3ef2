package io.millrace.core.read;

import io.millrace.core.types.Field;
import java.util.List;

/** What a merge reads: the key, the columns that it returns, and how many rows at a time. */
record MergeColumns(List<Field> keys, List<Field> output, int batchSize) {}
