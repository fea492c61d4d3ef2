package io.millrace.core.differential;

import io.millrace.core.differential.Column.Role;
import io.millrace.core.testing.RandomData;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.table.SchemaChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Draws one change to the columns, which leaves their rules of merging as they are. */
final class ChangeDrawing {
  private final RandomData data;
  private final TableDrawing table;
  private final Set<String> freeNames = new TreeSet<>();
  private SchemaChange change;

  ChangeDrawing(RandomData data, TableDrawing table) {
    this.data = data;
    this.table = table;
  }

  /** Empty if the change that was drawn does not apply to the column. */
  Optional<Step.Alter> draw(List<Column> before, Column column) {
    change = null;
    List<Column> columns = new ArrayList<>(before);
    int at = columns.indexOf(column);
    Field field = column.field();
    List<String> path = List.of(field.name());
    switch (data.random().nextInt(8)) {
      case 0 -> columns.add(new Column(add(List.of()), Role.VALUE));
      case 1 -> {
        if (column.isPlain()) {
          drop(path);
          columns.remove(at);
        }
      }
      case 2, 3 -> {
        if (mayRename(column)) {
          columns.set(at, column.withField(rename(path, field)));
        }
      }
      case 4 -> {
        change = new SchemaChange.MoveColumn(path, SchemaChange.Position.FIRST);
        columns.add(0, columns.remove(at));
      }
      default -> {
        if (mayRetype(column)) {
          columns.set(at, column.withField(field.withType(changeWithin(path, field.type()))));
        }
      }
    }
    return columns.equals(before) ? Optional.empty() : Optional.of(new Step.Alter(change, columns));
  }

  private boolean mayRename(Column column) {
    // Paimon leaves the old name in 'partial-update.remove-record-on-sequence-group'.
    if (column.orders(0)
        && table.rules().retractions() == Rules.Retractions.REMOVING
        && table.writer() != Writer.MILLRACE) {
      return false;
    }
    boolean rewritesOptions = table.writer().since(Writer.PAIMON);
    return column.isPlain()
        || (rewritesOptions && !column.partitions() && column.role() != Role.ROW_KIND);
  }

  private boolean mayRetype(Column column) {
    if (!(column.field().type() instanceof AtomicType)) {
      // Paimon gets changes within a member of a sequence group wrong.
      return column.isPlain() && table.writer().since(Writer.PAIMON_1_3);
    }
    return column.role() == Role.VALUE
        && (column.aggregate() == null
            || (column.aggregate().kind() == Aggregate.Kind.SUM
                && column.field().type().kind().isInteger()));
  }

  private DataType changeWithin(List<String> path, DataType type) {
    if (type instanceof AtomicType atomic) {
      return widen(path, atomic);
    } else if (type instanceof ArrayType array) {
      return new ArrayType(changeWithin(below(path, "element"), array.element()), type.nullable());
    } else if (type instanceof MapType map && map.kind() == TypeKind.MAP) {
      DataType value = changeWithin(below(path, "value"), map.value());
      return new MapType(TypeKind.MAP, map.key(), value, type.nullable());
    } else if (type instanceof RowType struct) {
      return new RowType(changeMembers(path, struct.fields()), type.nullable());
    }
    return type;
  }

  private List<Field> changeMembers(List<String> owner, List<Field> before) {
    List<Field> members = new ArrayList<>(before);
    int at = data.random().nextInt(members.size());
    Field member = members.get(at);
    List<String> path = below(owner, member.name());
    int choice = data.random().nextInt(4);
    if (choice == 0) {
      members.add(add(owner));
    } else if (choice == 1 && at > 0) {
      // The first member stays: Paimon reads a struct that has none of its old members as null.
      drop(path);
      members.remove(at);
    } else if (choice == 2) {
      members.set(at, rename(path, member));
    } else {
      members.set(at, member.withType(changeWithin(path, member.type())));
    }
    return members;
  }

  private Field add(List<String> owner) {
    Field field = named(data.field(table.types().any(owner.isEmpty() ? 1 : 0)));
    change =
        new SchemaChange.AddColumn(
            below(owner, field.name()), field.type(), null, SchemaChange.Position.LAST);
    return field;
  }

  private void drop(List<String> path) {
    change = new SchemaChange.DropColumn(path, false);
    freeNames.add(path.get(path.size() - 1));
  }

  private Field rename(List<String> path, Field field) {
    String name = named(data.field(field.type())).name();
    change = new SchemaChange.RenameColumn(path, name);
    freeNames.add(field.name());
    return field.withName(name);
  }

  /** Gives the field a name that another has had, if there is one: only ids tell them apart. */
  private Field named(Field field) {
    String name = freeNames.stream().findFirst().orElse(field.name());
    freeNames.remove(name);
    return field.withName(name);
  }

  private AtomicType widen(List<String> path, AtomicType type) {
    List<AtomicType> choices =
        wider(type).stream()
            .filter(each -> each.isWithinLimits() && table.types().canWiden(type, each))
            .map(each -> each.withNullable(type.nullable()))
            .filter(each -> !each.equals(type))
            .toList();
    if (choices.isEmpty()) {
      return type;
    }
    AtomicType wide = data.oneOf(choices);
    change = new SchemaChange.WidenColumn(path, wide);
    return wide;
  }

  private static List<AtomicType> wider(AtomicType type) {
    int precision = type.precision();
    return switch (type.kind()) {
      case TINYINT -> List.of(AtomicType.SMALLINT, AtomicType.INT, AtomicType.FLOAT);
      case SMALLINT -> List.of(AtomicType.INT, AtomicType.BIGINT, AtomicType.decimal(9, 2));
      case INT -> List.of(AtomicType.BIGINT, AtomicType.DOUBLE);
      case BIGINT -> List.of(AtomicType.decimal(24, 0));
      case FLOAT -> List.of(AtomicType.DOUBLE);
      case DECIMAL ->
          List.of(
              AtomicType.decimal(precision + 4, type.scale() + 2),
              AtomicType.decimal(38, type.scale()));
      case CHAR, VARCHAR -> List.of(AtomicType.STRING);
      case TIMESTAMP, TIMESTAMP_LTZ -> List.of(AtomicType.of(type.kind(), precision + 3));
      default -> List.of();
    };
  }

  private static List<String> below(List<String> path, String name) {
    return Stream.concat(path.stream(), Stream.of(name)).toList();
  }
}
