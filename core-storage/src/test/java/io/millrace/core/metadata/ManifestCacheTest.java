package io.millrace.core.metadata;

import static io.millrace.core.testing.PaimonTable.FIELDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.io.Storage;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.SampleMetadata;
import io.millrace.core.value.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManifestCacheTest {
  private final List<String> reads = new ArrayList<>();
  private final Storage storage =
      new ObservedStorage(
          (call, file) -> {
            if (call.equals("read")) {
              reads.add(file.name());
            }
          });

  @TempDir Path root;

  @Test
  void manyManifestsArriveInOrderAndAreReadOnce() {
    ManifestStore store = store();
    List<ManifestEntry> entries = IntStream.range(0, 100).mapToObj(this::entry).toList();
    List<ManifestFile> manifests =
        entries.stream().flatMap(entry -> store.write(List.of(entry)).stream()).toList();

    assertThat(read(store, manifests)).isEqualTo(entries);
    assertThat(read(store(), manifests)).isEqualTo(entries);
    assertThat(reads).hasSize(100);
    assertThat(read(store("manifest.cache.enabled", "false"), manifests)).isEqualTo(entries);
    assertThat(reads).hasSize(200);
  }

  @Test
  void aHitHidesNoChangeToTheFile() throws IOException {
    ManifestStore store = store("manifest.compression", "none");
    List<ManifestFile> manifests =
        IntStream.range(0, 3).mapToObj(k -> store.write(List.of(entry(k))).get(0)).toList();
    Path cached = root.resolve("manifest/" + manifests.get(1).name());
    assertThat(read(store, manifests)).hasSize(3);

    Files.write(cached, new byte[(int) Files.size(cached)]);
    Files.setLastModifiedTime(cached, FileTime.fromMillis(1000));
    assertThatThrownBy(() -> read(store, manifests)).hasMessageContaining(cached + " is damaged");
    Files.delete(cached);
    assertThatThrownBy(() -> read(store, manifests)).hasMessageContaining(cached + " is missing");
  }

  @Test
  void holdsNoMoreThanItsBound() {
    ManifestStore store = store();
    LoadedManifest loaded =
        new LoadedManifest(
            new FieldPlan("_FILE", ManifestSchemas.ENTRY.schema(), null),
            List.of(),
            List.of(new LoadedManifest.Block(new byte[1 << 20], new int[1], new int[1])));
    ManifestCache cache = new ManifestCache(3 * loaded.weight());
    List<ManifestFile> manifests =
        IntStream.range(0, 10).mapToObj(k -> store.write(List.of(entry(k))).get(0)).toList();

    List<ManifestFile> loads = new ArrayList<>();
    for (int pass = 0; pass < 2; pass++) {
      for (ManifestFile manifest : manifests) {
        cache.find(
            storage,
            TablePaths.manifest(Location.of(root), manifest.name()),
            manifest,
            () -> {
              loads.add(manifest);
              return loaded;
            });
      }
    }
    assertThat(loads).hasSizeBetween(17, 20);
  }

  private ManifestStore store(String... options) {
    return new ManifestStore(storage, Location.of(root), SampleMetadata.schema(FIELDS, options));
  }

  private ManifestEntry entry(int k) {
    return ManifestEntry.add(
        new Bucket(BinaryRow.EMPTY, k % 3, 3),
        SampleMetadata.file(SampleMetadata.schema(FIELDS), List.of(Rows.of(0, k, k)), k, 100));
  }

  private static List<ManifestEntry> read(ManifestStore store, List<ManifestFile> manifests) {
    List<ManifestEntry> entries = new ArrayList<>();
    store.read(manifests, (kind, bucket) -> true, entries::add);
    return entries;
  }
}
