package io.millrace.core.io.codec;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** Moves past Avro values of one schema, several times as fast as by walking the schema. */
public final class AvroSkipper {
  private final Schema.Type type;
  private final int fixedSize;
  private final AvroSkipper[] parts;

  public AvroSkipper(Schema schema) {
    this(schema, Collections.newSetFromMap(new IdentityHashMap<>()));
  }

  private AvroSkipper(Schema schema, Set<Schema> enclosing) {
    if (!enclosing.add(schema)) {
      throw new UnknownFormatException("Avro files with a recursive schema");
    }
    type = schema.getType();
    fixedSize =
        switch (type) {
          case FIXED -> schema.getFixedSize();
          case FLOAT -> Float.BYTES;
          case DOUBLE -> Double.BYTES;
          default -> 1;
        };
    Stream<Schema> inner =
        switch (type) {
          case RECORD -> schema.getFields().stream().map(Schema.Field::schema);
          case UNION -> schema.getTypes().stream();
          case ARRAY -> Stream.of(schema.getElementType());
          case MAP -> Stream.of(schema.getValueType());
          default -> Stream.empty();
        };
    parts = inner.map(part -> new AvroSkipper(part, enclosing)).toArray(AvroSkipper[]::new);
    enclosing.remove(schema);
  }

  /** Reads how many items the next part of an array or a map has; 0 at the end. */
  public static int itemCount(ByteReader in) {
    long count = in.readZigZag();
    // A negative count is followed by a length in bytes.
    if (count < 0) {
      in.readZigZag();
    }
    return Math.toIntExact(Math.abs(count));
  }

  public void skip(ByteReader in) {
    AvroSkipper value = type == Schema.Type.UNION ? parts[Math.toIntExact(in.readZigZag())] : this;
    switch (value.type) {
      case NULL -> {}
      case INT, LONG, ENUM -> in.readVarLong();
      case STRING, BYTES -> in.take(in.readZigZag());
      default -> value.skipOther(in);
    }
  }

  private void skipOther(ByteReader in) {
    switch (type) {
      case RECORD -> {
        for (AvroSkipper field : parts) {
          field.skip(in);
        }
      }
      case ARRAY, MAP -> {
        for (int count = itemCount(in); count > 0; count = itemCount(in)) {
          for (int i = 0; i < count; i++) {
            if (type == Schema.Type.MAP) {
              in.take(in.readZigZag());
            }
            parts[0].skip(in);
          }
        }
      }
      default -> in.take(fixedSize);
    }
  }
}
