package io.millrace.core.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.millrace.core.io.codec.AvroContainer;
import io.millrace.core.io.codec.AvroSkipper;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.FormatException;
import io.millrace.core.io.codec.UnknownFormatException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * How one value lies in a manifest, worked out once for each file by matching its schema to ours by
 * field name. Releases differ in which fields they write, and in which they wrap in a union.
 */
final class FieldPlan {
  private static final int NO_UNION = -1;

  /** Parsing a schema takes longer than reading a small manifest, and writers have few of them. */
  private static final Cache<Schemas, FieldPlan> PLANS =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(64).build();

  private final String name;
  private final AvroSkipper skipper;
  private final Schema.Type type;
  private final boolean known;
  private final boolean required;
  private final int valueBranch;
  private final FieldPlan[] parts;
  // Of a record: where each stored field is among the parts.
  private final Map<String, Integer> positions = new HashMap<>();

  /** Plans a value, where {@code expected} is null for one that we do not know. */
  FieldPlan(String name, Schema stored, @Nullable Schema expected) {
    // Decoders find fields by name, which is quickest for the identical string.
    this.name = name.intern();
    skipper = new AvroSkipper(stored);
    known = expected != null;
    required = expected != null && !expected.isUnion();
    valueBranch = known && stored.isUnion() ? valueBranch(stored) : NO_UNION;
    type = known ? withoutNull(stored).getType() : Schema.Type.NULL;
    parts = expected == null ? new FieldPlan[0] : plan(withoutNull(stored), withoutNull(expected));
    for (FieldPlan part : parts) {
      positions.put(part.name, positions.size());
    }
  }

  /** The plan of a file's records. */
  static FieldPlan of(AvroContainer file, Schema expected) {
    return PLANS.get(new Schemas(file.schema(), expected), Schemas::plan);
  }

  String name() {
    return name;
  }

  /** A record's fields in the order of the file. */
  FieldPlan[] fields() {
    return parts;
  }

  FieldPlan field(String fieldName) {
    return parts[requireNonNull(positions.get(fieldName))];
  }

  /** Moves to the value and returns true, or past it if it is null or unknown. */
  boolean enter(ByteReader in) {
    if (!known) {
      skip(in);
      return false;
    }
    if (valueBranch == NO_UNION || in.readZigZag() == valueBranch) {
      return true;
    }
    if (required) {
      throw new FormatException(name + " is null");
    }
    return false;
  }

  /** Moves past a value that has not been entered, without building it. */
  void skip(ByteReader in) {
    skipper.skip(in);
  }

  /** Reads a record that may not be null. */
  Values readRecord(ByteReader in) {
    return (Values) requireNonNull(read(in));
  }

  static String string(ByteReader in) {
    int start = in.take(in.readZigZag());
    return new String(in.data(), start, in.position() - start, UTF_8);
  }

  private @Nullable Object read(ByteReader in) {
    if (!enter(in)) {
      return null;
    }
    return switch (type) {
      case INT -> Math.toIntExact(in.readZigZag());
      case LONG -> in.readZigZag();
      case BYTES -> in.part(in.readZigZag());
      case STRING -> string(in);
      case ARRAY -> readArray(in);
      default -> new Values(in);
    };
  }

  /** Reads an array that has been entered. */
  @SuppressWarnings("unchecked") // The plan has checked the type.
  <T extends @Nullable Object> List<T> readArray(ByteReader in) {
    List<@Nullable Object> items = new ArrayList<>();
    for (int count = AvroSkipper.itemCount(in); count > 0; count = AvroSkipper.itemCount(in)) {
      for (int i = 0; i < count; i++) {
        items.add(parts[0].read(in));
      }
    }
    return (List<T>) items;
  }

  private FieldPlan[] plan(Schema actual, Schema expected) {
    if (actual.getType() != expected.getType()) {
      throw new UnknownFormatException(
          "manifests in which %s has the type %s".formatted(name, actual.getType()));
    }
    return switch (actual.getType()) {
      case ARRAY ->
          new FieldPlan[] {new FieldPlan(name, actual.getElementType(), expected.getElementType())};
      case RECORD -> planFields(actual, expected);
      default -> new FieldPlan[0];
    };
  }

  private static FieldPlan[] planFields(Schema actual, Schema expected) {
    for (Schema.Field field : expected.getFields()) {
      if (!field.schema().isUnion() && actual.getField(field.name()) == null) {
        throw new UnknownFormatException("manifests without the field " + field.name());
      }
    }
    List<FieldPlan> fields = new ArrayList<>();
    for (Schema.Field field : actual.getFields()) {
      Schema.Field match = expected.getField(field.name());
      fields.add(
          new FieldPlan(field.name(), field.schema(), match == null ? null : match.schema()));
    }
    return fields.toArray(FieldPlan[]::new);
  }

  private static Schema withoutNull(Schema schema) {
    return schema.isUnion() ? schema.getTypes().get(valueBranch(schema)) : schema;
  }

  private static int valueBranch(Schema union) {
    if (union.getTypes().size() != 2 || !union.isNullable()) {
      throw new UnknownFormatException("manifests with a field of the type " + union);
    }
    return union.getTypes().get(0).isNullable() ? 1 : 0;
  }

  /**
   * The fields of one record, each of the type that our schema gives it. Bytes are a {@link
   * ByteReader} of the block, and a record is such an object again.
   */
  final class Values {
    private final @Nullable Object[] values = new Object[parts.length];

    /** Reads a record that has been entered. */
    Values(ByteReader in) {
      for (int i = 0; i < values.length; i++) {
        values[i] = parts[i].read(in);
      }
    }

    /** Null also for a field that the file lacks. */
    @SuppressWarnings({
      "unchecked",
      "TypeParameterUnusedInFormals"
    }) // The plan has checked the type.
    <T> @Nullable T find(String field) {
      Integer position = positions.get(field);
      return position == null ? null : (T) values[position];
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    <T> T get(String field) {
      return requireNonNull(find(field), field);
    }
  }

  private record Schemas(String stored, Schema expected) {
    FieldPlan plan() {
      return new FieldPlan(
          "a record", new Schema.Parser().setValidateDefaults(false).parse(stored), expected);
    }
  }
}
