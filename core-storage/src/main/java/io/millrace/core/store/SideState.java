package io.millrace.core.store;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.Json;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.SnapshotJson;
import io.millrace.core.value.Location;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One kind of the notes that Millrace keeps beside a branch, under {@code millrace/}, where Paimon
 * never looks. A note is a record or a snapshot, stored as JSON with a version and a checksum.
 *
 * @param path the name of the only note, or how the names begin of those that have keys
 */
public record SideState<T>(String path, Class<T> type, Keeping keeping) {
  private static final int VERSION = 1;
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
          .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
          .defaultSetterInfo(JsonSetter.Value.forValueNulls(Nulls.FAIL))
          .build();

  /** The directory of all notes of a branch. */
  public static Location directory(Location branchRoot) {
    return branchRoot.child("millrace");
  }

  public Notes<T> in(Branch branch) {
    return in(branch.storage(), branch.branchRoot());
  }

  public Notes<T> in(Storage storage, Location branchRoot) {
    return new Notes<>(this, storage, directory(branchRoot).child(path));
  }

  private T read(Json json) {
    if (type == Snapshot.class) {
      return type.cast(SnapshotJson.read(json));
    } else if (json.version() > VERSION) {
      throw json.unsupported("format version " + json.version());
    }
    try {
      return MAPPER.treeToValue(json.node(), type);
    } catch (JsonProcessingException e) {
      throw StorageException.damaged(json.file(), e.getOriginalMessage());
    }
  }

  private static byte[] write(Object note) {
    if (note instanceof Snapshot snapshot) {
      return SnapshotJson.write(snapshot);
    }
    ObjectNode content = MAPPER.createObjectNode().put("version", VERSION);
    content.setAll(MAPPER.<ObjectNode>valueToTree(note));
    return Json.toBytes(content);
  }

  /** Where a branch keeps its own files. */
  public interface Branch {
    Storage storage();

    Location branchRoot();
  }

  /** What the loss of a note would mean. */
  public enum Keeping {
    /** Work is repeated or put off. So it is not flushed, and a loss of power may empty it. */
    DISPENSABLE,
    /** It is needed, but only by the copy of the table that it is in. */
    LOCAL,
    /** It is part of the table, and so of each backup. */
    BACKED_UP
  }

  /** The notes of one kind in one branch. A kind with only one has the empty key. */
  public record Notes<T>(SideState<T> kind, Storage storage, Location stem) {
    public Location file(Object key) {
      return new Location(stem.text() + key);
    }

    public Optional<T> find() {
      return find("");
    }

    public Optional<T> find(Object key) {
      return storage
          .readIfExists(file(key))
          .filter(content -> content.length > 0 || kind.keeping == Keeping.LOCAL)
          .map(content -> kind.read(Json.parse(file(key), content)));
    }

    /** The stored files by their keys. */
    public Map<String, Storage.Entry> list() {
      return new NamedFiles(storage, stem.parent(), stem.name(), false).list();
    }

    /** The keys that are numbers, in ascending order. */
    public List<Long> ids() {
      return new NumberedFiles(storage, stem.parent(), stem.name()).ids();
    }

    /** The note with the highest of those. */
    public Optional<T> last() {
      return new NumberedFiles(storage, stem.parent(), stem.name())
          .last(Comparator.naturalOrder())
          .map(kind::read);
    }

    /** False if the key is taken. */
    public boolean create(Object key, T note) {
      return storage.putIfAbsent(file(key), write(note));
    }

    public void put(T note) {
      put("", note);
    }

    public void put(Object key, T note) {
      if (kind.keeping == Keeping.DISPENSABLE) {
        storage.overwriteUnflushed(file(key), write(note));
      } else {
        storage.overwrite(file(key), write(note));
      }
    }

    public void delete() {
      delete("");
    }

    public void delete(Object key) {
      storage.delete(file(key));
    }

    /** Gives another copy of the branch the notes that it lacks, or has in an older state. */
    public void copyTo(Branch other) {
      Notes<T> target = kind.in(other);
      Map<String, Storage.Entry> own = list();
      Map<String, Storage.Entry> present = own.isEmpty() ? Map.of() : target.list();
      for (String key : own.keySet()) {
        // A numbered note never changes.
        if (!present.containsKey(key) || NumberedFiles.parseId(key).isEmpty()) {
          find(key)
              .filter(note -> !target.find(key).equals(Optional.of(note)))
              .ifPresent(note -> target.put(key, note));
        }
      }
    }
  }
}
