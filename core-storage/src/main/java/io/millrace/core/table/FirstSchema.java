package io.millrace.core.table;

import io.millrace.core.MillraceException;
import io.millrace.core.format.FileFormat;
import io.millrace.core.index.IndexRules;
import io.millrace.core.metadata.SystemFields;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.options.FileOptions;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.Options;
import io.millrace.core.options.OrcOptions;
import io.millrace.core.types.ArrayType;
import io.millrace.core.types.AtomicType;
import io.millrace.core.types.DataType;
import io.millrace.core.types.Field;
import io.millrace.core.types.MapType;
import io.millrace.core.types.RowType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Turns a definition into a table's first schema, or says what is wrong with it. */
final class FirstSchema {
  private static final Set<String> RESERVED_NAMES =
      Set.of(
          SystemFields.SEQUENCE_NUMBER.name(),
          SystemFields.VALUE_KIND.name(),
          "_LEVEL",
          "_ROW_ID",
          "rowkind");

  private final String table;
  private final TableDefinition definition;
  private int nextFieldId;

  FirstSchema(String table, TableDefinition definition) {
    this.table = table;
    this.definition = definition;
  }

  TableSchema build() {
    List<Field> fields = numbered(definition.fields(), "the table");
    fields.forEach(this::requireUnreserved);
    Map<String, String> options =
        IndexRules.check(
            "create table " + table,
            StoredOptions.spell(definition.options(), fields),
            fields,
            Options.EMPTY);
    Options given = new Options(options);
    List<String> primaryKeys = keyColumns(fields, given, LayoutOptions.PRIMARY_KEY);
    List<String> partitionKeys = partitionKeys(fields, given);
    List<String> bucketKeys = keyColumns(fields, given, LayoutOptions.BUCKET_KEY);
    options.remove(LayoutOptions.PRIMARY_KEY.key());
    options.remove(LayoutOptions.PARTITION.key());
    options.compute(
        LayoutOptions.BUCKET_KEY.key(),
        (key, typed) -> bucketKeys.isEmpty() ? null : String.join(",", bucketKeys));
    settleFileOptions(options, !primaryKeys.isEmpty());
    TableSchema schema =
        new TableSchema(
            0,
            fields.stream()
                .map(f -> primaryKeys.contains(f.name()) ? f.withType(f.type().notNull()) : f)
                .toList(),
            nextFieldId - 1,
            partitionKeys,
            primaryKeys,
            new Options(options),
            definition.comment(),
            System.currentTimeMillis());
    require(
        !schema.hasPrimaryKey() || !schema.keyFields().isEmpty(),
        "the primary key has only partition columns. Add another column to 'primary-key'");
    Refusals.requireCreatable(table, schema);
    checkBuckets(schema, bucketKeys);
    return schema;
  }

  private void settleFileOptions(Map<String, String> options, boolean hasPrimaryKey) {
    Options given = new Options(options);
    Map<Integer, String> formats = given.get(FileOptions.FORMAT_PER_LEVEL);
    require(
        hasPrimaryKey
            || (formats.isEmpty() && given.get(FileOptions.COMPRESSION_PER_LEVEL).isEmpty()),
        "only a table with a primary key has levels. Use 'file.format' and 'file.compression'");
    String orc = FileFormat.ORC.extension();
    if (given.get(FileOptions.FORMAT).equals(orc) || formats.containsValue(orc)) {
      // With Paimon's default, the timestamps read would depend on the reader's time zone.
      options.putIfAbsent(OrcOptions.LEGACY_INSTANTS.key(), "false");
    }
  }

  private List<Field> numbered(List<Field> fields, String owner) {
    require(!fields.isEmpty(), "%s has no columns. Give it at least one".formatted(owner));
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    List<Field> numbered = new ArrayList<>();
    for (Field field : fields) {
      String name = field.name();
      require(!name.isBlank(), "a column of %s has no name. Give it one".formatted(owner));
      require(names.add(name), "%s has two columns named '%s'. Rename one".formatted(owner, name));
      int id = nextFieldId++;
      DataType type = numbered(field.type(), name);
      numbered.add(new Field(id, name, type, field.comment(), field.defaultValue()));
    }
    return numbered;
  }

  private DataType numbered(DataType type, String column) {
    if (type instanceof RowType row) {
      return new RowType(numbered(row.fields(), "struct '" + column + "'"), row.nullable());
    } else if (type instanceof ArrayType array) {
      return new ArrayType(numbered(array.element(), column), array.nullable());
    } else if (type instanceof MapType map) {
      return new MapType(
          map.kind(), numbered(map.key(), column), numbered(map.value(), column), map.nullable());
    }
    require(
        !(type instanceof AtomicType atomic) || atomic.isWithinLimits(),
        "the format has no type %s, which column '%s' uses. Change its length, precision or scale"
            .formatted(type, column));
    return type;
  }

  private void requireUnreserved(Field field) {
    require(
        !RESERVED_NAMES.contains(field.name()) && !field.name().startsWith(SystemFields.KEY_PREFIX),
        "the column name '%s' is reserved. Rename the column".formatted(field.name()));
  }

  private List<String> partitionKeys(List<Field> fields, Options options) {
    List<String> declared = keyColumns(fields, definition.partitionKeys(), "the partitioning");
    List<String> optional = keyColumns(fields, options, LayoutOptions.PARTITION);
    require(
        declared.isEmpty() || optional.isEmpty() || declared.equals(optional),
        "it is partitioned by %s, but 'partition' names %s. Remove the option"
            .formatted(declared, optional));
    return declared.isEmpty() ? optional : declared;
  }

  private List<String> keyColumns(List<Field> fields, Options options, Option<List<String>> key) {
    return keyColumns(fields, options.find(key).orElse(List.of()), "'" + key.key() + "'");
  }

  /** The names as they were declared. */
  private List<String> keyColumns(List<Field> fields, List<String> names, String role) {
    List<String> declared = new ArrayList<>();
    for (String name : names) {
      Field field = Field.named(fields, name).orElseThrow(() -> unknownColumn(name, role));
      require(
          field.type() instanceof AtomicType,
          "%s names '%s', which is of type %s. Use columns of atomic types"
              .formatted(role, name, field.type()));
      require(
          !declared.contains(field.name()),
          "%s names '%s' twice. Name it once".formatted(role, name));
      declared.add(field.name());
    }
    return declared;
  }

  private void checkBuckets(TableSchema schema, List<String> bucketKeys) {
    int buckets = schema.options().get(LayoutOptions.BUCKET);
    require(buckets != 0, "'bucket' is 0. Set it to a positive number");
    require(
        buckets > 0 || bucketKeys.isEmpty(),
        "'bucket-key' needs a number of buckets. Set 'bucket' too");
    require(
        buckets < 0 || !schema.bucketKeyFields().isEmpty(),
        "'bucket' needs columns to hash. Set 'bucket-key' or 'primary-key' too");
    for (String name : bucketKeys) {
      require(
          !schema.partitionKeys().contains(name),
          "'bucket-key' names the partition column '%s'. Leave it out".formatted(name));
      require(
          !schema.hasPrimaryKey() || schema.primaryKeys().contains(name),
          "'bucket-key' names '%s', which is not in the primary key. Use key columns only"
              .formatted(name));
    }
  }

  private MillraceException unknownColumn(String name, String role) {
    String columns =
        definition.fields().stream().map(Field::name).collect(Collectors.joining(", "));
    return invalid(
        "%s names '%s', which is no column. Use one of: %s".formatted(role, name, columns));
  }

  private void require(boolean holds, String problemAndWayOut) {
    if (!holds) {
      throw invalid(problemAndWayOut);
    }
  }

  private MillraceException invalid(String problemAndWayOut) {
    return new MillraceException("Cannot create table %s: %s.".formatted(table, problemAndWayOut));
  }
}
