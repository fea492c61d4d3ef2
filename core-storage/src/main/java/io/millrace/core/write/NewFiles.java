package io.millrace.core.write;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.ManifestEntry;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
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

  /** Each partition's files, in their order. */
  public Map<BinaryRow, NewFiles> byPartition() {
    Map<BinaryRow, NewFiles> parts = new LinkedHashMap<>();
    Function<ManifestEntry, NewFiles> partOf =
        entry ->
            parts.computeIfAbsent(
                entry.bucket().partition(),
                p -> new NewFiles(new ArrayList<>(), new ArrayList<>()));
    data.forEach(entry -> partOf.apply(entry).data.add(entry));
    changelog.forEach(entry -> partOf.apply(entry).changelog.add(entry));
    return parts;
  }
}
