package io.millrace.core.metadata;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.io.StorageException;
import io.millrace.core.io.codec.ChecksumText;
import io.millrace.core.value.Location;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object of a metadata file, read strictly. An absent key and {@code null} are alike, and a
 * value of the wrong kind is reported as damage to the file.
 */
public record Json(Location file, JsonNode node) {
  private static final int NEWEST_VERSION = 3;
  private static final ObjectMapper MAPPER =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  public Json {
    if (!node.isObject()) {
      throw StorageException.damaged(file, "a JSON object is missing");
    }
  }

  public static Json parse(Location file, byte[] content) {
    Json json;
    try {
      json = new Json(file, MAPPER.readTree(content));
    } catch (IOException e) {
      throw StorageException.damaged(file, e);
    }
    if (!Checksum.matches(content, json.node)) {
      throw json.damaged(
          "it does not match its checksum (after an edit by hand, remove its member '%s')"
              .formatted(ChecksumText.KEY));
    }
    if (json.version() > NEWEST_VERSION) {
      throw json.unsupported("format version " + json.version());
    }
    return json;
  }

  /** Parses a schema or snapshot file, which repeats the id in its name. */
  public static Json parse(Location file, byte[] content, long id) {
    Json json = parse(file, content);
    if (json.number("id") != id) {
      throw json.damaged("it holds the id " + json.number("id"));
    }
    return json;
  }

  /** Begins a schema or snapshot file. */
  static ObjectNode newFile(long id) {
    return MAPPER.createObjectNode().put("version", NEWEST_VERSION).put("id", id);
  }

  /** Adds a checksum, and leaves out nulls, which Paimon would read as the text "null". */
  public static byte[] toBytes(ObjectNode root) {
    dropNulls(root);
    Checksum.reserve(root);
    try {
      return Checksum.fillIn(MAPPER.writerWithDefaultPrettyPrinter().writeValueAsBytes(root));
    } catch (JsonProcessingException e) {
      throw new IllegalStateException("A tree of plain values must be printable", e);
    }
  }

  public long version() {
    return Objects.requireNonNullElse(numberOrNull("version"), 1L);
  }

  public JsonNode value(String key) {
    if (!node.hasNonNull(key)) {
      throw damaged("it lacks '" + key + "'");
    }
    return node.get(key);
  }

  public long number(String key) {
    JsonNode value = value(key);
    require(value.isIntegralNumber() && value.canConvertToLong(), key, "a whole number");
    return value.longValue();
  }

  int smallNumber(String key) {
    require(value(key).isInt(), key, "a 32-bit number");
    return value(key).intValue();
  }

  public @Nullable Long numberOrNull(String key) {
    return node.hasNonNull(key) ? number(key) : null;
  }

  String text(String key) {
    require(value(key).isTextual(), key, "text");
    return value(key).textValue();
  }

  @Nullable String textOrNull(String key) {
    return node.hasNonNull(key) ? text(key) : null;
  }

  List<String> texts(String key) {
    List<JsonNode> elements = elements(key);
    require(elements.stream().allMatch(JsonNode::isTextual), key, "a list of names");
    return elements.stream().map(JsonNode::textValue).toList();
  }

  List<Json> objects(String key) {
    return elements(key).stream().map(element -> new Json(file, element)).toList();
  }

  Map<String, String> textMap(String key) {
    require(value(key).isObject(), key, "an object");
    Map<String, String> map = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> entry : value(key).properties()) {
      require(entry.getValue().isValueNode(), entry.getKey(), "text");
      if (!entry.getValue().isNull()) {
        map.put(entry.getKey(), entry.getValue().asText());
      }
    }
    return map;
  }

  StorageException damaged(String problem) {
    return StorageException.damaged(file, problem);
  }

  public UnsupportedFeatureException unsupported(String feature) {
    return new UnsupportedFeatureException(
        "read " + file, feature, "Use the engine that wrote this table.");
  }

  private List<JsonNode> elements(String key) {
    require(value(key).isArray(), key, "a list");
    List<JsonNode> elements = new ArrayList<>();
    value(key).forEach(elements::add);
    return elements;
  }

  private void require(boolean holds, String key, String expected) {
    if (!holds) {
      throw damaged("'%s' is not %s".formatted(key, expected));
    }
  }

  static void dropNulls(JsonNode parent) {
    parent.properties().removeIf(entry -> entry.getValue().isNull());
    parent.forEach(Json::dropNulls);
  }

  /**
   * The last member of the JSON files that Millrace writes: the checksum of all before it. An
   * engine that parses such a file and writes another drops the member. One that copies the text
   * may drop its line breaks, as Paimon does, so white space does not count.
   */
  private static final class Checksum {
    private Checksum() {}

    /** Adds the member to an object that is about to be printed. */
    static void reserve(ObjectNode root) {
      root.remove(ChecksumText.KEY);
      root.put(ChecksumText.KEY, ChecksumText.BLANK);
    }

    /** Gives the member its value in the printed object. */
    static byte[] fillIn(byte[] content) {
      String text = new String(content, ISO_8859_1);
      ChecksumText.put(of(content), content, text.lastIndexOf(ChecksumText.BLANK));
      return content;
    }

    /** True also for a file without a checksum. */
    static boolean matches(byte[] content, JsonNode root) {
      JsonNode stored = root.get(ChecksumText.KEY);
      return stored == null || stored.asText().equals(ChecksumText.of(of(content)));
    }

    private static CRC32C of(byte[] content) {
      int end = new String(content, ISO_8859_1).lastIndexOf('"' + ChecksumText.KEY + '"');
      CRC32C crc = new CRC32C();
      for (int i = 0; i < end; i++) {
        byte next = content[i];
        if (next != ' ' && next != '\t' && next != '\n' && next != '\r') {
          crc.update(next);
        }
      }
      return crc;
    }
  }
}
