package io.millrace.core.format.parquet.write;

import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;

/**
 * One Parquet column: an atomic part of a table's column.
 *
 * @param column the position of the table's column in a batch
 * @param path the vectors from that column's down to the atomic one
 */
record Leaf(int column, List<Step> path, PhysicalType type, ColumnDescriptor descriptor) {
  /**
   * One vector on the way to a leaf.
   *
   * @param name its dotted name, for messages
   * @param member its position in the struct above it, if there is one
   */
  record Step(String name, Role role, int member) {}

  enum Role {
    OPTIONAL,
    REQUIRED,
    MAP_KEY
  }

  boolean isTopLevel() {
    return path.size() == 1;
  }

  /**
   * Whether a page must end wherever one of a filterable column does. Under a filter, Paimon starts
   * to read at such a row. If that is inside a page, release 1.0.0 then gives wrong nested values,
   * and 1.0.1 to 1.3.1 give wrong INT96 timestamps.
   */
  boolean alignsPages() {
    return !isTopLevel() || type.isInt96();
  }
}
