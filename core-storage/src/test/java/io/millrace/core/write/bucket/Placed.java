package io.millrace.core.write.bucket;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.scan.plan.LiveFiles;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.scan.read.RewriteInput;
import io.millrace.core.store.TableStore;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What a table of {@link PaimonTable#FIELDS} holds in each bucket. */
final class Placed {
  private Placed() {}

  static TableStore target(Table table) {
    return table.store();
  }

  static List<IndexEntry> indexes(Table table) {
    return table
        .store()
        .manifests()
        .indexes(table.store().commitLog().latest().orElse(null))
        .stream()
        .filter(index -> index.type().equals(IndexEntry.HASH))
        .toList();
  }

  static List<ManifestEntry> liveFiles(Table table) {
    List<ManifestEntry> live = new ArrayList<>();
    Snapshot newest = table.store().commitLog().latest().orElseThrow();
    LiveFiles.forEach(table.store(), newest, Predicate.always(), live::add);
    return live;
  }

  static List<List<Object>> records(Table table, ManifestEntry file) {
    TableStore target = target(table);
    RewriteInput input = new RewriteInput(target, Sections.eachAlone(target, List.of(file)));
    return Rows.drain(input.open(target.schema().recordFields(), true));
  }

  /** Asserts that no hash is indexed twice, and that each record is in its hash's bucket. */
  static void assertIndexed(Table table, List<IndexEntry> indexes, List<ManifestEntry> files) {
    TableStore target = target(table);
    Map<List<Object>, Integer> buckets = new HashMap<>();
    for (IndexEntry index : indexes) {
      ByteBuffer content =
          ByteBuffer.wrap(table.store().storage().read(target.paths().indexFile(index)));
      assertThat(content.remaining()).isEqualTo(index.length()).isEqualTo(4 * index.count());
      while (content.hasRemaining()) {
        assertThat(buckets.put(List.of(index.partition(), content.getInt()), index.bucket()))
            .isNull();
      }
    }
    for (ManifestEntry file : files) {
      Bucket bucket = file.bucket();
      assertThat(bucket.total()).isEqualTo(-1);
      Set<Integer> found = new HashSet<>();
      List<Field> keyFields = target.schema().keyFields();
      new RewriteInput(target, Sections.eachAlone(target, List.of(file)))
          .forEach(
              keyFields,
              true,
              keys -> {
                for (int hash : new KeyHasher(target).hashes(keys, keyFields)) {
                  found.add(buckets.getOrDefault(List.of(bucket.partition(), hash), -1));
                }
              });
      assertThat(found).containsExactly(bucket.number());
    }
  }

  static void assertIndexed(Table table) {
    assertIndexed(table, indexes(table), liveFiles(table));
  }

  /** Asserts that every data and index file belongs to some snapshot. */
  static void assertNoStrayFiles(Table table, Path directory) throws IOException {
    Set<String> named = new HashSet<>();
    for (long id = 1; table.store().snapshots().find(id).isPresent(); id++) {
      Snapshot snapshot = table.store().snapshots().find(id).orElseThrow();
      table.store().manifests().indexes(snapshot).forEach(index -> named.add(index.fileName()));
      LiveFiles.forEach(
          table.store(), snapshot, Predicate.always(), entry -> named.add(entry.file().name()));
    }
    try (Stream<Path> files = Files.walk(directory)) {
      assertThat(
              files
                  .map(file -> file.getFileName().toString())
                  .filter(name -> name.matches("(data|index)-(?!manifest).*")))
          .containsExactlyInAnyOrderElementsOf(named);
    }
  }
}
