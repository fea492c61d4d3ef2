package io.millrace.core.format.orc;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcUtils;
import org.apache.orc.TypeDescription;

/**
 * The names of a struct's members in a footer. The library writes a name as it is, but parses it as
 * if it were in backticks, so Paimon finds a name with a backtick only if that is stored quoted.
 */
final class FieldNames {
  /** Marks a member whose stored name is quoted. */
  private static final String QUOTED = "millrace.quoted-name";

  private static final String TICK = "`";

  private FieldNames() {}

  static void add(TypeDescription struct, String name, TypeDescription member) {
    if (needsQuotes(name)) {
      struct.addField(quoted(name), member.setAttribute(QUOTED, "1"));
    } else {
      struct.addField(name, member);
    }
  }

  /** The schema of a footer, with each name as its writer meant it. */
  static TypeDescription schemaOf(List<OrcProto.Type> types) throws IOException {
    OrcUtils.isValidTypeTree(types, 0);
    List<OrcProto.Type> parsable = new ArrayList<>();
    for (OrcProto.Type type : types) {
      OrcProto.Type.Builder copy = type.toBuilder();
      for (int i = 0; i < Math.min(type.getFieldNamesCount(), type.getSubtypesCount()); i++) {
        if (types.get(type.getSubtypes(i)).getAttributesList().stream()
            .noneMatch(attribute -> attribute.getKey().equals(QUOTED))) {
          copy.setFieldNames(i, quoted(type.getFieldNames(i)));
        }
      }
      parsable.add(copy.build());
    }
    return OrcUtils.convertTypeFromProtobuf(parsable, 0);
  }

  /** Whether Paimon would take the name for another, if it is stored as it is. */
  static boolean needsQuotes(String name) {
    return name.contains(TICK);
  }

  private static String quoted(String name) {
    return TICK + name.replace(TICK, TICK + TICK) + TICK;
  }
}
