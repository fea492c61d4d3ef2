package io.millrace.core.value.table;

import java.util.UUID;

/**
 * Where a query keeps the positions of one of its sources.
 *
 * @param query the id that the query has in all its runs
 * @param isTemporary whether the checkpoint ends with the run
 */
public record StreamCheckpoint(UUID query, String location, boolean isTemporary) {}
