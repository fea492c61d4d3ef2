package io.millrace.core.format.index;

import io.millrace.core.format.FileFormat;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.io.codec.FormatException;
import io.millrace.core.io.codec.UnknownFormatException;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.options.ReadOptions;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.TableSchema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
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
    List<String> sidecars = FileIndex.sidecars(file);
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
    List<String> extraFiles = new ArrayList<>(old.extraFiles());
    extraFiles.removeAll(sidecars);
    extraFiles.addAll(built.extraFiles());
    return Optional.of(file.withIndexes(List.copyOf(extraFiles), built.embeddedIndex()));
  }

  private Set<IndexContainer.Name> stored(List<String> sidecars) {
    Value embedded = file.rare().embeddedIndex();
    try {
      if (embedded != null) {
        return IndexContainer.read(IndexInput.of(embedded.asBytes())).keySet();
      }
      if (sidecars.size() != 1) {
        return Set.of();
      }
      try (InputFile sidecar = storage.open(location.parent().child(sidecars.get(0)))) {
        return IndexContainer.read(IndexInput.of(() -> sidecar)).keySet();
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
