package io.millrace.core.metadata;

import io.millrace.core.fs.Location;
import io.millrace.core.fs.Storage;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A directory whose children are named by a prefix and a name that a user chose. Names are looked
 * up in its listing and never joined to a path, so whatever a user types stays text.
 */
record NamedFiles(Storage storage, Location directory, String prefix, boolean areDirectories) {
  /** The children by name, in ascending order. */
  NavigableMap<String, Storage.Entry> list() {
    NavigableMap<String, Storage.Entry> children = new TreeMap<>();
    for (Storage.Entry entry : storage.list(directory)) {
      if (entry.name().startsWith(prefix) && entry.isDirectory() == areDirectories) {
        children.put(entry.name().substring(prefix.length()), entry);
      }
    }
    return children;
  }

  /** Empty if the file has been deleted since it was listed. */
  Optional<Json> read(Storage.Entry listed) {
    Location file = directory.child(listed.name());
    return storage.readIfExists(file).map(content -> Json.parse(file, content));
  }
}
