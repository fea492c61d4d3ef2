package io.millrace.core.crash;

import io.millrace.core.api.Table;
import io.millrace.core.store.CommitConflictException;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Value;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * A writer in a JVM of its own. It commits until it is ended, and prints the number of each commit
 * once that has returned. Its arguments are the table, {@code insert} or {@code increment}, its own
 * number, that of its first commit, and how many to make.
 */
final class WriterProcess {
  static final int KEYS_PER_WRITER = 1000;

  /** The key whose sum every insert raises, so that all writers meet in one row. */
  static final int SHARED_KEY = -1;

  private WriterProcess() {}

  public static void main(String[] arguments) {
    Table table = Tables.open(Path.of(arguments[0]));
    int writer = Integer.parseInt(arguments[2]);
    int first = Integer.parseInt(arguments[3]);
    for (int commit = first; commit < first + Integer.parseInt(arguments[4]); commit++) {
      if (arguments[1].equals("insert")) {
        Tables.write(
            table, List.of(Rows.of(writer * KEYS_PER_WRITER + commit, 1), Rows.of(SHARED_KEY, 1)));
      } else {
        increment(table);
      }
      System.out.println(commit);
    }
  }

  private static void increment(Table table) {
    while (true) {
      try {
        new RowStatement(table, row -> Rows.of(0, ((Value) row.get(1)).asLong() + 1), List.of())
            .commit();
        return;
      } catch (CommitConflictException e) {
        LockSupport.parkNanos(
            ThreadLocalRandom.current().nextLong(Duration.ofMillis(200).toNanos()));
      }
    }
  }
}
