package io.millrace.core.migrate;

import io.millrace.core.format.file.ForeignColumns;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.value.Location;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Refuses the directories of formats that keep their own list of files. Those also hold files that
 * were replaced, were never committed, or have deleted rows.
 */
final class OtherTables {
  private static final String HIVE_TRANSACTIONS = "base_\\d+(_v\\d+)?|(delete_)?delta_\\d+_\\d+.*";
  private static final Pattern INNER_DIRECTORY =
      Pattern.compile(".*=.*|data|bucket-\\d+|" + HIVE_TRANSACTIONS);

  private static final List<Sign> SIGNS =
      List.of(
          new Sign("a Delta table", "_delta_log", ""),
          new Sign("an Iceberg table", "metadata", ".*\\.metadata\\.json.*"),
          new Sign("a Hudi table", "\\.hoodie.*", ""),
          new Sign("a Paimon or Millrace table", "schema", "schema-\\d+"),
          new Sign("a transactional Hive table", "_orc_acid_version|" + HIVE_TRANSACTIONS, ""),
          new Sign("the output of a Spark stream", "_spark_metadata", ""),
          new Sign("the output of a commit protocol", "_(started|committed)_\\d+", ""));

  private OtherTables() {}

  static void requireNoneAt(Storage storage, Location directory, List<Storage.Entry> entries) {
    for (Storage.Entry entry : entries) {
      for (Sign sign : SIGNS) {
        if (sign.isShownBy(storage, directory.child(entry.name()))) {
          throw ForeignColumns.refusal(
              directory,
              "'%s' shows it to be %s, whose files are not the same as its rows"
                  .formatted(entry.name(), sign.owner()));
        }
      }
    }
  }

  /** Looks above a directory whose name is that of a part of a table. */
  static void requireNoneAround(Storage storage, Location directory) {
    Location inner = directory;
    try {
      while (INNER_DIRECTORY.matcher(inner.name()).matches()
          && !inner.parent().text().endsWith(":/")) {
        inner = inner.parent();
        requireNoneAt(storage, inner, storage.list(inner));
      }
    } catch (StorageException denied) {
      // A user need not be allowed to read above the directory.
    }
  }

  /** A child of this name, with a file of that name in it unless {@code content} is empty. */
  private record Sign(String owner, Pattern name, String content) {
    Sign(String owner, String name, String content) {
      this(owner, Pattern.compile(name), content);
    }

    boolean isShownBy(Storage storage, Location child) {
      return name.matcher(child.name()).matches()
          && (content.isEmpty()
              || storage.list(child).stream().anyMatch(file -> file.name().matches(content)));
    }
  }
}
