package io.millrace.core.write;

import io.millrace.core.metadata.ManifestEntry;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** The data and changelog files that some tasks have written, each oldest first. */
public record NewFiles(List<ManifestEntry> data, List<ManifestEntry> changelog)
    implements Serializable {
  public static final NewFiles NONE = new NewFiles(List.of(), List.of());

  public static NewFiles concat(List<NewFiles> parts) {
    return new NewFiles(
        parts.stream().flatMap(part -> part.data.stream()).toList(),
        parts.stream().flatMap(part -> part.changelog.stream()).toList());
  }

  public List<ManifestEntry> all() {
    return Stream.concat(data.stream(), changelog.stream()).toList();
  }
}
