package io.millrace.core.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.core.fs.Location;
import io.millrace.core.fs.Storage;
import io.millrace.core.fs.StorageException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The tag files of one branch. */
public final class TagStore {
  private static final String CREATE_TIME = "tagCreateTime";
  private static final String RETENTION = "tagTimeRetained";

  private final NamedFiles files;

  public TagStore(Storage storage, Location root) {
    files = new NamedFiles(storage, root.child("tag"), "tag-", false);
  }

  /** In ascending order. */
  public List<String> names() {
    return List.copyOf(files.list().keySet());
  }

  public Optional<Tag> find(String name) {
    return Optional.ofNullable(files.list().get(name)).flatMap(file -> read(name, file));
  }

  /** In the order of their names. */
  public List<Tag> all() {
    return files.list().entrySet().stream()
        .flatMap(file -> read(file.getKey(), file.getValue()).stream())
        .toList();
  }

  private Optional<Tag> read(String name, Storage.Entry file) {
    return files
        .read(file)
        .map(json -> new Tag(name, SnapshotJson.read(json), createTime(json), retention(json)));
  }

  // From the year down to nanoseconds, of which trailing zeros may be left out.
  private static @Nullable LocalDateTime createTime(Json json) {
    if (!json.node().hasNonNull(CREATE_TIME)) {
      return null;
    }
    JsonNode parts = json.value(CREATE_TIME);
    int[] part = IntStream.range(0, 7).map(i -> parts.path(i).asInt()).toArray();
    try {
      return LocalDateTime.of(part[0], part[1], part[2], part[3], part[4], part[5], part[6]);
    } catch (DateTimeException e) {
      throw StorageException.damaged(json.file(), e);
    }
  }

  private static @Nullable Duration retention(Json json) {
    if (!json.node().hasNonNull(RETENTION)) {
      return null;
    } else if (!json.value(RETENTION).isNumber()) {
      throw json.damaged("'%s' is not a number of seconds".formatted(RETENTION));
    }
    return Duration.ofMillis(json.value(RETENTION).decimalValue().movePointRight(3).longValue());
  }
}
