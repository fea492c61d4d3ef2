package io.millrace.core.schema;

import io.millrace.core.options.Options;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.store.Hooks;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.core.value.table.TableSchema;
import java.util.List;
import java.util.Map;

/** Turns a definition into a table's first schema, or says what is wrong with it. */
public final class FirstSchema {
  private FirstSchema() {}

  public static TableSchema of(String table, TableDefinition definition, Hooks hooks) {
    SchemaRules rules = new SchemaRules("create table " + table, -1);
    List<Field> fields = rules.numbered(definition.fields(), "the table");
    Map<String, String> options = StoredOptions.spell(rules.admitted(definition.options()), fields);
    options.remove(WriteOptions.FIRST_SCHEMA_ID.key());
    OrcInstants.settle(options);
    hooks.of(SchemaHook.class).forEach(hook -> hook.settle(null, options, rules));
    TableSchema schema =
        rules.assemble(
            0, fields, definition.partitionKeys(), options, Options.EMPTY, definition.comment());
    hooks.of(SchemaHook.class).forEach(hook -> hook.check(schema, rules));
    Refusals.requireCreatable(rules, schema);
    return schema;
  }
}
