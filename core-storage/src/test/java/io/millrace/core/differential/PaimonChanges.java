package io.millrace.core.differential;

import io.millrace.core.testing.PaimonRows;
import io.millrace.core.value.table.SchemaChange.AddColumn;
import io.millrace.core.value.table.SchemaChange.DropColumn;
import io.millrace.core.value.table.SchemaChange.MoveColumn;
import io.millrace.core.value.table.SchemaChange.RenameColumn;
import io.millrace.core.value.table.SchemaChange.SetProperty;
import io.millrace.core.value.table.SchemaChange.UnsetProperty;
import io.millrace.core.value.table.SchemaChange.WidenColumn;
import java.util.List;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.types.DataType;

/** Says a schema change in Paimon's words, without paths where old releases have none. */
final class PaimonChanges {
  private PaimonChanges() {}

  static SchemaChange of(io.millrace.core.value.table.SchemaChange change) {
    if (change instanceof AddColumn add) {
      DataType type = PaimonRows.toType(add.type());
      return add.path().size() == 1
          ? SchemaChange.addColumn(add.path().get(0), type)
          : SchemaChange.addColumn(array(add.path()), type, null, null);
    } else if (change instanceof DropColumn drop) {
      return drop.path().size() == 1
          ? SchemaChange.dropColumn(drop.path().get(0))
          : SchemaChange.dropColumn(array(drop.path()));
    } else if (change instanceof RenameColumn rename) {
      return rename.path().size() == 1
          ? SchemaChange.renameColumn(rename.path().get(0), rename.newName())
          : SchemaChange.renameColumn(array(rename.path()), rename.newName());
    } else if (change instanceof WidenColumn widen) {
      DataType type = PaimonRows.toType(widen.type());
      return widen.path().size() == 1
          ? SchemaChange.updateColumnType(widen.path().get(0), type)
          : SchemaChange.updateColumnType(array(widen.path()), type, true);
    } else if (change instanceof MoveColumn move) {
      return SchemaChange.updateColumnPosition(SchemaChange.Move.first(move.path().get(0)));
    } else if (change instanceof SetProperty set) {
      return SchemaChange.setOption(set.key(), set.value());
    }
    return SchemaChange.removeOption(((UnsetProperty) change).key());
  }

  private static String[] array(List<String> path) {
    return path.toArray(String[]::new);
  }
}
