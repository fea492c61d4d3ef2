package io.millrace.core.store;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.Json;
import io.millrace.core.runtime.Retry;
import io.millrace.core.value.Location;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The positions that streaming readers have saved in one branch. */
public final class ConsumerStore {
  /** Paimon overwrites these files in place, so a read can meet one that is half written. */
  private static final Retry READS = Retry.upTo(5);

  private static final String NEEDS_STATE = "millrace.needs-state";

  private final NamedFiles files;

  public ConsumerStore(Storage storage, Location root) {
    files = new NamedFiles(storage, root.child("consumer"), "consumer-", false);
  }

  /** The next snapshot that each consumer will read, in the order of their ids. */
  public Map<String, Long> nextSnapshots() {
    Map<String, Long> positions = new TreeMap<>();
    files
        .list()
        .forEach(
            (id, file) ->
                read(files.directory().child(file.name()))
                    .ifPresent(progress -> positions.put(id, progress.nextSnapshot)));
    return positions;
  }

  /** The oldest snapshot that a consumer has yet to read. */
  public long firstUnread() {
    return nextSnapshots().values().stream().reduce(Long.MAX_VALUE, Math::min);
  }

  public Optional<Progress> find(String id) {
    return read(files.child(id));
  }

  public void save(String id, long nextSnapshot) {
    save(id, new Progress(nextSnapshot, false));
  }

  public void save(String id, Progress progress) {
    ObjectNode content = JsonNodeFactory.instance.objectNode();
    content.put("nextSnapshot", progress.nextSnapshot);
    if (progress.needsState) {
      content.put(NEEDS_STATE, true);
    }
    files.storage().overwrite(files.child(id), Json.toBytes(content));
  }

  /** False if there is no such consumer. */
  public boolean delete(String id) {
    return files.delete(id);
  }

  /** Forgets the consumers that last saved their position before a time. */
  public void deleteIdleSince(long millis) {
    files
        .list()
        .forEach(
            (id, file) -> {
              if (file.modifiedMillis() < millis) {
                files.delete(id);
              }
            });
  }

  private Optional<Progress> read(Location file) {
    return READS
        .call(
            () -> files.storage().readIfExists(file).map(content -> Json.parse(file, content)),
            StorageException.class::isInstance)
        .map(
            json ->
                new Progress(
                    json.number("nextSnapshot"), json.node().path(NEEDS_STATE).asBoolean()));
  }

  /**
   * Where a consumer stands.
   *
   * @param needsState whether it has yet to read that snapshot's whole state, not just its changes
   */
  public record Progress(long nextSnapshot, boolean needsState) {}
}
