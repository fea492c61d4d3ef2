package io.millrace.core.format.parquet;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.MillraceException;
import io.millrace.core.format.file.StoredFields;
import io.millrace.core.io.codec.UnknownFormatException;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Location;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/**
 * A group or a leaf column of a file's schema.
 *
 * @param definition the definition level from which this node is present
 * @param repetition the number of repeated nodes down to this one, itself included
 * @param column the position among all leaves of this leaf, or of a group's first leaf
 */
record SchemaNode(
    SchemaElement element, int definition, int repetition, int column, List<SchemaNode> children) {
  // Keeps every level within a byte.
  private static final int MAX_DEPTH = Byte.MAX_VALUE;

  /** Builds the tree from its elements, which are listed depth first. */
  static SchemaNode parse(List<SchemaElement> elements) {
    Iterator<SchemaElement> rest = elements.iterator();
    check(rest.hasNext(), "it has no schema");
    SchemaNode root = parse(rest.next(), rest, 0, 0, 0, 0);
    check(!rest.hasNext(), "its schema has elements outside the root");
    return root;
  }

  private static SchemaNode parse(
      SchemaElement element,
      Iterator<SchemaElement> rest,
      int definition,
      int repetition,
      int column,
      int depth) {
    if (depth > MAX_DEPTH) {
      throw new UnknownFormatException("Parquet schemas of more than " + MAX_DEPTH + " levels");
    }
    List<SchemaNode> children = new ArrayList<>();
    int nextColumn = column;
    for (int i = 0; i < element.getNum_children(); i++) {
      check(rest.hasNext(), "its schema ends early");
      SchemaElement next = rest.next();
      FieldRepetitionType kind = next.getRepetition_type();
      check(kind != null, "its schema has a field without a repetition");
      SchemaNode child =
          parse(
              next,
              rest,
              definition + (kind == FieldRepetitionType.REQUIRED ? 0 : 1),
              repetition + (kind == FieldRepetitionType.REPEATED ? 1 : 0),
              nextColumn,
              depth + 1);
      // A group without leaves stores nothing, so it counts as missing.
      if (!child.isLeaf() || next.isSetType()) {
        children.add(child);
        nextColumn = child.endColumn();
      }
    }
    return new SchemaNode(element, definition, repetition, column, children);
  }

  String name() {
    return element.getName();
  }

  boolean isLeaf() {
    return children.isEmpty();
  }

  boolean isRepeated() {
    return element.getRepetition_type() == FieldRepetitionType.REPEATED;
  }

  Type physicalType() {
    return element.getType();
  }

  /** The bytes that one plain value takes, for the types where that is a fixed number. */
  int width() {
    return switch (physicalType()) {
      case INT32, FLOAT -> Integer.BYTES;
      case INT64, DOUBLE -> Long.BYTES;
      case INT96 -> Long.BYTES + Integer.BYTES;
      case FIXED_LEN_BYTE_ARRAY -> element.getType_length();
      case BOOLEAN, BYTE_ARRAY -> 0;
    };
  }

  /** Whether the physical values are decoded as slices of bytes, and not as numbers. */
  boolean holdsBytes() {
    return switch (physicalType()) {
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY, INT96 -> true;
      case BOOLEAN, INT32, INT64, FLOAT, DOUBLE -> false;
    };
  }

  /** The child with exactly this name or, failing that, with it in any letter case. */
  Optional<SchemaNode> child(String name) {
    SchemaNode similar = null;
    for (SchemaNode child : children) {
      if (child.name().equals(name)) {
        return Optional.of(child);
      } else if (similar == null && child.name().equalsIgnoreCase(name)) {
        similar = child;
      }
    }
    return Optional.ofNullable(similar);
  }

  boolean hasDescendant(String name) {
    return child(name).isPresent() || children.stream().anyMatch(each -> each.hasDescendant(name));
  }

  /** Whether a leaf is a direct child of this group. */
  boolean hasLeaf(SchemaNode leaf) {
    return children.stream().anyMatch(child -> child.isLeaf() && child.column == leaf.column);
  }

  SchemaNode firstLeaf() {
    return isLeaf() ? this : children.get(0).firstLeaf();
  }

  private int endColumn() {
    return isLeaf() ? column + 1 : children.get(children.size() - 1).endColumn();
  }

  /** The error for a node that cannot hold values of the type that the table gives it. */
  MillraceException mismatch(Location file, DataType type) {
    String stored = isLeaf() ? physicalType() + Annotation.of(element).describe() : "a group";
    return StoredFields.mismatch(file, name(), type, (isRepeated() ? "repeated " : "") + stored);
  }
}
