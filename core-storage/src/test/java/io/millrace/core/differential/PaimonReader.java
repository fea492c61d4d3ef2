package io.millrace.core.differential;

import io.millrace.core.testing.PaimonRows;
import io.millrace.core.value.Field;
import java.nio.file.Path;
import java.util.List;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.source.ReadBuilder;

/** Makes only calls that every release has. */
public final class PaimonReader implements ReleaseReader {
  @Override
  public List<List<Object>> read(Path directory, List<Field> columns, List<Bounds> filter)
      throws Exception {
    FileStoreTable table =
        FileStoreTableFactory.create(
            new LocalFileIO(), new org.apache.paimon.fs.Path(directory.toString()));
    List<String> names = table.rowType().getFieldNames();
    ReadBuilder builder =
        table
            .newReadBuilder()
            .withProjection(columns.stream().map(Field::name).mapToInt(names::indexOf).toArray());
    if (!filter.isEmpty()) {
      PredicateBuilder predicates = new PredicateBuilder(table.rowType());
      builder.withFilter(filter.stream().map(bounds -> within(predicates, bounds)).toList());
    }
    return PaimonRows.drain(columns, builder.newRead().createReader(builder.newScan().plan()));
  }

  private static Predicate within(PredicateBuilder predicates, Bounds bounds) {
    int column = predicates.indexOf(bounds.column().name());
    Object least = PaimonRows.toCell(bounds.column().type(), bounds.least());
    Object greatest = PaimonRows.toCell(bounds.column().type(), bounds.greatest());
    return bounds.least().equals(bounds.greatest())
        ? predicates.equal(column, least)
        : PredicateBuilder.and(
            predicates.greaterOrEqual(column, least), predicates.lessOrEqual(column, greatest));
  }
}
