package io.millrace.core.metadata;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.io.Request;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.options.ManifestOptions;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableSchema;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads and writes a table's manifests and manifest lists. Thread-safe. */
public final class ManifestStore {
  private final Storage storage;
  private final Location root;
  private final TableSchema schema;

  public ManifestStore(Storage storage, Location root, TableSchema schema) {
    this.storage = storage;
    this.root = root;
    this.schema = schema;
  }

  /**
   * As {@link #dataManifests}, for planning a read: on a costly store it may answer from memory,
   * and so does not show that the snapshot's lists still exist.
   */
  public List<ManifestFile> manifestsToScan(Snapshot snapshot) {
    if (!storage.isCostly(root) || !schema.options().get(ManifestOptions.CACHE)) {
      return dataManifests(snapshot);
    }
    return ManifestCache.SHARED.listed(root, snapshot.manifests(), () -> dataManifests(snapshot));
  }

  /** Refuses a table whose manifest codec is unknown. */
  public static void requireWritable(TableSchema schema) {
    AvroOutput.codec(schema.options());
  }

  /** The manifests that make up a snapshot: those of its base, then those of its delta. */
  public List<ManifestFile> dataManifests(Snapshot snapshot) {
    Snapshot.ListFile delta = snapshot.manifests().delta();
    Supplier<List<ManifestFile>> ofDelta =
        Request.early(storage, TablePaths.manifest(root, delta.name()), () -> readList(delta));
    return Stream.concat(readList(snapshot.manifests().base()).stream(), ofDelta.get().stream())
        .toList();
  }

  public List<ManifestFile> readList(Snapshot.ListFile list) {
    Location location = TablePaths.manifest(root, list.name());
    byte[] content = content(location, list.length());
    try {
      return ManifestDecoder.readList(content);
    } catch (IOException | RuntimeException e) {
      throw UnknownFormatException.orDamage(location, e);
    }
  }

  /** Hands over every entry in order, or none if the manifest is damaged. */
  public void read(ManifestFile manifest, Consumer<ManifestEntry> entries) {
    read(List.of(manifest), (kind, bucket) -> true, entries);
  }

  /**
   * Reads manifests in parallel, and hands the wanted entries to the calling thread in order. The
   * files of the other entries are not decoded.
   *
   * @param wanted is called on several threads
   */
  public void read(
      List<ManifestFile> manifests,
      BiPredicate<ManifestEntry.Kind, Bucket> wanted,
      Consumer<ManifestEntry> entries) {
    ManifestPool.read(
        root, storage.isCostly(root), manifests, manifest -> entries(manifest, wanted), entries);
  }

  /** All index files of a snapshot; none before the first. */
  public List<IndexEntry> indexes(@Nullable Snapshot snapshot) {
    String name = snapshot == null ? null : snapshot.manifests().index();
    List<IndexEntry> entries = new ArrayList<>();
    if (name != null) {
      Location location = TablePaths.manifest(root, name);
      byte[] content = storage.read(location);
      try {
        IndexManifestDecoder.read(content, entries::add);
      } catch (IOException | RuntimeException e) {
        throw UnknownFormatException.orDamage(location, e);
      }
    }
    return entries;
  }

  /** Writes an index manifest, and returns its name. */
  public String writeIndex(List<IndexEntry> entries) {
    for (IndexEntry entry : entries) {
      if (!entry.type().equals(IndexEntry.HASH) && !entry.type().equals(IndexEntry.VECTORS)) {
        throw new UnsupportedFeatureException(
            "change the table at " + root,
            "indexes of the type '" + entry.type() + "'",
            "Drop the index, or use Paimon for this table.");
      }
    }
    return writeAll("index-manifest-", ManifestSchemas.INDEX, entries, ManifestEncoder::index)
        .name();
  }

  public Snapshot.ListFile writeList(List<ManifestFile> manifests) {
    return writeAll("manifest-list-", ManifestSchemas.LIST, manifests, ManifestEncoder::manifest);
  }

  /**
   * Writes the entries, in order, to manifests of the target size. A failure leaves none behind.
   */
  public List<ManifestFile> write(List<ManifestEntry> entries) {
    List<ManifestFile> written = new ArrayList<>();
    try {
      for (Iterator<ManifestEntry> rest = entries.iterator(); rest.hasNext(); ) {
        written.add(writeOne(rest));
      }
      return written;
    } catch (RuntimeException e) {
      written.forEach(manifest -> discard(manifest.name(), e));
      throw e;
    }
  }

  /** Deletes a manifest or a list, if it exists. */
  public void delete(String name) {
    storage.delete(TablePaths.manifest(root, name));
  }

  private List<ManifestEntry> entries(
      ManifestFile manifest, BiPredicate<ManifestEntry.Kind, Bucket> wanted) {
    Location location = TablePaths.manifest(root, manifest.name());
    LoadedManifest loaded =
        schema.options().get(ManifestOptions.CACHE)
            ? ManifestCache.SHARED.find(
                storage, location, manifest, () -> load(location, manifest, (kind, bucket) -> true))
            : load(location, manifest, wanted);
    try {
      return ManifestDecoder.entries(loaded, wanted);
    } catch (IOException | RuntimeException e) {
      throw UnknownFormatException.orDamage(location, e);
    }
  }

  private LoadedManifest load(
      Location location, ManifestFile manifest, BiPredicate<ManifestEntry.Kind, Bucket> wanted) {
    byte[] content = content(location, manifest.length());
    try {
      return ManifestLoader.load(content, manifest, wanted);
    } catch (IOException | RuntimeException e) {
      throw UnknownFormatException.orDamage(location, e);
    }
  }

  private <T> Snapshot.ListFile writeAll(
      String prefix, Schema recordSchema, List<T> records, Encoding<T> encoding) {
    Location location = fresh(prefix);
    try {
      AvroOutput output = new AvroOutput(recordSchema, schema.options());
      ManifestEncoder encoder = new ManifestEncoder(output.encoder());
      for (T each : records) {
        encoding.encode(encoder, each);
        output.endRecord();
      }
      return new Snapshot.ListFile(location.name(), store(location, output.finish()));
    } catch (IOException e) {
      throw StorageException.failed("write", location, e);
    }
  }

  private ManifestFile writeOne(Iterator<ManifestEntry> rest) {
    Location location = fresh("manifest-");
    try {
      AvroOutput output = new AvroOutput(ManifestSchemas.ENTRY, schema.options());
      ManifestEncoder encoder = new ManifestEncoder(output.encoder());
      List<ManifestEntry> taken = new ArrayList<>();
      do {
        ManifestEntry entry = rest.next();
        encoder.entry(entry);
        output.endRecord();
        taken.add(entry);
      } while (rest.hasNext() && !output.reachedTargetSize());
      return ManifestFile.of(
          location.name(), store(location, output.finish()), schema.partitionFields(), taken);
    } catch (IOException e) {
      throw StorageException.failed("write", location, e);
    }
  }

  private Location fresh(String prefix) {
    return TablePaths.manifest(root, prefix + UUID.randomUUID() + "-0");
  }

  private long store(Location location, byte[] content) throws IOException {
    try (OutputStream out = storage.create(location)) {
      out.write(content);
    } catch (IOException | RuntimeException e) {
      discard(location.name(), e);
      throw e;
    }
    return content.length;
  }

  private void discard(String name, Exception failure) {
    try {
      delete(name);
    } catch (RuntimeException e) {
      failure.addSuppressed(e);
    }
  }

  private byte[] content(Location location, @Nullable Long expectedLength) {
    byte[] content = storage.read(location);
    if (expectedLength != null && content.length != expectedLength) {
      throw StorageException.damaged(
          location, "it has %d bytes instead of %d".formatted(content.length, expectedLength));
    }
    return content;
  }

  private interface Encoding<T> {
    void encode(ManifestEncoder encoder, T value) throws IOException;
  }
}
