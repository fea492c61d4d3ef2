package io.millrace.core.format.parquet;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.format.parquet.Levels.Nesting;
import io.millrace.core.io.codec.FormatException;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.VariantType;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Matches wanted columns with a file's schema, and builds a tree of readers for each. */
record ColumnReaders(ParquetFile file, RoaringBitmap rows, List<LeafReader> leavesRead) {
  MemberReaders ofColumns(List<Field> columns) {
    return byName(columns, file.schema(), Nesting.TOP);
  }

  private MemberReaders byName(List<Field> fields, SchemaNode group, Nesting nesting) {
    List<Optional<ColumnReader>> readers = new ArrayList<>();
    for (Field field : fields) {
      readers.add(group.child(field.name()).map(node -> reader(field.type(), node, nesting)));
    }
    return new MemberReaders(readers);
  }

  private ColumnReader reader(DataType type, SchemaNode node, Nesting nesting) {
    if (node.repetition() > nesting.repetition()) {
      // A repeated field without a list around it is a list of itself.
      return list(type, node, node, nesting, false);
    } else if (type instanceof AtomicType atomic) {
      Conversion conversion = Conversions.between(node, atomic, file.location());
      return leaf(node, conversion, nesting);
    } else if (node.isLeaf()) {
      throw node.mismatch(file.location(), type);
    } else if (type instanceof RowType row) {
      return struct(node, nesting, byName(row.fields(), node, nesting));
    } else if (type instanceof VariantType) {
      return variant(type, node, nesting);
    }
    SchemaNode repeated = node.children().get(0);
    if (node.children().size() != 1 || !repeated.isRepeated()) {
      throw node.mismatch(file.location(), type);
    }
    return list(type, node, repeated, nesting, true);
  }

  private ColumnReader list(
      DataType type, SchemaNode node, SchemaNode repeated, Nesting nesting, boolean wrapped) {
    Nesting inner = Nesting.within(repeated);
    ColumnReader elements;
    if (type instanceof ArrayType array) {
      boolean threeLevels = wrapped && wrapsElement(repeated, array.element());
      elements =
          reader(array.element(), threeLevels ? repeated.children().get(0) : repeated, inner);
    } else if (type instanceof MapType map
        && !repeated.isLeaf()
        && repeated.children().size() <= 2) {
      elements = entries(map, repeated, inner);
    } else {
      throw node.mismatch(file.location(), type);
    }
    return new ListReader(nesting, repeated.definition() - 1, inner, elements);
  }

  /** Whether a list's repeated group holds the element, or is the element as in older files. */
  private static boolean wrapsElement(SchemaNode repeated, DataType element) {
    if (repeated.children().size() != 1 || repeated.children().get(0).isRepeated()) {
      return false;
    }
    boolean isStructOfOne =
        repeated.children().get(0).isLeaf()
            || repeated.name().equals("array")
            || repeated.name().endsWith("_tuple");
    return !(element instanceof RowType && isStructOfOne);
  }

  /** Keys and values go by position, since writers name them as they like. */
  private ColumnReader entries(MapType map, SchemaNode entry, Nesting nesting) {
    List<SchemaNode> parts = entry.children();
    Optional<ColumnReader> keys = Optional.of(reader(map.key(), parts.get(0), nesting));
    Optional<ColumnReader> values =
        parts.stream().skip(1).findFirst().map(node -> reader(map.value(), node, nesting));
    return struct(entry, nesting, new MemberReaders(List.of(keys, values)));
  }

  private ColumnReader variant(DataType type, SchemaNode node, Nesting nesting) {
    if (node.child("typed_value").isPresent()) {
      throw new UnsupportedFeatureException(
          "read '%s' of %s".formatted(node.name(), file.location()),
          "shredded variants ('variant.shreddingSchema', 'variant.inferShreddingSchema')",
          "Leave the column out of the query, or rewrite the table without shredding.");
    }
    MemberReaders members = byName(VariantType.MEMBERS, node, nesting);
    if (members.readers().contains(Optional.empty())) {
      throw node.mismatch(file.location(), type);
    }
    return struct(node, nesting, members);
  }

  private ColumnReader struct(SchemaNode node, Nesting nesting, MemberReaders members) {
    LeafReader witness =
        members.firstStored().isPresent() ? null : leaf(node.firstLeaf(), Conversion.NONE, nesting);
    return new StructReader(nesting, node.definition(), members, witness);
  }

  private LeafReader leaf(SchemaNode node, Conversion conversion, Nesting nesting) {
    LeafReader reader = new LeafReader(file, node, conversion, nesting, rows);
    leavesRead.add(reader);
    return reader;
  }

  /**
   * Reads arrays, and maps as arrays of entries.
   *
   * @param definition the level from which a list is not null
   */
  private record ListReader(
      Levels.Nesting nesting, int definition, Levels.Nesting elementNesting, ColumnReader elements)
      implements ColumnReader {

    @Override
    public void read(int[] rows, int count, Vector out) {
      ListVector lists = (ListVector) out;
      elements.read(rows, count, lists.elements());
      Levels levels = levels();
      int elementCount = 0;
      for (int entry = 0; entry < levels.size(); ) {
        int first = entry++;
        if (!levels.startsRow(first, nesting)) {
          continue;
        }
        int length = levels.startsRow(first, elementNesting) ? 1 : 0;
        for (; entry < levels.size() && !levels.startsRow(entry, nesting); entry++) {
          length += levels.startsRow(entry, elementNesting) ? 1 : 0;
        }
        lists.appendList(length);
        elementCount += length;
        if (levels.definition(first) < definition) {
          lists.markNull(lists.size() - 1);
        }
      }
      check(elementCount == lists.elements().size(), "the levels of a list contradict each other");
    }

    @Override
    public Levels levels() {
      return elements.levels();
    }
  }

  /**
   * Reads some members of a struct.
   *
   * @param definition the level from which a struct is not null
   * @param witness a leaf that is read for its levels alone, if the file has no wanted member
   */
  private record StructReader(
      Levels.Nesting nesting, int definition, MemberReaders members, @Nullable LeafReader witness)
      implements ColumnReader {

    @Override
    public void read(int[] rows, int count, Vector out) {
      StructVector structs = (StructVector) out;
      for (int i = 0; i < members.size(); i++) {
        members.read(i, rows, count, structs.member(i));
      }
      if (witness != null) {
        witness.read(rows, count, null);
      }
      Levels levels = levels();
      structs.reserve(levels.size());
      int size = 0;
      for (int entry = 0; entry < levels.size(); entry++) {
        if (levels.startsRow(entry, nesting)) {
          if (levels.definition(entry) < definition) {
            structs.markNull(size);
          }
          size++;
        }
      }
      structs.advance(size);
      for (int i = 0; i < members.size(); i++) {
        members.complete(i, size, structs.member(i));
      }
    }

    @Override
    public Levels levels() {
      return witness != null ? witness.levels() : members.firstStored().orElseThrow().levels();
    }
  }

  /** The readers of a struct's members, or of a file's columns. Those it lacks have none. */
  record MemberReaders(List<Optional<ColumnReader>> readers) {
    int size() {
      return readers.size();
    }

    Optional<ColumnReader> firstStored() {
      return readers.stream().flatMap(Optional::stream).findFirst();
    }

    void read(int member, int[] rows, int count, Vector out) {
      Optional<ColumnReader> reader = readers.get(member);
      if (reader.isPresent()) {
        reader.get().read(rows, count, out);
      }
    }

    /**
     * Once the parent's size is known: fills a missing member with nulls, and checks the others.
     */
    void complete(int member, int size, Vector out) {
      if (readers.get(member).isEmpty()) {
        out.appendNulls(size);
      }
      FormatException.check(out.size() == size, "its columns disagree on the number of values");
    }
  }
}
