package io.millrace.core.differential;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Layout;
import io.millrace.core.value.TypeKind;
import java.util.Locale;
import java.util.Map;

/** The file indexes that are drawn. */
enum IndexKind {
  BLOOM_FILTER,
  BITMAP,
  RANGE_BITMAP;

  boolean suits(DataType type, TableDrawing table) {
    if (!(type instanceof AtomicType atomic)) {
      return false;
    }
    TypeKind kind = type.kind();
    Writer writer = table.writer();
    return switch (this) {
      case BLOOM_FILTER -> kind != TypeKind.BOOLEAN && kind != TypeKind.DECIMAL;
      case BITMAP ->
          writer.since(Writer.PAIMON_1_0)
              && kind != TypeKind.DECIMAL
              && !kind.isBinary()
              && !(kind == TypeKind.BOOLEAN && table.has(Flaw.BITMAP_INDEX_OF_BOOLEANS));
      case RANGE_BITMAP ->
          writer.since(Writer.PAIMON_1_3) && (kind.isString() || atomic.layout() == Layout.LONG);
    };
  }

  Map<String, String> options(String column) {
    String prefix = "file-index." + name().toLowerCase(Locale.ROOT).replace('_', '-') + ".";
    return this == BLOOM_FILTER
        ? Map.of(prefix + "columns", column, prefix + column + ".items", "100")
        : Map.of(prefix + "columns", column);
  }
}
