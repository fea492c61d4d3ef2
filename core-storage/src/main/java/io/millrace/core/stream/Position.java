package io.millrace.core.stream;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.core.MillraceException;
import io.millrace.core.log.LogBounds;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.ConsumerStore;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a stream has read. Snapshot ids are reused after a rollback, so it also names the commit.
 *
 * @param table tells this table from any other that has had its name
 * @param snapshot 0 before the first commit
 * @param commit that snapshot's {@link Snapshot#fingerprint}
 * @param records the total that it gives, by which its successor is known once it has expired
 * @param isFull whether the snapshot's whole state is read, rather than its changes
 * @param pieces how many of the pieces of that reading are done, or {@link #ALL}
 * @param isExact whether the stream compares snapshots, and so has read every change up to there,
 *     even those that are not in the changelog yet
 * @param log null unless the table is a log. There, the pieces are 0 while the state is read, and
 *     the commit is empty if it had expired before the stream came to it.
 */
public record Position(
    String table,
    long snapshot,
    String commit,
    long timeMillis,
    long records,
    boolean isFull,
    int pieces,
    boolean isExact,
    @Nullable LogPlace log) {
  static final int ALL = -1;
  static final long UNKNOWN_RECORDS = -1;

  private static final int VERSION = 1;
  private static final int LOG_VERSION = 2;
  private static final int EXACT_VERSION = 3;
  private static final ObjectMapper JSON = new ObjectMapper();

  static Position beforeAnyCommit(String table) {
    return new Position(table, 0, "", 0, 0, false, ALL, false, null);
  }

  static Position before(String table, Snapshot snapshot, boolean isFull) {
    long records = Objects.requireNonNullElse(snapshot.counts().total(), UNKNOWN_RECORDS);
    return new Position(
        table,
        snapshot.id(),
        snapshot.fingerprint(),
        snapshot.commit().timeMillis(),
        records,
        isFull,
        0,
        false,
        null);
  }

  public static Position parse(String text) {
    JsonNode json;
    try {
      json = JSON.readTree(text);
    } catch (JsonProcessingException e) {
      throw foreign(text);
    }
    if (json.path("version").asInt() > EXACT_VERSION) {
      throw new MillraceException(
          "The checkpoint has offsets of version %d, from a later Millrace. Use that release."
              .formatted(json.path("version").asInt()));
    }
    boolean isInLog = json.path("version").asInt() == LOG_VERSION;
    if ((isInLog && !LogPlace.KEYS.stream().allMatch(json::hasNonNull))
        || !Stream.of(
                "version", "table", "snapshot", "commit", "timeMillis", "records", "full", "pieces")
            .allMatch(json::hasNonNull)) {
      throw foreign(text);
    }
    return new Position(
        json.path("table").asText(),
        json.path("snapshot").asLong(),
        json.path("commit").asText(),
        json.path("timeMillis").asLong(),
        json.path("records").asLong(),
        json.path("full").asBoolean(),
        json.path("pieces").asInt(),
        json.path("version").asInt() == EXACT_VERSION,
        isInLog ? LogPlace.parse(json) : null);
  }

  public String toJson() {
    ObjectNode json =
        JSON.createObjectNode()
            .put("version", log != null ? LOG_VERSION : isExact ? EXACT_VERSION : VERSION)
            .put("table", table)
            .put("snapshot", snapshot)
            .put("commit", commit)
            .put("timeMillis", timeMillis)
            .put("records", records)
            .put("full", isFull)
            .put("pieces", pieces);
    if (log != null) {
      log.addTo(json);
    }
    return json.toString();
  }

  /** The first snapshot that the stream has not read to its end. */
  public long nextSnapshot() {
    return isComplete() ? snapshot + 1 : snapshot;
  }

  ConsumerStore.Progress progress() {
    return new ConsumerStore.Progress(nextSnapshot(), isFull && !isComplete(), isExact);
  }

  boolean isComplete() {
    return pieces == ALL;
  }

  Position after(int done) {
    return new Position(table, snapshot, commit, timeMillis, records, isFull, done, isExact, log);
  }

  Position exact(boolean exactly) {
    return new Position(table, snapshot, commit, timeMillis, records, isFull, pieces, exactly, log);
  }

  Position with(LogPlace place) {
    return new Position(
        table, snapshot, commit, timeMillis, records, isFull, pieces, isExact, place);
  }

  /** The end of a commit of the same log, whose snapshot is not at hand. */
  Position atEndOfUnseen(long id, long millis, long offset) {
    return new Position(
        table,
        id,
        "",
        millis,
        UNKNOWN_RECORDS,
        false,
        ALL,
        isExact,
        inLog().atEndOf(new LogBounds(0, offset)));
  }

  LogPlace inLog() {
    if (log == null) {
      throw foreign(toJson());
    }
    return log;
  }

  long offset() {
    return inLog().offset();
  }

  private static MillraceException foreign(String text) {
    return new MillraceException(
        "The checkpoint holds '%s', which is no offset of Millrace: it is damaged, or of another source. Use a new checkpoint location."
            .formatted(text));
  }
}
