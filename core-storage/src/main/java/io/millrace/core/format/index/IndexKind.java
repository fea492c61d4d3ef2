package io.millrace.core.format.index;

import io.millrace.core.options.FileIndexOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.Options;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Layout;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.table.TableSchema;
import java.util.List;

/** The kinds of index, in the order in which they are asked: those that name rows come first. */
enum IndexKind {
  BITMAP("bitmap"),
  RANGE_BITMAP("range-bitmap"),
  BLOOM_FILTER("bloom-filter");

  private final String id;

  IndexKind(String id) {
    this.id = id;
  }

  /** The name in options and containers. */
  String id() {
    return id;
  }

  Option<List<String>> columnsOption() {
    return switch (this) {
      case BITMAP -> FileIndexOptions.BITMAP_COLUMNS;
      case RANGE_BITMAP -> FileIndexOptions.RANGE_BITMAP_COLUMNS;
      case BLOOM_FILTER -> FileIndexOptions.BLOOM_FILTER_COLUMNS;
    };
  }

  List<Option<?>> settings(String column) {
    List<Option<?>> settings =
        switch (this) {
          case BITMAP ->
              List.of(FileIndexOptions.BITMAP_VERSION, FileIndexOptions.BITMAP_BLOCK_SIZE);
          case RANGE_BITMAP -> List.of(FileIndexOptions.RANGE_BITMAP_CHUNK_SIZE);
          case BLOOM_FILTER ->
              List.of(FileIndexOptions.BLOOM_FILTER_ITEMS, FileIndexOptions.BLOOM_FILTER_FPP);
        };
    return settings.stream().<Option<?>>map(setting -> setting.forColumn(column)).toList();
  }

  boolean suits(DataType type) {
    if (!(type instanceof AtomicType)) {
      return false;
    }
    TypeKind kind = type.kind();
    return switch (this) {
      case BITMAP -> kind != TypeKind.DECIMAL && !kind.isBinary();
      case RANGE_BITMAP -> type.layout() == Layout.LONG || kind.isString();
      case BLOOM_FILTER -> kind != TypeKind.DECIMAL && kind != TypeKind.BOOLEAN;
    };
  }

  /** The columns that the schema asks this index for, and that can have it. */
  List<Field> columns(TableSchema schema) {
    return schema.options().get(columnsOption()).stream()
        .flatMap(name -> Field.named(schema.fields(), name).stream())
        .filter(column -> suits(column.type()))
        .distinct()
        .toList();
  }

  /** False if the index is of no use for these keys, whatever it holds. */
  boolean mayAnswer(Domain keys) {
    return this != BLOOM_FILTER || BloomFilter.probes(keys).isPresent();
  }

  IndexBuilder builder(Field column, Options options) {
    return switch (this) {
      case BITMAP -> new BitmapBuilder(column, options);
      case RANGE_BITMAP -> new RangeBitmapBuilder(column, options);
      case BLOOM_FILTER -> new BloomFilter.Builder(column, options);
    };
  }

  ColumnIndex read(IndexInput payload, KeyType keyType, int rowCount) {
    return switch (this) {
      case BITMAP -> new BitmapIndex(payload, keyType, rowCount);
      case RANGE_BITMAP -> new RangeBitmapIndex(payload, keyType, rowCount);
      case BLOOM_FILTER -> new BloomFilter(payload, keyType);
    };
  }
}
