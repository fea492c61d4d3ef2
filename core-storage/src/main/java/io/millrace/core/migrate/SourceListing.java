package io.millrace.core.migrate;

import io.millrace.core.MillraceException;
import io.millrace.core.io.Storage;
import io.millrace.core.value.Location;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Finds the data files below a directory, passing over those that Spark and Hive would. */
final class SourceListing {
  private static final int MAX_DRIVER_LISTINGS = 32;

  private SourceListing() {}

  /** Sorted by location, and not empty. */
  static List<SourceFile> of(Storage storage, Location root, Jobs jobs) {
    OtherTables.requireNoneAround(storage, root);
    List<SourceFile> files = new ArrayList<>();

    List<Directory> level = List.of(new Directory(root, List.of()));
    while (!level.isEmpty()) {
      List<Content> contents =
          level.size() <= MAX_DRIVER_LISTINGS
              ? level.stream().map(directory -> directory.list(storage)).toList()
              : jobs.map("List " + root, level, directory -> directory.list(storage));
      contents.forEach(content -> files.addAll(content.files()));
      level = contents.stream().flatMap(content -> content.directories().stream()).toList();
    }
    if (files.isEmpty()) {
      throw new MillraceException(
          "Cannot adopt %s: it is no directory, or has no data files. Give the directory that holds the files or their partitions."
              .formatted(root));
    }
    files.sort(Comparator.comparing(file -> file.location().text()));
    return files;
  }

  private static boolean isHidden(Storage.Entry entry) {
    String name = entry.name();
    return name.startsWith(".")
        || (name.startsWith("_") && !(entry.isDirectory() && name.contains("=")))
        || name.endsWith("._COPYING_");
  }

  private record Directory(Location location, List<String> path) implements Serializable {
    Content list(Storage storage) {
      List<Storage.Entry> entries = storage.list(location);
      OtherTables.requireNoneAt(storage, location, entries);
      Content content = new Content(new ArrayList<>(), new ArrayList<>());
      for (Storage.Entry entry : entries.stream().filter(each -> !isHidden(each)).toList()) {
        Location child = location.child(entry.name());
        if (entry.isDirectory()) {
          content
              .directories()
              .add(
                  new Directory(
                      child, Stream.concat(path.stream(), Stream.of(entry.name())).toList()));
        } else if (entry.length() > 0) {
          content.files().add(new SourceFile(child, entry.length(), path));
        }
      }
      return content;
    }
  }

  private record Content(List<SourceFile> files, List<Directory> directories)
      implements Serializable {}
}
