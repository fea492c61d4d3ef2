package io.millrace.core.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.core.io.Storage;
import io.millrace.core.value.Location;
import java.util.Optional;

/** Reads any of a table's JSON files, whatever it is about. */
public final class JsonFiles {
  private JsonFiles() {}

  /** Fails if it is damaged. An empty file is a mark, and counts as absent. */
  public static Optional<JsonNode> find(Storage storage, Location file) {
    return storage
        .readIfExists(file)
        .filter(content -> content.length > 0)
        .map(content -> Json.parse(file, content).node());
  }
}
