package io.millrace.core.differential;

import io.millrace.core.options.Options;
import io.millrace.core.predicate.Predicate;
import io.millrace.core.table.SchemaChange;
import io.millrace.core.table.Table;
import io.millrace.core.table.TableDefinition;
import io.millrace.core.table.TableVersion;
import io.millrace.core.table.TableWrite;
import io.millrace.core.task.TaskRunner;
import io.millrace.core.testing.Tables;
import io.millrace.core.types.Field;
import io.millrace.core.write.NewFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Drives Millrace's engine. A record's kind is in the table's {@code rowkind.field}. */
final class MillraceDriver implements Driver {
  private final Path directory;

  MillraceDriver(Path directory) {
    this.directory = directory;
  }

  @Override
  public Path directory() {
    return directory;
  }

  @Override
  public void create(TableDefinition definition) {
    Tables.create(directory, definition.fields(), definition.partitionKeys(), definition.options());
  }

  @Override
  public void write(List<Field> fields, List<Event> events, boolean inPieces) {
    List<List<Object>> rows = events.stream().map(Event::row).toList();
    TableWrite write =
        open()
            .newWrite(inPieces ? new Options(Map.of("write-buffer-size", "8 kb")) : Options.EMPTY);
    int half = inPieces ? rows.size() / 2 : 0;
    int batchRows = 1 + rows.size() / 5;
    List<NewFiles> files = new ArrayList<>();
    files.add(Tables.runTask(write, 0, rows.subList(0, half), batchRows));
    files.add(Tables.runTask(write, 1, rows.subList(half, rows.size()), batchRows));
    write.commit(NewFiles.concat(files), TaskRunner.SEQUENTIAL);
  }

  @Override
  public void compact() {
    open().compact(TaskRunner.SEQUENTIAL);
  }

  @Override
  public void alter(SchemaChange change) {
    open().alter(List.of(change));
  }

  @Override
  public List<List<Object>> read(List<Field> fields) {
    TableVersion version = open().version(Options.EMPTY);
    return Tables.read(version, version.schema().fields(), Predicate.always(), 1);
  }

  Table open() {
    return Tables.open(directory);
  }
}
