package io.millrace.core.damage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * One flipped bit gives the right answers, or an error that names the file. A sample of the bytes
 * of each kind of file is tried, or every byte with {@code -Dmillrace.long=true}.
 */
class FlippedBitTest {
  private static final boolean EVERY_BYTE = Boolean.getBoolean("millrace.long");
  private static final int SAMPLED_BYTES = 25;

  // In several buckets, a key that the hash index misses is stored twice.
  private static final String SMALL_BUCKETS = "dynamic-bucket.target-row-num=8;";

  @TempDir(factory = InMemory.class)
  Path directory;

  private final Random random = new Random(14);
  private long flips;

  @Test
  void appendTable() throws IOException {
    flipEveryKind("", "data.parquet", "manifest", "manifest-list", "snapshot", "schema", "LATEST");
  }

  @Test
  void defaultKeyTable() throws IOException {
    flipEveryKind("primary-key=id", "index", "index-manifest", "tag-first", "consumer-reader");
  }

  @Test
  void partitionedKeyTable() throws IOException {
    flip(
        true,
        SMALL_BUCKETS + "primary-key=id,part",
        "data.parquet",
        "manifest",
        "index",
        "index-manifest");
  }

  @Test
  void deletionVectors() throws IOException {
    flip(true, "deletion-vectors.enabled=true", "index", "index-manifest");
  }

  @Test
  void hints() throws IOException {
    SampleTable table = SampleTable.create(directory, false, "");
    Tables.open(directory).store().snapshots().hintEarliest(1);
    flip(table, List.of("EARLIEST", "LATEST"));
  }

  @Test
  void fileIndexesBesideTheirFiles() throws IOException {
    flip(
        false,
        "file-index.bitmap.columns=text;file-index.bloom-filter.columns=id;"
            + "file-index.bloom-filter.id.items=100;file-index.in-manifest-threshold=0 b",
        "data.parquet.index");
  }

  @Test
  void fileIndexesInManifests() throws IOException {
    flip(false, "file-index.bitmap.columns=text", "manifest");
  }

  @Test
  void changelog() throws IOException {
    flip(false, "primary-key=id;bucket=1;changelog-producer=lookup", "changelog.parquet");
  }

  @Test
  void avroFiles() throws IOException {
    flip(false, "file.format=avro", "data.avro");
  }

  @Test
  void orcFiles() throws IOException {
    flip(false, "file.format=orc", "data.orc");
  }

  @Test
  void arrowLog() throws IOException {
    flip(false, "table.log.format=arrow", "data.arrow", "data.arrow.offsets");
  }

  @Test
  void indexedLog() throws IOException {
    flip(false, "table.log.format=indexed", "data.indexed");
  }

  @Test
  void aCutBetweenTheBlocksOfAnIndexManifestIsNamed() throws IOException {
    SampleTable.create(directory, true, "deletion-vectors.enabled=true");
    Table table = Tables.open(directory);
    String name = table.store().commitLog().latest().orElseThrow().manifests().index();
    Path file = directory.resolve("manifest").resolve(name);
    String whole = Files.readString(file, ISO_8859_1);
    String sync = whole.substring(whole.length() - 16);
    Files.writeString(file, whole.substring(0, whole.indexOf(sync)) + sync, ISO_8859_1);

    assertThatThrownBy(() -> Tables.read(table)).hasMessageContaining(file + " is damaged");
  }

  private void flipEveryKind(String options, String... amongThem) throws IOException {
    SampleTable table = SampleTable.create(directory, false, options);
    List<String> kinds = table.files().stream().map(FlippedBitTest::kind).distinct().toList();
    assertThat(kinds).contains(amongThem);
    flip(table, kinds);
  }

  private void flip(boolean partitioned, String options, String... kinds) throws IOException {
    flip(SampleTable.create(directory, partitioned, options), List.of(kinds));
  }

  /** Damages the newest file of each of these kinds. */
  private void flip(SampleTable table, List<String> kinds) throws IOException {
    for (String kind : kinds) {
      Map<String, Function<Table, Object>> questions = SampleTable.questions();
      if (kind.startsWith("index") && Tables.open(directory).schema().hasPrimaryKey()) {
        questions.put("upsert", table::rowsAfterUpsert);
      }
      Path newest =
          table.files().stream()
              .filter(file -> kind(file).equals(kind))
              .max(Comparator.comparingLong(file -> file.toFile().lastModified()))
              .orElseThrow();
      flip(newest, questions);
    }
  }

  private void flip(Path file, Map<String, Function<Table, Object>> questions) throws IOException {
    Map<String, Object> right = new HashMap<>();
    questions.forEach((name, question) -> right.put(name, question.apply(Tables.open(directory))));
    byte[] whole = Files.readAllBytes(file);
    boolean isSampled = !EVERY_BYTE && whole.length > SAMPLED_BYTES;
    int count = isSampled ? SAMPLED_BYTES : whole.length;
    int named = 0;
    for (int i = 0; i < count; i++) {
      int at = isSampled ? random.nextInt(whole.length) : i;
      int bit = random.nextInt(Byte.SIZE);
      byte[] damaged = whole.clone();
      damaged[at] ^= (byte) (1 << bit);
      store(file, damaged);
      String what = "bit %d of byte %d of %d in %s".formatted(bit, at, whole.length, file);
      boolean isNamed = false;
      for (Map.Entry<String, Function<Table, Object>> question : questions.entrySet()) {
        try {
          assertThat(question.getValue().apply(Tables.open(directory)))
              .as("%s, with %s", question.getKey(), what)
              .isEqualTo(right.get(question.getKey()));
        } catch (RuntimeException e) {
          assertThat(e)
              .as("%s, with %s", question.getKey(), what)
              .isInstanceOf(MillraceException.class)
              .hasMessageContaining(file.toString());
          isNamed = true;
        }
      }
      named += isNamed ? 1 : 0;
    }
    store(file, whole);
    // Hints are checked against the directory, and marks are empty.
    if (whole.length > Long.BYTES) {
      assertThat(named).as("errors, which show that %s is read", file).isPositive();
    }
    if (EVERY_BYTE) {
      System.out.printf("%s: %d flips, %d errors%n", kind(file), count, named);
    }
  }

  /** With a time that no cache has seen. */
  private void store(Path file, byte[] content) throws IOException {
    Files.write(file, content);
    Files.setLastModifiedTime(file, FileTime.fromMillis(1000 * ++flips));
  }

  private static String kind(Path file) {
    return file.getFileName().toString().replaceAll("(-[-0-9a-f]{36})?-[0-9]+", "");
  }
}
