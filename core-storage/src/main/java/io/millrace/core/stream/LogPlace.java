package io.millrace.core.stream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.core.log.LogBounds;
import io.millrace.core.log.LogCut;
import io.millrace.core.metadata.Snapshot;
import java.util.List;

/**
 * What a position in a log table has beyond its snapshot.
 *
 * @param offset the first that has not been read
 * @param bounds those of the position's snapshot. The offset is below their end while its state is
 *     being read, and above it within later commits.
 * @param cut the number of the {@linkplain LogCut cut} that began the history which was read
 * @param history that cut's name
 */
record LogPlace(long offset, LogBounds bounds, long cut, String history) {
  static final List<String> KEYS = List.of("offset", "logStart", "logEnd", "cut", "history");

  static LogPlace parse(JsonNode json) {
    return new LogPlace(
        json.path("offset").asLong(),
        new LogBounds(json.path("logStart").asLong(), json.path("logEnd").asLong()),
        json.path("cut").asLong(),
        json.path("history").asText());
  }

  void addTo(ObjectNode json) {
    json.put("offset", offset)
        .put("logStart", bounds.start())
        .put("logEnd", bounds.end())
        .put("cut", cut)
        .put("history", history);
  }

  LogPlace at(long newOffset) {
    return new LogPlace(newOffset, bounds, cut, history);
  }

  LogPlace atEndOf(LogBounds later) {
    return new LogPlace(later.end(), later, cut, history);
  }

  LogPlace after(LogCut later) {
    return new LogPlace(offset, bounds, later.id(), later.name());
  }

  /** Whether the TTL had, by a snapshot, removed rows that the stream is still to read. */
  boolean isOvertakenIn(Snapshot snapshot) {
    return LogBounds.of(snapshot).start() > Math.max(offset, bounds.start());
  }
}
