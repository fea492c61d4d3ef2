package io.millrace.core.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.value.Value;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** An Avro schema, and how a value is encoded in it. */
record AvroType<T>(Schema schema, BiConsumer<ByteSink, T> encoder) {
  static final AvroType<Integer> INT = of(Schema.Type.INT, (out, number) -> out.putZigZag(number));
  static final AvroType<Long> LONG = of(Schema.Type.LONG, ByteSink::putZigZag);
  static final AvroType<Long> MILLIS =
      new AvroType<>(
          LogicalTypes.timestampMillis().addToSchema(Schema.create(Schema.Type.LONG)),
          LONG.encoder);
  static final AvroType<String> STRING =
      of(Schema.Type.STRING, (out, text) -> putBytes(out, text.getBytes(UTF_8)));
  static final AvroType<Value> BYTES =
      of(Schema.Type.BYTES, (out, value) -> putBytes(out, value.asBytes()));
  static final AvroType<BinaryRow> ROW =
      of(Schema.Type.BYTES, (out, row) -> putBytes(out, row.wrap().array()));

  /** A field of a record of the type {@code R}. */
  record Member<R>(Schema.Field field, BiConsumer<ByteSink, R> encoder) {}

  @SafeVarargs
  static <R> AvroType<R> struct(String name, Member<R>... members) {
    List<Schema.Field> fields = Stream.of(members).map(Member::field).toList();
    return new AvroType<>(
        Schema.createRecord(name, null, "org.apache.paimon.avro.generated", false, fields),
        (out, record) -> {
          for (Member<R> member : members) {
            member.encoder.accept(out, record);
          }
        });
  }

  <R> Member<R> field(String name, Function<R, T> getter) {
    return new Member<>(
        new Schema.Field(name, schema, null, schema.isUnion() ? JsonProperties.NULL_VALUE : null),
        (out, record) -> encoder.accept(out, getter.apply(record)));
  }

  AvroType<T> orNull() {
    return new AvroType<>(
        Schema.createUnion(Schema.create(Schema.Type.NULL), schema),
        (out, value) -> {
          out.putZigZag(value == null ? 0 : 1);
          if (value != null) {
            encoder.accept(out, value);
          }
        });
  }

  AvroType<List<T>> array() {
    return new AvroType<>(
        Schema.createArray(schema),
        (out, items) -> {
          if (!items.isEmpty()) {
            out.putZigZag(items.size());
            items.forEach(item -> encoder.accept(out, item));
          }
          out.putZigZag(0);
        });
  }

  private static <T> AvroType<T> of(Schema.Type type, BiConsumer<ByteSink, T> encoder) {
    return new AvroType<>(Schema.create(type), encoder);
  }

  private static void putBytes(ByteSink out, byte[] bytes) {
    out.putZigZag(bytes.length);
    out.write(bytes, 0, bytes.length);
  }
}
