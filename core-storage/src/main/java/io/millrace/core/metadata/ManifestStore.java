package io.millrace.core.metadata;

import static io.millrace.core.io.codec.FormatException.decoding;
import static java.util.Objects.requireNonNull;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.io.Request;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.io.codec.AvroContainer;
import io.millrace.core.io.codec.AvroOutput;
import io.millrace.core.options.ManifestOptions;
import io.millrace.core.options.Options;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableSchema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.ListIterator;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.avro.file.CodecFactory;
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
    codec(schema.options());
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
    return decoding(location, () -> ManifestDecoder.readList(content));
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
    if (name == null) {
      return new ArrayList<>();
    }
    Location location = TablePaths.manifest(root, name);
    byte[] content = storage.read(location);
    return decoding(location, () -> ManifestDecoder.readIndex(content));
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
    return write("index-manifest-", ManifestSchemas.INDEX, entries.iterator(), false).name();
  }

  public Snapshot.ListFile writeList(List<ManifestFile> manifests) {
    return write("manifest-list-", ManifestSchemas.LIST, manifests.iterator(), false);
  }

  /**
   * Writes the entries, in order, to manifests of the target size. A failure leaves none behind.
   */
  public List<ManifestFile> write(List<ManifestEntry> entries) {
    List<ManifestFile> written = new ArrayList<>();
    try {
      for (ListIterator<ManifestEntry> rest = entries.listIterator(); rest.hasNext(); ) {
        int first = rest.nextIndex();
        Snapshot.ListFile file = write("manifest-", ManifestSchemas.ENTRY, rest, true);
        List<ManifestEntry> taken = entries.subList(first, rest.nextIndex());
        written.add(
            ManifestFile.of(
                file.name(), requireNonNull(file.length()), schema.partitionFields(), taken));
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
    return decoding(location, () -> ManifestDecoder.entries(loaded, wanted));
  }

  private LoadedManifest load(
      Location location, ManifestFile manifest, BiPredicate<ManifestEntry.Kind, Bucket> wanted) {
    byte[] content = content(location, manifest.length());
    return decoding(location, () -> ManifestLoader.load(content, manifest, wanted));
  }

  /** Writes one file: of all the records or, if it rolls, of those that fill the target size. */
  private <T> Snapshot.ListFile write(
      String prefix, AvroType<T> type, Iterator<T> records, boolean rolls) {
    Location location = TablePaths.manifest(root, prefix + UUID.randomUUID() + "-0");
    long targetBytes = schema.options().get(ManifestOptions.TARGET_FILE_SIZE);
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try {
      AvroOutput output =
          AvroOutput.ofManifest(file, type.schema(), codec(schema.options()), targetBytes);
      for (boolean isFull = false; !isFull && records.hasNext(); ) {
        type.encoder().accept(output.record(), records.next());
        output.endRecord();
        isFull = rolls && file.size() >= targetBytes;
      }
      output.finish();
      byte[] content = AvroContainer.fillInChecksum(file.toByteArray());
      return new Snapshot.ListFile(location.name(), store(location, content));
    } catch (IOException e) {
      throw StorageException.failed("write", location, e);
    }
  }

  private static CodecFactory codec(Options options) {
    return AvroOutput.codec(
        options, ManifestOptions.COMPRESSION, CodecFactory.DEFAULT_ZSTANDARD_LEVEL);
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
}
