package io.millrace.core.table;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TableSchema;
import org.jspecify.annotations.Nullable;

/**
 * A table at one snapshot.
 *
 * @param schema that version's columns, with today's options and the query's overrides
 * @param snapshot null if nothing has been committed
 */
public record TableVersion(Table table, TableSchema schema, @Nullable Snapshot snapshot) {}
