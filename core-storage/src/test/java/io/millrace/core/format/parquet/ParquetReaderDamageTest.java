package io.millrace.core.format.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.io.StorageException;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.format.AesGcmV1;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.EncryptionAlgorithm;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

class ParquetReaderDamageTest {
  private static final List<Field> ID = List.of(new Field(0, "id", AtomicType.BIGINT));

  @TempDir Path directory;
  private MemoryFile numbers;

  @BeforeEach
  void writeNumbers() throws IOException {
    LibraryWriter writer = new LibraryWriter(directory);
    writer.properties.withDictionaryEncoding(false).withPageRowCountLimit(100);
    writer.codec = CompressionCodecName.UNCOMPRESSED;
    List<List<Object>> rows = IntStream.range(0, 200).mapToObj(Rows::of).toList();
    numbers = writer.write(RandomSchemas.parse("required int64 id;"), ID, rows);
  }

  @Test
  void namesAndClosesATruncatedFile() {
    for (int length = 0; length < numbers.bytes.length; length += 7) {
      MemoryFile cut = new MemoryFile(Arrays.copyOf(numbers.bytes, length));
      assertThatThrownBy(() -> cut.readAll(ID))
          .isInstanceOf(StorageException.class)
          .hasMessageContaining("/table/data-1.parquet is damaged");
      assertThat(cut.closed).isTrue();
    }
  }

  @Test
  void verifiesTheChecksumsOfWantedPagesOnly() throws IOException {
    numbers.bytes[400] ^= 1;
    for (MemoryFile file : List.of(numbers, numbers.withoutPageIndexes())) {
      assertThatThrownBy(() -> file.readAll(ID))
          .hasMessageContaining("data-1.parquet is damaged: a page of 'id' fails its checksum");
      try (ParquetReader reader = ParquetReader.open(file)) {
        assertThat(MemoryFile.readRows(reader, ID, RoaringBitmap.bitmapOf(150), 1))
            .containsExactly(Rows.of(150));
      }
    }
  }

  @Test
  void reportsAnyFailureWithTheNameOfTheFile() throws IOException {
    int failures = 0;
    for (int seed = 0; seed < 30; seed++) {
      RandomData data = new RandomData(seed);
      List<Field> fields = data.fields(3, 2);
      List<List<Object>> rows = data.rows(fields, 80);
      MemoryFile whole =
          new LibraryWriter(directory)
              .randomize(data)
              .write(new RandomSchemas(data).of(fields), fields, rows);
      byte[] bytes = (data.oneIn(2) ? whole : whole.withoutPageIndexes()).bytes;
      for (int round = 0; round < 100; round++) {
        byte[] damaged = bytes.clone();
        int at = data.random().nextInt(bytes.length - 4);
        byte garbage = (byte) (data.oneIn(3) ? -1 : data.random().nextInt());
        Arrays.fill(damaged, at, at + 1 + data.random().nextInt(4), garbage);
        try (ParquetReader reader = ParquetReader.open(new MemoryFile(damaged))) {
          RoaringBitmap all = RoaringBitmap.bitmapOfRange(0, rows.size());
          reader.candidates(data.predicate(fields, rows), all);
          MemoryFile.readRows(reader, fields, all, 50);
        } catch (RuntimeException e) {
          assertThat(e)
              .as("seed %d, round %d", seed, round)
              .isInstanceOf(MillraceException.class)
              .hasMessageContaining("/table/data-1.parquet");
          failures++;
        }
      }
    }
    assertThat(failures).isGreaterThan(1000);
  }

  @Test
  void refusesEncryptedFiles() throws IOException {
    EncryptionAlgorithm algorithm = EncryptionAlgorithm.AES_GCM_V1(new AesGcmV1());
    MemoryFile plainFooter =
        numbers.withFooter(footer -> footer.setEncryption_algorithm(algorithm));
    numbers.bytes[numbers.bytes.length - 1] = 'E';
    for (MemoryFile file : List.of(numbers, plainFooter)) {
      assertThatThrownBy(() -> file.readAll(ID))
          .isInstanceOf(UnsupportedFeatureException.class)
          .hasMessageContaining("encrypted Parquet files");
    }
  }

  @Test
  void refusesOtherCodecsByName() throws IOException {
    MemoryFile file = numbers.withFooter(footer -> chunk(footer).setCodec(CompressionCodec.BROTLI));
    assertThatThrownBy(() -> file.readAll(ID))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContaining("codec BROTLI");
  }

  @Test
  void checksLengthsBeforeAllocating() throws IOException {
    MemoryFile file =
        numbers.withFooter(footer -> chunk(footer).setTotal_compressed_size(Integer.MAX_VALUE));
    assertThatThrownBy(() -> file.readAll(ID))
        .hasMessageContaining("a column lies outside the file");
  }

  private static ColumnMetaData chunk(FileMetaData footer) {
    return footer.getRow_groups().get(0).getColumns().get(0).getMeta_data();
  }
}
