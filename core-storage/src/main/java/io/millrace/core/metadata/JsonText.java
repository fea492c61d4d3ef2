package io.millrace.core.metadata;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.core.value.Field;
import java.util.List;
import java.util.Map;

/** Parts of a schema as its file spells them, each on one line. */
public final class JsonText {
  private JsonText() {}

  public static String ofFields(List<Field> fields) {
    ObjectNode parent = JsonNodeFactory.instance.objectNode();
    TypeJson.writeFields(parent, fields);
    Json.dropNulls(parent);
    return parent.get("fields").toString();
  }

  public static String ofNames(List<String> names) {
    ArrayNode array = JsonNodeFactory.instance.arrayNode();
    names.forEach(array::add);
    return array.toString();
  }

  public static String ofOptions(Map<String, String> options) {
    ObjectNode object = JsonNodeFactory.instance.objectNode();
    options.forEach(object::put);
    return object.toString();
  }
}
