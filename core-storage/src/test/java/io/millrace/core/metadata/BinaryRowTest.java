package io.millrace.core.metadata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.SampleMetadata;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.FlatVector;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.utils.SerializationUtils;
import org.junit.jupiter.api.Test;

class BinaryRowTest {
  @Test
  void hasTheBytesAndHashOfPaimon() {
    for (int seed = 0; seed < 200; seed++) {
      RandomData random = new RandomData(seed);
      // The header grows after 56 and 120 fields.
      List<Field> fields = random.fields(random.oneOf(List.of(1, 2, 5, 56, 57, 120, 121)), 0);
      List<List<Object>> rows = random.rows(fields, 10);
      FlatVector[] columns = Rows.toBatch(fields, rows).columns().toArray(FlatVector[]::new);
      BinaryRowEncoder encoder = new BinaryRowEncoder(fields);
      for (int i = 0; i < rows.size(); i++) {
        org.apache.paimon.data.BinaryRow theirs =
            new InternalRowSerializer(PaimonRows.toRowType(fields))
                .toBinaryRow(PaimonRows.toRow(fields, rows.get(i)));
        byte[] wrapped = SerializationUtils.serializeBinaryRow(theirs);

        encoder.encode(columns, i);

        assertThat(encoder.toRow().wrap().array()).as("seed %d", seed).isEqualTo(wrapped);
        assertThat(encoder.hash()).as("seed %d", seed).isEqualTo(theirs.hashCode());
        assertThat(BinaryRow.unwrap(new ByteReader(wrapped)).values(fields))
            .as("seed %d", seed)
            .isEqualTo(rows.get(i));
      }
    }
  }

  @Test
  void theEmptyRowIsTwelveZeros() {
    assertThat(BinaryRow.EMPTY.wrap().array()).isEqualTo(new byte[12]);
    assertThat(BinaryRow.of(List.of(), List.of())).isEqualTo(BinaryRow.EMPTY);
  }

  @Test
  void ordersByValueWithNullsFirst() {
    List<Field> fields =
        List.of(new Field(0, "n", AtomicType.INT), new Field(1, "s", AtomicType.STRING));
    List<BinaryRow> ascending =
        Stream.of(
                Rows.of(null, "z"),
                Rows.of(-1, "z"),
                Rows.of(1, "\uFF5A"),
                Rows.of(1, "\uD83D\uDE00"),
                Rows.of(256, ""))
            .map(row -> SampleMetadata.project(fields, fields, row))
            .toList();

    assertThat(ascending).isSortedAccordingTo(BinaryRow.comparator(fields));
  }

  @Test
  void refusesARowTooShortForItsFields() {
    assertThatThrownBy(
            () -> BinaryRow.unwrap(new ByteReader(ByteBuffer.allocate(12).putInt(0, 3).array())))
        .hasMessageContaining("too short for 3 fields");
  }
}
