package io.millrace.spark.source;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.SharedValues;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BytesViewTest {
  // Each entry follows four bytes, as in a dictionary page.
  private static final long[] ENTRIES = {
    BytesVector.slice(4, 0), BytesVector.slice(8, 1), BytesVector.slice(13, 2)
  };

  private final ColumnView view = ColumnView.of(AtomicType.STRING);

  @Test
  void stringsOfADictionaryAreMadeOnceAndNeverMixedUp() {
    BytesVector first = eachEntryTwiceAndNull("........a....bc");
    BytesVector second = eachEntryTwiceAndNull("........x....yz");
    for (int turn = 0; turn < 2; turn++) {
      assertThat(show(first)).containsExactly("", "a", "bc", "", "a", "bc", null);
      assertThat(view.getUTF8String(5)).isSameAs(view.getUTF8String(2));
      assertThat(show(second)).containsExactly("", "x", "yz", "", "x", "yz", null);
    }
    second.append("new".getBytes(US_ASCII), 0, 3);
    assertThat(show(second)).containsExactly("", "x", "yz", "", "x", "yz", null, "new");
  }

  private List<String> show(BytesVector vector) {
    view.bind(vector);
    return IntStream.range(0, vector.size())
        .mapToObj(row -> Objects.toString(view.getUTF8String(row), null))
        .toList();
  }

  private static BytesVector eachEntryTwiceAndNull(String page) {
    byte[] data = page.getBytes(US_ASCII);
    BytesVector vector = new BytesVector();
    vector.reserve(2 * ENTRIES.length);
    Arrays.setAll(vector.slots(), row -> ENTRIES[row % ENTRIES.length]);
    vector.advance(2 * ENTRIES.length, data);
    vector.share(new SharedValues(data));
    vector.appendNull();
    return vector;
  }
}
