package io.millrace.core.damage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.api.Table;
import io.millrace.core.maintenance.Tags;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.paimon.consumer.Consumer;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A healthy file is read or refused by name, and is never called damaged. */
class HealthyFileTest {
  private static final int SYNC_BYTES = 16;

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"null", "zstandard", "deflate", "snappy", "bzip2"})
  void passesOverEmptyBlocksButNotOverOneWhoseCountIsLost(String codec) throws IOException {
    Table table = create("");
    Path list = rewriteList(table, codec, 2);
    byte[] whole = Files.readAllBytes(list);
    int firstBlock = firstBlock(whole);
    ByteArrayOutputStream padded = new ByteArrayOutputStream();
    padded.write(whole, 0, firstBlock);
    for (byte[] blocks :
        List.of(Arrays.copyOfRange(whole, firstBlock, whole.length), new byte[0])) {
      padded.write(new byte[2]);
      padded.write(whole, firstBlock - SYNC_BYTES, SYNC_BYTES);
      padded.write(blocks);
    }
    Files.write(list, padded.toByteArray());
    assertThat(readList(table, list)).hasSize(1);

    whole[firstBlock] = 0;
    Files.write(list, whole);
    assertThatThrownBy(() -> readList(table, list)).hasMessageContaining(list + " is damaged");
  }

  @Test
  void refusesAManifestListOfALaterVersionOrAnotherCodec() throws IOException {
    Table table = create("");
    Path list = rewriteList(table, "snappy", 3);
    assertRefused(() -> readList(table, list), list, "manifests of format version 3");

    Files.writeString(
        list, Files.readString(list, ISO_8859_1).replace("snappy", "brotli"), ISO_8859_1);
    assertRefused(() -> readList(table, list), list, "the Avro codec 'brotli'");
  }

  @Test
  void refusesAParquetEncodingOfALaterRelease() throws IOException {
    Table table = create("parquet.enable.dictionary=false");
    Path file = only("p=0/bucket-0", ".parquet");
    // In each page's header, the encoding PLAIN is followed by two of RLE.
    String content = Files.readString(file, ISO_8859_1).replace("MLC1", "none");
    Files.writeString(file, content.replace("\25\0\25\6\25\6", "\25\100\25\6\25\6"), ISO_8859_1);

    assertRefused(() -> Tables.read(table), file, "the Parquet encoding");
  }

  @Test
  void passesOverAFileIndexOfALaterVersion() throws IOException {
    Table table = create("file-index.bitmap.columns=v;file-index.in-manifest-threshold=0 b");
    Path sidecar = only("p=0/bucket-0", ".index");
    Files.write(
        sidecar, ByteBuffer.wrap(Files.readAllBytes(sidecar)).putInt(Long.BYTES, 2).array());
    Field column = PaimonTable.FIELDS.get(2);
    Predicate filter = Predicate.test(column, Domain.equalTo(AtomicType.INT, Value.ofLong(1)));

    assertThat(Tables.read(table.newestVersion(), PaimonTable.FIELDS, filter, 1)).hasSize(1);
  }

  @Test
  void noChecksumGoesStaleWhenPaimonCopiesOrRewritesOurFiles() throws Exception {
    Table table = create("primary-key=p,k;bucket=1;deletion-vectors.enabled=true");
    Tables.write(table, List.of(Rows.of(0, 1, 5)));
    new Tags(table.store()).create("ours", null, null);
    table.store().consumers().save("reader", 2);
    PaimonTable paimon = new PaimonTable(directory);

    paimon.inPaimon().createTag("theirs");
    paimon.inPaimon().renameTag("ours", "renamed");
    paimon.inPaimon().createBranch("side", "renamed");
    paimon
        .inPaimon()
        .schemaManager()
        .commitChanges(org.apache.paimon.schema.SchemaChange.setOption("owner", "me"));
    try (TableCommitImpl commit =
        paimon.inPaimon().copy(Map.of("manifest.merge-min-count", "1")).newCommit("merger")) {
      commit.compactManifests();
    }
    paimon.insert(List.of(Rows.of(1, 3, 3)));

    List<List<Object>> tagged = List.of(Rows.of(0, 1, 5), Rows.of(0, 2, 2));
    Table reopened = Tables.open(directory);
    assertThat(Tables.read(reopened)).hasSize(3).containsAll(tagged);
    assertThat(reopened.store().tags().all()).hasSize(2);
    assertThat(reopened.store().schemas().all()).hasSize(2);
    assertThat(Tables.read(reopened.onBranch("side"))).hasSameElementsAs(tagged);
    assertThat(paimon.inPaimon().consumerManager().consumer("reader").map(Consumer::nextSnapshot))
        .contains(2L);

    paimon.inPaimon().fastForward("side");
    assertThat(Tables.read(Tables.open(directory))).hasSameElementsAs(tagged);
  }

  @Test
  void aSchemaMayLoseItsLineBreaksOrBeEditedOnceItsChecksumIsRemoved() throws IOException {
    create("owner=Ada L");
    Path schema = directory.resolve("schema/schema-0");
    String oneLine = Files.readString(schema).replaceAll("\\R", "");
    Files.writeString(schema, oneLine);
    assertThat(Tables.read(Tables.open(directory))).hasSize(2);

    String edited = oneLine.replace("Ada", "Bob");
    Files.writeString(schema, edited);
    assertThatThrownBy(() -> Tables.open(directory))
        .hasMessageContainingAll(
            schema + " is damaged", "remove its member 'millrace.checksum.v1'");
    Files.writeString(schema, edited.replaceAll(", *\"millrace.checksum.v1[^}]*", ""));
    assertThat(Tables.open(directory).schema().options().asMap()).containsEntry("owner", "Bob L");
  }

  private Table create(String options) {
    Table table =
        Tables.create(directory, PaimonTable.FIELDS, List.of("p"), Tables.options(options));
    Tables.write(table, List.of(Rows.of(0, 1, 1), Rows.of(0, 2, 2)));
    return table;
  }

  private Path only(String place, String suffix) {
    return new SampleTable(directory.resolve(place))
        .files().stream().filter(file -> file.toString().endsWith(suffix)).findAny().orElseThrow();
  }

  /** The newest delta list as another engine might write it. */
  private Path rewriteList(Table table, String codec, int version) throws IOException {
    String name = table.store().commitLog().latest().orElseThrow().manifests().delta().name();
    Path copy = directory.resolve("manifest/copy");
    try (DataFileReader<GenericRecord> in =
            new DataFileReader<>(copy.resolveSibling(name).toFile(), new GenericDatumReader<>());
        DataFileWriter<GenericRecord> out = new DataFileWriter<>(new GenericDatumWriter<>())) {
      out.setCodec(CodecFactory.fromString(codec)).create(in.getSchema(), copy.toFile());
      for (GenericRecord manifest : in) {
        manifest.put("_VERSION", version);
        out.append(manifest);
      }
    }
    return copy;
  }

  private static List<?> readList(Table table, Path list) {
    return table
        .store()
        .manifests()
        .readList(new Snapshot.ListFile(list.getFileName().toString(), null));
  }

  private static int firstBlock(byte[] avro) {
    String text = new String(avro, ISO_8859_1);
    return text.indexOf(text.substring(text.length() - SYNC_BYTES)) + SYNC_BYTES;
  }

  private static void assertRefused(ThrowingCallable read, Path file, String feature) {
    assertThatThrownBy(read)
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll(file.toString(), feature)
        .hasMessageNotContaining("damaged");
  }
}
