package io.millrace.core.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.catalog.Features;
import io.millrace.core.io.LocalStorage;
import io.millrace.core.io.StorageException;
import io.millrace.core.options.Options;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.SampleMetadata;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.MapType;
import io.millrace.core.value.VariantType;
import io.millrace.core.value.table.TableSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaStoreTest {
  @TempDir Path root;

  @Test
  void schemasOfEveryTypeSurviveBothDirections() throws Exception {
    for (int seed = 0; seed < 10; seed++) {
      RandomData data = new RandomData(seed);
      List<Field> fields = new ArrayList<>(data.fields(6, 3));
      RandomData.ATOMIC_TYPES.forEach(type -> fields.add(data.field(type)));
      fields.add(data.field(new VariantType(false)));
      fields.add(data.field(MapType.multiset(AtomicType.STRING)));
      TableSchema ours = SampleMetadata.schema(fields, "owner", "Zo\u00eb \"Z\"");
      Path place = root.resolve("t" + seed);
      SchemaStore store = new SchemaStore(new LocalStorage(false), Location.of(place));

      CommitLog log =
          TableStore.of(new LocalStorage(false), Location.of(place), "t", ours, Features.HOOKS)
              .commitLog();
      assertThat(log.publish(ours)).isTrue();
      assertThat(log.publish(ours.withOptions(Options.EMPTY))).isFalse();
      assertThat(store.read(0)).as("seed %d", seed).isEqualTo(ours);

      String stored = Files.readString(place.resolve("schema/schema-0"));
      var theirs = org.apache.paimon.schema.TableSchema.fromJson(stored);
      assertThat(theirs.logicalRowType().getFields())
          .as("seed %d", seed)
          .isEqualTo(PaimonRows.toRowType(fields).getFields());
      assertThat(theirs.comment()).isNull();
      Files.writeString(place.resolve("schema/schema-0"), theirs.toString());
      assertThat(store.read(0)).as("seed %d", seed).isEqualTo(ours);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          integer not null               | INT NOT NULL
          INT NULL                       | INT
          double  precision              | DOUBLE
          DEC                            | DECIMAL(10, 0)
          numeric(7)                     | DECIMAL(7, 0)
          DECIMAL(38,18)                 | DECIMAL(38, 18)
          VARCHAR                        | VARCHAR(1)
          VARCHAR(2147483647)            | STRING
          VARBINARY(2147483647)          | BYTES
          TIME                           | TIME(0)
          TIMESTAMP WITHOUT TIME ZONE    | TIMESTAMP(6)
          TIMESTAMP_LTZ(3) NOT NULL      | TIMESTAMP(3) WITH LOCAL TIME ZONE NOT NULL
          TIMESTAMP WITH LOCAL TIME ZONE | TIMESTAMP(6) WITH LOCAL TIME ZONE
          """)
  void readsOtherSpellings(String spelling, String expected) throws IOException {
    assertThat(read(schema(3, '"' + spelling + '"')).fields().get(0).type()).hasToString(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"BLOB\"",
        "\"GEOMETRY(OGC:CRS84)\"",
        "\"DECIMAL(39, 0)\"",
        "{\"type\":\"VECTOR\",\"element\":\"FLOAT\",\"length\":3}",
        "{\"type\":\"ARRAY\",\"element\":\"BLOB\"}"
      })
  void refusesUnknownTypes(String type) {
    assertThatThrownBy(() -> read(schema(3, type)))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageMatching(".*type (BLOB|GEOMETRY|DECIMAL|VECTOR).* of column 'a'.*");
  }

  @Test
  void oldVersionsHaveTheirOwnDefaults() throws IOException {
    assertThat(read(schema(1, "\"INT\"").replace("\"version\":1,", "")).options().asMap())
        .isEqualTo(Map.of("bucket", "1", "file.format", "orc"));
    assertThat(read(schema(2, "\"INT\"")).options().asMap())
        .isEqualTo(Map.of("file.format", "orc"));
    assertThat(read(schema(3, "\"INT\"")).options().asMap()).isEmpty();
    assertThatThrownBy(() -> read(schema(4, "\"INT\"")))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContaining("format version 4");
  }

  @Test
  void ignoresStoredKeysThatPaimonIgnored() throws IOException {
    String json = schema(3, "\"INT\"").replace("{}", "{\"BUCKET\":\"4\",\"Owner\":\"me\"}");
    assertThat(read(json).options().asMap()).isEqualTo(Map.of("Owner", "me"));
  }

  @Test
  void namesADamagedFile() {
    String good = schema(3, "\"INT\"");
    for (String bad :
        List.of(
            "",
            "[]",
            good.substring(0, 40),
            good + "}",
            good.replace("\"fields\"", "\"other\""),
            good.replaceFirst("\"id\":0", "\"id\":7"),
            good.replace("\"primaryKeys\":[]", "\"primaryKeys\":[\"b\"]"),
            schema(3, "5"))) {
      assertThatThrownBy(() -> read(bad), bad)
          .isInstanceOf(StorageException.class)
          .hasMessageContaining("schema-0 is damaged");
    }
  }

  @Test
  void theLatestIsTheHighestNumber() throws IOException {
    read(schema(3, "\"INT\""));
    for (String id : List.of("2", "10")) {
      Files.writeString(
          root.resolve("schema/schema-" + id),
          schema(3, "\"INT\"").replaceFirst("\"id\":0", "\"id\":" + id));
    }
    Files.writeString(root.resolve("schema/schema-11.bak"), "");
    assertThat(store().latest().orElseThrow().id()).isEqualTo(10);
  }

  private TableSchema read(String json) throws IOException {
    Files.writeString(Files.createDirectories(root.resolve("schema")).resolve("schema-0"), json);
    return store().read(0);
  }

  private SchemaStore store() {
    return new SchemaStore(new LocalStorage(false), Location.of(root));
  }

  private static String schema(int version, String type) {
    return """
        {"version":%d,"id":0,"fields":[{"id":0,"name":"a","type":%s}],"highestFieldId":0,
         "partitionKeys":[],"primaryKeys":[],"options":{},"comment":null}"""
        .formatted(version, type);
  }
}
