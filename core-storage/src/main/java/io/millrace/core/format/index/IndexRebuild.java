package io.millrace.core.format.index;

import io.millrace.core.format.FileFormat;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.file.FormatException;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.UnknownFormatException;
import io.millrace.core.options.ReadOptions;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.TableSchema;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds the indexes that a table asks for today, for a data file that exists.
 *
 * @param fileSchema what the file was written with
 */
public record IndexRebuild(
    Storage storage, TableSchema schema, TableSchema fileSchema, Location location, DataFile file)
    implements Serializable {
  public static boolean isAskedFor(TableSchema schema) {
    return Stream.of(IndexKind.values()).anyMatch(kind -> !kind.columns(schema).isEmpty());
  }

  /** The file with its new indexes; empty if it has them all. */
  public Optional<DataFile> run() {
    DataFile.Rare old = file.rare();
    Map<Boolean, List<String>> byIsIndex =
        old.extraFiles().stream()
            .collect(
                Collectors.partitioningBy(name -> name.endsWith(FileIndexWriter.SIDECAR_SUFFIX)));
    List<String> sidecars = Objects.requireNonNull(byIsIndex.get(true));
    // An entry must never come back as it once was, which a sidecar's fresh name rules out.
    boolean mayEmbed = sidecars.isEmpty() && old.embeddedIndex() == null;
    FileIndexWriter writer =
        new FileIndexWriter(
            storage,
            FileIndexWriter.sidecarOf(new Location(location.text() + "." + UUID.randomUUID())),
            schema,
            fileSchema,
            mayEmbed);
    if (stored(sidecars).containsAll(writer.names())) {
      return Optional.empty();
    }
    try (DataFileReader reader =
        FileFormat.of(location).open(storage.open(location, file.length()), schema.options())) {
      List<Field> columns = writer.columns();
      // Files that were migrated from Hive lack their partition columns.
      if (!columns.stream().allMatch(column -> reader.hasColumn(column.name()))) {
        return Optional.empty();
      }
      writer.writeAll(reader, schema.options().get(ReadOptions.BATCH_SIZE));
    }
    DataFile.Rare built = writer.finish();
    DataFile.Rare rare =
        new DataFile.Rare(
            Stream.concat(
                    Objects.requireNonNull(byIsIndex.get(false)).stream(),
                    built.extraFiles().stream())
                .toList(),
            built.embeddedIndex(),
            old.externalPath(),
            old.firstRowId(),
            old.writeColumns(),
            old.writeColumnSequences());
    return Optional.of(
        new DataFile(
            file.name(),
            file.length(),
            file.rowCount(),
            file.keys(),
            file.valueStats(),
            file.schemaId(),
            file.level(),
            file.creationTime(),
            file.retractionCount(),
            file.source(),
            rare));
  }

  private Set<Container.Name> stored(List<String> sidecars) {
    Value embedded = file.rare().embeddedIndex();
    try {
      if (embedded != null) {
        return Container.read(IndexInput.of(embedded.asBytes())).keySet();
      }
      if (sidecars.size() != 1) {
        return Set.of();
      }
      try (InputFile sidecar = storage.open(location.parent().child(sidecars.get(0)))) {
        return Container.read(IndexInput.of(() -> sidecar)).keySet();
      }
    } catch (FormatException | UnknownFormatException e) {
      return Set.of();
    } catch (StorageException e) {
      if (!e.isMissing()) {
        throw e;
      }
      return Set.of();
    }
  }
}
