package io.millrace.core.format.parquet.write;

import io.millrace.core.MillraceException;
import io.millrace.core.format.file.StoredFields;
import io.millrace.core.format.parquet.write.Leaf.Role;
import io.millrace.core.format.parquet.write.Leaf.Step;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.VariantType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;

/** The Parquet schema that Paimon gives to some columns, and the leaves that it has. */
final class FileSchema {
  private final MessageType message;
  private final List<List<Step>> leafPaths = new ArrayList<>();
  private final List<PhysicalType> leafTypes = new ArrayList<>();

  FileSchema(List<Field> columns) {
    message = new MessageType("paimon_schema", members(columns, List.of()));
  }

  MessageType message() {
    return message;
  }

  List<Leaf> leaves() {
    List<ColumnDescriptor> descriptors = message.getColumns();
    List<Leaf> leaves = new ArrayList<>();
    for (int i = 0; i < descriptors.size(); i++) {
      List<Step> path = leafPaths.get(i);
      leaves.add(new Leaf(path.get(0).member(), path, leafTypes.get(i), descriptors.get(i)));
    }
    return leaves;
  }

  private List<Type> members(List<Field> fields, List<Step> parent) {
    List<Type> members = new ArrayList<>();
    for (Field field : fields) {
      List<Step> path = descend(parent, field.name(), roleOf(field.type()), members.size());
      members.add(declare(field.name(), field.type(), field.id(), 0, path));
    }
    return members;
  }

  /** Declares a value that lies {@code depth} lists or maps below the field {@code fieldId}. */
  private Type declare(String name, DataType type, int fieldId, int depth, List<Step> path) {
    Step step = path.get(path.size() - 1);
    Repetition repetition =
        step.role() == Role.OPTIONAL ? Repetition.OPTIONAL : Repetition.REQUIRED;
    int id = StoredFields.id(fieldId, depth, step.role() == Role.MAP_KEY);
    if (type instanceof AtomicType atomic) {
      PhysicalType physical = new PhysicalType(atomic);
      leafPaths.add(path);
      leafTypes.add(physical);
      return physical.declare(name, id, repetition);
    }
    var group = Types.buildGroup(repetition).id(id);
    if (type instanceof ArrayType array) {
      List<Step> elementPath = descend(path, "element", roleOf(array.element()), 0);
      Type element = declare("element", array.element(), fieldId, depth + 1, elementPath);
      return group
          .as(LogicalTypeAnnotation.listType())
          .addField(Types.repeatedGroup().addField(element).named("list"))
          .named(name);
    } else if (type instanceof MapType map) {
      List<Step> entry = append(path, new Step(step.name(), Role.REQUIRED, 0));
      List<Step> keyPath = descend(entry, "key", Role.MAP_KEY, 0);
      List<Step> valuePath = descend(entry, "value", roleOf(map.value()), 1);
      Type key = declare("key", map.key(), fieldId, depth + 1, keyPath);
      Type value = declare("value", map.value(), fieldId, depth + 1, valuePath);
      return group
          .as(LogicalTypeAnnotation.mapType())
          .addField(
              Types.repeatedGroup()
                  .as(LogicalTypeAnnotation.MapKeyValueTypeAnnotation.getInstance())
                  .addFields(key, value)
                  .named("key_value"))
          .named(name);
    }
    List<Field> fields = type instanceof RowType row ? row.fields() : VariantType.MEMBERS;
    if (fields.isEmpty()) {
      throw new MillraceException(
          ("Cannot write column '%s': Parquet cannot store a struct with no members. Give it a"
                  + " member, or drop it.")
              .formatted(step.name()));
    }
    return group.addFields(members(fields, path).toArray(Type[]::new)).named(name);
  }

  private static Role roleOf(DataType type) {
    return type.nullable() ? Role.OPTIONAL : Role.REQUIRED;
  }

  private static List<Step> descend(List<Step> parent, String name, Role role, int member) {
    String dotted = parent.isEmpty() ? name : parent.get(parent.size() - 1).name() + "." + name;
    return append(parent, new Step(dotted, role, member));
  }

  private static List<Step> append(List<Step> path, Step step) {
    return Stream.concat(path.stream(), Stream.of(step)).toList();
  }
}
