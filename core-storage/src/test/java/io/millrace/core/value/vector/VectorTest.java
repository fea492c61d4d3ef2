package io.millrace.core.value.vector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class VectorTest {
  static LongStream seeds() {
    return LongStream.range(0, 100);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void copiesAndRetainsRowsOfAnyType(long seed) {
    RandomData data = new RandomData(seed);
    List<Field> fields = data.fields(1, 3);
    List<List<Object>> rows = data.rows(fields, 40);
    Vector source = Rows.toBatch(fields, rows).column(0);
    int[] shuffled = data.random().ints(25, 0, rows.size()).toArray();

    Vector copy = Vectors.of(fields.get(0).type());
    copy.appendRange(source, 0, 9);
    copy.clear();
    copy.appendRange(source, 5, 20);
    copy.appendRows(source, shuffled, 3, 25);
    List<List<Object>> expected = new ArrayList<>(rows.subList(5, 20));
    Arrays.stream(shuffled, 3, 25).mapToObj(rows::get).forEach(expected::add);
    assertThat(rowsOf(copy)).isEqualTo(expected);

    int[] kept = IntStream.range(0, copy.size()).filter(row -> data.oneIn(2)).toArray();
    copy.retain(kept, kept.length);
    copy.appendRange(source, 0, 10);
    assertThat(rowsOf(copy))
        .isEqualTo(
            Stream.concat(Arrays.stream(kept).mapToObj(expected::get), rows.stream().limit(10))
                .toList());
  }

  @Test
  void borrowsOneBufferAndCopiesWhenASecondArrives() {
    byte[] first = "north".getBytes(UTF_8);
    byte[] second = "south".getBytes(UTF_8);
    BytesVector vector = new BytesVector();
    vector.reserve(2);

    vector.slots()[0] = BytesVector.slice(0, 3);
    vector.advance(1, first);
    assertThat(vector.data()).isSameAs(first);

    vector.slots()[1] = BytesVector.slice(1, 3);
    vector.advance(1, second);
    Arrays.fill(first, (byte) 0);
    Arrays.fill(second, (byte) 0);
    assertThat(rowsOf(vector)).containsExactly(Rows.of("nor"), Rows.of("out"));
  }

  private static List<List<Object>> rowsOf(Vector vector) {
    return Rows.from(new Batch(List.of(vector), vector.size()));
  }
}
