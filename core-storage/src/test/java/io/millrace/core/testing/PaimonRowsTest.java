package io.millrace.core.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.VariantType;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PaimonRowsTest {
  @Test
  void typesAndRowsSurviveTheRoundTrip() {
    for (long seed = 0; seed < 30; seed++) {
      RandomData data = new RandomData(seed);
      List<Field> fields = new ArrayList<>(data.fields(8, 3));
      fields.add(data.field(MapType.multiset(AtomicType.STRING)));
      assertThat(PaimonRows.fromRowType(PaimonRows.toRowType(fields)))
          .as("seed %d", seed)
          .isEqualTo(fields);
      for (List<Object> row : data.rows(fields, 20)) {
        assertThat(PaimonRows.fromRow(fields, PaimonRows.toRow(fields, row)))
            .as("seed %d", seed)
            .isEqualTo(row);
      }
    }
  }

  @Test
  void variantsSurviveTheRoundTrip() {
    List<Field> fields = List.of(new Field(0, "v", new VariantType(true)));
    List<Object> row = List.of(PaimonRows.variant("{\"a\": [1, null]}"));
    assertThat(PaimonRows.fromRow(fields, PaimonRows.toRow(fields, row))).isEqualTo(row);
  }
}
