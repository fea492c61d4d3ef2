package io.millrace.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.MillraceException;
import io.millrace.core.io.Storage;
import io.millrace.core.metadata.Json;
import io.millrace.core.value.Location;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A directory whose children are named by a prefix and a name that a user chose. Names are looked
 * up in its listing, and checked before they are joined to a path, so whatever a user types stays
 * text.
 */
record NamedFiles(Storage storage, Location directory, String prefix, boolean areDirectories) {
  /** Leaves room for the prefix and a temporary suffix within a file name's 255 bytes. */
  private static final int MAX_NAME_BYTES = 200;

  /** The place for a new child. Refuses a name that is not one file name. */
  Location child(String name) {
    if (name.isBlank()
        || name.getBytes(UTF_8).length > MAX_NAME_BYTES
        || name.chars().anyMatch(c -> c == '/' || c == '\\' || Character.isISOControl(c))) {
      throw new MillraceException(
          "Cannot name a %s '%s'. Use 1 to %d bytes, without slashes or control characters."
              .formatted(directory.name(), name, MAX_NAME_BYTES));
    }
    return directory.child(prefix + name);
  }

  /** Deletes a file; false if there is none of that name. */
  boolean delete(String name) {
    Storage.Entry listed = list().get(name);
    if (listed != null) {
      storage.delete(directory.child(listed.name()));
    }
    return listed != null;
  }

  /** The children by name, in ascending order. */
  NavigableMap<String, Storage.Entry> list() {
    return among(storage.list(directory));
  }

  /** The same, of a listing of the directory. */
  NavigableMap<String, Storage.Entry> among(List<Storage.Entry> listing) {
    NavigableMap<String, Storage.Entry> children = new TreeMap<>();
    for (Storage.Entry entry : listing) {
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
