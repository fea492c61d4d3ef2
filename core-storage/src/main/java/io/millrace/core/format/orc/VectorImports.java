package io.millrace.core.format.orc;

import io.millrace.core.format.file.StoredFields;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MultiValuedColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VoidColumnVector;
import org.apache.orc.TypeDescription;

/** Matches a type to a stored one, part by part, and notes which stored parts it needs. */
record VectorImports(Location file, InstantShift shift, BitSet included) {

  VectorImport of(String name, DataType type, TypeDescription stored) {
    OrcTypes.requireMatch(file, name, type, stored);
    included.set(stored.getId());
    if (type instanceof ArrayType array) {
      VectorImport elements = of(name, array.element(), stored.getChildren().get(0));
      return lists(new ListColumnVector(1, elements.source()), elements::append);
    } else if (type instanceof MapType map) {
      VectorImport keys = of(name, map.key(), stored.getChildren().get(0));
      VectorImport values = of(name, map.value(), stored.getChildren().get(1));
      return lists(
          new MapColumnVector(1, keys.source(), values.source()),
          structs(List.of(keys::append, values::append)));
    } else if (type instanceof RowType row) {
      return struct(name, row, stored);
    }
    return FlatImports.of((AtomicType) type, stored, shift.of(stored));
  }

  private VectorImport struct(String name, RowType type, TypeDescription stored) {
    ColumnVector[] sources = new ColumnVector[stored.getChildren().size()];
    Arrays.setAll(sources, i -> new VoidColumnVector(1));
    List<VectorImport.Picker> members = new ArrayList<>();
    for (Field member : type.fields()) {
      int found = StoredFields.indexOf(stored.getFieldNames(), member.name());
      if (found < 0) {
        members.add((rows, count, out) -> out.appendNulls(count));
      } else {
        VectorImport values =
            of(name + "." + member.name(), member.type(), stored.getChildren().get(found));
        sources[found] = values.source();
        members.add(values::append);
      }
    }
    return new VectorImport(new StructColumnVector(1, sources), structs(members));
  }

  private static VectorImport.Picker structs(List<VectorImport.Picker> members) {
    return (rows, count, out) -> {
      StructVector structs = (StructVector) out;
      for (int i = 0; i < members.size(); i++) {
        members.get(i).append(rows, count, structs.member(i));
      }
      structs.advance(count);
    };
  }

  private static VectorImport lists(MultiValuedColumnVector source, VectorImport.Picker elements) {
    return new VectorImport(source, new ListPicker(source, elements));
  }

  private static final class ListPicker implements VectorImport.Picker {
    private final MultiValuedColumnVector source;
    private final VectorImport.Picker elements;
    private int[] elementRows = new int[0];

    ListPicker(MultiValuedColumnVector source, VectorImport.Picker elements) {
      this.source = source;
      this.elements = elements;
    }

    @Override
    public void append(int[] rows, int count, Vector out) {
      ListVector lists = (ListVector) out;
      if (elementRows.length < source.childCount) {
        elementRows = new int[Math.max(source.childCount, 2 * elementRows.length)];
      }
      int elementCount = 0;
      for (int i = 0; i < count; i++) {
        int row = rows[i];
        int length = source.noNulls || !source.isNull[row] ? (int) source.lengths[row] : 0;
        for (int element = 0; element < length; element++) {
          elementRows[elementCount++] = (int) source.offsets[row] + element;
        }
        lists.appendList(length);
      }
      elements.append(elementRows, elementCount, lists.elements());
    }
  }
}
