package io.millrace.core.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.io.Storage;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Numbered writes that each add 1 to a sum. */
class TransactionTest {
  private static final List<Field> FIELDS =
      List.of(new Field(0, "k", AtomicType.INT), new Field(1, "n", AtomicType.INT));
  private static final String SUM =
      "primary-key=k;bucket=1;merge-engine=aggregation;fields.n.aggregate-function=sum;snapshot.num-retained.min=2;snapshot.num-retained.max=2;";

  @TempDir(factory = InMemory.class)
  Path directory;

  @Test
  void aVersionIsTakenOnceEvenIfItsReceiptWasLostAndItsSnapshotHasExpired() {
    Table table = create("");
    add(table, "a/../b", 12);
    table.store().storage().deleteTree(table.location().child("millrace"));
    assertThat(add(table, "a/../b", 12)).isEmpty();
    for (int version = 10; version < 14; version++) {
      assertThat(add(table, "other", version)).isPresent();
    }

    assertThat(add(table, "a/../b", 12)).isEmpty();
    assertThat(add(table, "a/../b", 11)).isEmpty();
    assertThat(add(table, "a/../b", 13)).isPresent();
    assertThat(Tables.read(table)).containsExactly(Rows.of(0, 6));
  }

  @Test
  void ofTwoRacingCopiesOneCommits() {
    Table table = create("");
    AtomicBoolean races = new AtomicBoolean(true);
    Storage overtaken =
        new ObservedStorage(
            (call, file) -> {
              if (call.equals("putIfAbsent") && races.getAndSet(false)) {
                add(table, "a", 1);
              }
            });

    assertThat(add(Table.open(overtaken, table.location(), "t").orElseThrow(), "a", 1)).isEmpty();
    assertThat(Tables.read(table)).containsExactly(Rows.of(0, 1));
    assertThat(table.store().storage().list(table.location().child("bucket-0"))).hasSize(1);
  }

  @Test
  void paimonsRollbackFreesTheVersionsThatItUndoes() {
    Table table = create("");
    add(table, "a", 1);
    add(table, "a", 2);
    new PaimonTable(directory).inPaimon().rollbackTo(1);

    assertThat(add(table, "a", 1)).isEmpty();
    assertThat(add(table, "a", 2)).isPresent();
  }

  @Test
  void aReplayDoesTheCompactionThatTheFirstTryMissed() {
    Table table = create("changelog-producer=lookup");
    TableWrite died =
        table.newWrite(new Options(Tables.options("write-only=true;TXNAPPID=a;txnVersion=1")));
    died.commit(Tables.runTask(died, 0, List.of(Rows.of(0, 1)), 1), TaskRunner.SEQUENTIAL);

    add(table, "a", 1);

    assertThat(table.store().commitLog().latest().orElseThrow().counts().changelog()).isEqualTo(1);
  }

  @Test
  void halfATransactionIsRefusedAsIsAStoredOne() {
    assertThatThrownBy(() -> create("txnAppId=a"))
        .hasMessageContainingAll("Cannot create", "'txnAppId'", "an option of a write");
    assertThatThrownBy(() -> create("").newWrite(new Options(Map.of("txnAppId", "a"))))
        .hasMessageContaining("Set both");
  }

  private static Optional<Snapshot> add(Table table, String application, long version) {
    TableWrite write = table.newWrite(Options.EMPTY).once(new Transaction(application, version));
    return write.commit(Tables.runTask(write, 0, List.of(Rows.of(0, 1)), 1), TaskRunner.SEQUENTIAL);
  }

  private Table create(String options) {
    return Tables.create(directory, FIELDS, List.of(), Tables.options(SUM + options));
  }
}
