package io.millrace.core.store;

import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.Json;
import io.millrace.core.value.Location;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A directory of JSON files that are named by a prefix and an id. */
record NumberedFiles(Storage storage, Location directory, String prefix) {
  private static final Pattern ID = Pattern.compile("0|[1-9][0-9]{0,17}");

  static Optional<Long> parseId(String text) {
    return ID.matcher(text).matches() ? Optional.of(Long.parseLong(text)) : Optional.empty();
  }

  Location file(long id) {
    return directory.child(prefix + id);
  }

  /** The ids that are present, in ascending order. */
  List<Long> ids() {
    return among(names()).sorted().toList();
  }

  List<String> names() {
    return storage.list(directory).stream().map(Storage.Entry::name).toList();
  }

  /** The ids among some of the directory's names. */
  Stream<Long> among(List<String> names) {
    return names.stream()
        .filter(name -> name.startsWith(prefix))
        .flatMap(name -> parseId(name.substring(prefix.length())).stream());
  }

  Optional<Json> find(long id) {
    return storage.readIfExists(file(id)).map(content -> Json.parse(file(id), content, id));
  }

  /** The file with the greatest id in {@code order}. Lists again if it is deleted meanwhile. */
  Optional<Json> last(Comparator<Long> order) {
    Optional<Long> vanished = Optional.empty();
    while (true) {
      Optional<Long> id = ids().stream().max(order);
      Optional<Json> found = id.flatMap(this::find);
      if (id.isEmpty() || found.isPresent()) {
        return found;
      } else if (id.equals(vanished)) {
        throw StorageException.missing(file(id.get()));
      }
      vanished = id;
    }
  }
}
