package io.millrace.core.metadata;

import static io.millrace.core.testing.SampleMetadata.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.FlatVector;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.paimon.table.sink.FixedBucketRowKeyExtractor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BucketFunctionTest {
  @TempDir Path warehouse;

  @ParameterizedTest
  @ValueSource(strings = {"default", "hive"})
  void agreesWithPaimonForEveryType(String function) throws Exception {
    List<AtomicType> types =
        RandomData.ATOMIC_TYPES.stream()
            .filter(type -> function.equals("default") || !type.kind().isTimestamp())
            .toList();
    for (AtomicType type : types) {
      compare(function, List.of(type));
    }
    compare(function, types);
  }

  @Test
  void modAgreesWithPaimon() throws Exception {
    compare("mod", List.of(AtomicType.INT));
    compare("mod", List.of(AtomicType.BIGINT));
  }

  @ParameterizedTest
  @ValueSource(strings = {"mod", "hive", "crc"})
  void refusesAFunctionThatItCannotCompute(String function) {
    TableSchema schema =
        schema(
            List.of(new Field(0, "at", AtomicType.of(TypeKind.TIMESTAMP, 6))),
            "bucket-key",
            "at",
            "bucket-function.type",
            function);

    assertThat(BucketFunction.find(schema)).isEmpty();
    assertThatThrownBy(() -> BucketFunction.of(schema))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll("'bucket-function.type' = '" + function + "'", "TIMESTAMP(6)");
  }

  private void compare(String function, List<AtomicType> types) throws Exception {
    int total = 1009;
    RandomData random = new RandomData(1);
    List<Field> fields = types.stream().map(random::field).toList();
    TableSchema schema =
        schema(
            fields,
            "bucket",
            Integer.toString(total),
            "bucket-function.type",
            function,
            "bucket-key",
            fields.stream().map(Field::name).collect(Collectors.joining(",")));
    FixedBucketRowKeyExtractor paimon =
        new FixedBucketRowKeyExtractor(PaimonStore.create(warehouse, schema).table().schema());
    List<List<Object>> rows = random.rows(fields, 300);
    int[] buckets = new int[rows.size()];

    BucketFunction.of(schema)
        .assign(
            Rows.toBatch(fields, rows).columns().toArray(FlatVector[]::new),
            rows.size(),
            total,
            buckets);

    for (int i = 0; i < buckets.length; i++) {
      paimon.setRecord(PaimonRows.toRow(fields, rows.get(i)));
      assertThat(buckets[i]).as("%s of %s", rows.get(i), types).isEqualTo(paimon.bucket());
    }
  }
}
