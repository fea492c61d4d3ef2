package io.millrace.core.scan.plan;

import io.millrace.core.value.table.TableSchema;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;

/** Reads each schema once, however many files name it. Thread-safe. */
public final class SchemaCache implements LongFunction<TableSchema> {
  private final LongFunction<TableSchema> stored;
  private final Map<Long, TableSchema> loaded = new ConcurrentHashMap<>();

  public SchemaCache(LongFunction<TableSchema> stored) {
    this.stored = stored;
  }

  @Override
  public TableSchema apply(long id) {
    return loaded.computeIfAbsent(id, stored::apply);
  }
}
