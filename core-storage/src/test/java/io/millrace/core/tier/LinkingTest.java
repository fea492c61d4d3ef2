package io.millrace.core.tier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.catalog.Features;
import io.millrace.core.catalog.Warehouse;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.tier.remote.RemoteLink;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.core.value.table.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinkingTest {
  private static final TableName ORDERS = new TableName("default", "orders");
  private static final TableName ARCHIVE = new TableName("default", "archive");

  @TempDir(factory = InMemory.class)
  Path directory;

  @Test
  void aDirectoryThatIsNotTheTablesAloneIsRefused() {
    Tiered first = new Tiered(directory, "");
    first.pass();
    Tiered.LOCAL.overwrite(Location.of(directory.resolve("foreign/letter")), new byte[1]);
    Map.of(
            first.remote.toString(),
            "is the remote tier of the table",
            first.remote + "/inner",
            "is inside",
            directory + "/foreign",
            "holds other files",
            "file://" + directory + "/second/./copy",
            "overlap",
            directory.toString(),
            "overlap",
            directory + "/remote/../second",
            "'..'",
            "s3a://key:secret@bucket/path",
            "holds credentials")
        .forEach(
            (remote, cause) -> {
              Path path = directory.resolve("second");
              Tiered.LOCAL.deleteTree(Location.of(path));
              assertThatThrownBy(
                      () ->
                          pass(
                              Tables.create(
                                  path,
                                  PaimonTable.FIELDS,
                                  List.of(),
                                  Map.of("remote.data.dir", remote))))
                  .isInstanceOf(MillraceException.class)
                  .hasMessageContaining(cause)
                  .hasMessageNotContaining("secret");
              assertThat(RemoteLink.find(Tiered.LOCAL, Location.of(path))).isEmpty();
            });
  }

  @Test
  void aSecondNameIsTheSameTableButACopyIsNot() throws IOException {
    Tiered tiered = new Tiered(directory, "");
    tiered.write(1);
    tiered.pass();
    Path copy = directory.resolve("copy");
    Tiered.files(tiered.hot)
        .forEach(
            file ->
                Tiered.LOCAL.overwrite(
                    Location.of(copy.resolve(tiered.hot.relativize(file))),
                    Tiered.LOCAL.read(Location.of(file))));

    assertThat(
            pass(Tables.open(Files.createSymbolicLink(directory.resolve("alias"), tiered.hot)))
                .uploadedSnapshot())
        .hasValue(1);
    assertThatThrownBy(() -> pass(Tables.open(copy))).hasMessageContaining("it is a copy");
  }

  @Test
  void aRenamedTableKeepsItsDirectoryAndIsFoundByItsNewName() {
    Location old = pass(create(ORDERS, 1)).remote();
    assertThat(old).isEqualTo(Location.of(directory.resolve("root/default.db/orders")));
    warehouse().renameTable(ORDERS, ARCHIVE);
    assertThat(pass(create(ORDERS, 2)).remote()).isNotEqualTo(old);

    Tiered.LOCAL.deleteTree(Location.of(directory.resolve("warehouse")));

    assertThat(Tables.read(restore(ARCHIVE))).containsExactly(Rows.of(0, 0, 1));
    assertThat(Tables.read(restore(ORDERS))).containsExactly(Rows.of(0, 0, 2));
    assertThat(pass(warehouse().findTable(ARCHIVE).map(Table::of).orElseThrow()).remote())
        .isEqualTo(old);
  }

  @Test
  void aTableThatIsCreatedAgainLeavesTheOldRemoteTierAlone() {
    Table lost = create(ORDERS, 1);
    pass(lost);
    Tiered.LOCAL.deleteTree(lost.location());
    Table again = create(ORDERS, 2);

    assertThatThrownBy(() -> pass(again)).hasMessageContaining("sys.restore");
    assertThatThrownBy(() -> restore(ORDERS)).hasMessageContaining("another table has that name");
    warehouse().dropTable(ORDERS);
    warehouse()
        .createTable(ORDERS, new TableDefinition(PaimonTable.FIELDS, List.of("p"), Map.of(), null));

    assertThat(Tables.read(restore(ORDERS))).containsExactly(Rows.of(0, 0, 1));
  }

  @Test
  void theLinkOutlastsTheOption() {
    Table table = create(ORDERS, 1);
    assertThat(new Tiering(table.store(), Options.EMPTY).isEnabled()).isFalse();
    assertThatThrownBy(() -> new Tiering(table.store(), Options.EMPTY).pass(TaskRunner.SEQUENTIAL))
        .hasMessageContaining("remote.data.dir");
    Location remote = pass(table).remote();

    assertThat(new Tiering(table.store(), Options.EMPTY).pass(TaskRunner.SEQUENTIAL).remote())
        .isEqualTo(remote);
  }

  private Warehouse warehouse() {
    return new Warehouse(Tiered.LOCAL, Location.of(directory.resolve("warehouse")));
  }

  private Table create(TableName name, int value) {
    Table table =
        warehouse()
            .createTable(name, new TableDefinition(PaimonTable.FIELDS, List.of(), Map.of(), null))
            .map(Table::of)
            .orElseThrow();
    Tables.write(table, List.of(Rows.of(0, 0, value)));
    return table;
  }

  private Pass pass(Table table) {
    return new Tiering(table.store(), new Options(Map.of("remote.data.dir", directory + "/root")))
        .pass(TaskRunner.SEQUENTIAL);
  }

  private Table restore(TableName name) {
    Location hot = Location.of(directory.resolve("warehouse/default.db").resolve(name.table()));
    new Restore(
            Tiered.LOCAL,
            hot,
            name.toString(),
            directory + "/root/",
            OptionalLong.empty(),
            Features.HOOKS,
            TaskRunner.SEQUENTIAL)
        .run(Options.EMPTY);
    return warehouse().findTable(name).map(Table::of).orElseThrow();
  }
}
