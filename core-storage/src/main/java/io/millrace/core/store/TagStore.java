package io.millrace.core.store;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.Json;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.SnapshotJson;
import io.millrace.core.metadata.Tag;
import io.millrace.core.runtime.Retry;
import io.millrace.core.value.Location;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tag files of one branch. */
public final class TagStore {
  private static final String CREATE_TIME = "tagCreateTime";
  private static final String RETENTION = "tagTimeRetained";

  /** A file that is younger could be replaced without a change in its time. */
  private static final long SETTLED_MILLIS = 5_000;

  /** Each commit asks for all tags, and should not pay a read for each. */
  private static final Cache<Version, Tag> SETTLED =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(20_000).build();

  private final NamedFiles files;

  public TagStore(Storage storage, Location root) {
    files = new NamedFiles(storage, root.child("tag"), "tag-", false);
  }

  /** In ascending order. */
  public List<String> names() {
    return List.copyOf(files.list().keySet());
  }

  /** Those that users have set, in the order of their names. */
  public List<Tag> visible() {
    return all().stream().filter(tag -> !tag.isPin()).toList();
  }

  public Optional<Tag> find(String name) {
    return Optional.ofNullable(files.list().get(name)).flatMap(file -> read(name, file));
  }

  /** In the order of their names. One that goes meanwhile may have made way for another. */
  public List<Tag> all() {
    Retry.Attempts attempts = Retry.upTo(5).begin();
    while (true) {
      Map<String, Storage.Entry> listed = files.list();
      List<Tag> tags =
          listed.entrySet().stream()
              .flatMap(file -> read(file.getKey(), file.getValue()).stream())
              .toList();
      if (tags.size() == listed.size() || !attempts.again()) {
        return tags;
      }
    }
  }

  /** The tagged snapshots, by id. */
  public NavigableMap<Long, Snapshot> byId() {
    return byId(all());
  }

  public static NavigableMap<Long, Snapshot> byId(List<Tag> tags) {
    NavigableMap<Long, Snapshot> tagged = new TreeMap<>();
    tags.forEach(tag -> tagged.put(tag.snapshot().id(), tag.snapshot()));
    return tagged;
  }

  public Location file(String name) {
    return files.child(name);
  }

  /** False if the name is taken. */
  public boolean create(Tag tag) {
    return files.storage().putIfAbsent(files.child(tag.name()), content(tag));
  }

  public void overwrite(Tag tag) {
    files.storage().overwrite(files.child(tag.name()), content(tag));
  }

  /** Deletes the tag's own file alone. */
  public void delete(String name) {
    files.delete(name);
  }

  private Optional<Tag> read(String name, Storage.Entry file) {
    Version version = new Version(files.directory(), file);
    Optional<Tag> tag =
        Optional.ofNullable(SETTLED.getIfPresent(version))
            .or(
                () ->
                    files
                        .read(file)
                        .map(
                            json ->
                                new Tag(
                                    name,
                                    SnapshotJson.read(json),
                                    createTime(json),
                                    retention(json))));
    if (tag.isPresent() && file.modifiedMillis() < System.currentTimeMillis() - SETTLED_MILLIS) {
      SETTLED.put(version, tag.get());
    }
    return tag;
  }

  private static byte[] content(Tag tag) {
    ObjectNode root = SnapshotJson.tree(tag.snapshot());
    LocalDateTime time = tag.createTime();
    if (time != null && tag.retention() != null) {
      ArrayNode parts = root.putArray(CREATE_TIME);
      Stream.of(
              ChronoField.YEAR,
              ChronoField.MONTH_OF_YEAR,
              ChronoField.DAY_OF_MONTH,
              ChronoField.HOUR_OF_DAY,
              ChronoField.MINUTE_OF_HOUR,
              ChronoField.SECOND_OF_MINUTE,
              ChronoField.NANO_OF_SECOND)
          .forEach(part -> parts.add(time.get(part)));
      root.set(RETENTION, DecimalNode.valueOf(BigDecimal.valueOf(tag.retention().toMillis(), 3)));
    }
    return Json.toBytes(root);
  }

  // From the year down to nanoseconds, of which trailing zeros may be left out.
  private static @Nullable LocalDateTime createTime(Json json) {
    if (!json.node().hasNonNull(CREATE_TIME)) {
      return null;
    }
    JsonNode parts = json.value(CREATE_TIME);
    if (!parts.isArray()) {
      throw json.unsupported("'%s' in the form %s".formatted(CREATE_TIME, parts));
    }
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
      throw json.unsupported("'%s' in the form %s".formatted(RETENTION, json.value(RETENTION)));
    }
    return Duration.ofMillis(json.value(RETENTION).decimalValue().movePointRight(3).longValue());
  }

  private record Version(Location directory, Storage.Entry file) {}
}
