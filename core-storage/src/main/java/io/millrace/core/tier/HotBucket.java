package io.millrace.core.tier;

import io.millrace.core.io.Storage;
import io.millrace.core.options.LogOptions;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.util.List;
import java.util.stream.Stream;

/** The log files that a bucket's directory holds, whichever versions use them. */
record HotBucket(Location directory, List<Storage.Entry> files) {
  static Stream<HotBucket> all(TableStore table) {
    Location root = table.paths().dataRoot();
    return below(table.storage(), root, table.schema().partitionKeys().size());
  }

  long bytes() {
    return files.stream().mapToLong(Storage.Entry::length).sum();
  }

  private static Stream<HotBucket> below(Storage storage, Location directory, int levels) {
    return storage.list(directory).stream()
        .filter(Storage.Entry::isDirectory)
        .map(Storage.Entry::name)
        .filter(name -> levels == 0 ? name.startsWith("bucket-") : name.contains("="))
        .map(directory::child)
        .flatMap(
            child ->
                levels == 0
                    ? Stream.of(listed(storage, child))
                    : below(storage, child, levels - 1));
  }

  private static HotBucket listed(Storage storage, Location directory) {
    return new HotBucket(
        directory,
        storage.list(directory).stream()
            .filter(entry -> !entry.isDirectory() && LogOptions.isLogFile(entry.name()))
            .toList());
  }
}
