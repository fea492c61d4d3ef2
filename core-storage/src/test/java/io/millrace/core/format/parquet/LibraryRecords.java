package io.millrace.core.format.parquet;

import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.VariantType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** Hands rows to parquet-java, in whatever physical form the schema gives each type. */
record LibraryRecords(RecordConsumer out) {
  void write(GroupType schema, List<Field> fields, List<List<Object>> rows) {
    for (List<Object> row : rows) {
      out.startMessage();
      members(schema, fields, row);
      out.endMessage();
    }
    out.flush();
  }

  private void members(GroupType group, List<Field> fields, List<?> cells) {
    for (int i = 0; i < fields.size(); i++) {
      Type node = group.getType(i);
      DataType type = fields.get(i).type();
      Object cell = cells.get(i);
      boolean repeated = node.isRepetition(Type.Repetition.REPEATED);
      if (cell == null || (repeated && ((List<?>) cell).isEmpty())) {
        continue;
      }
      out.startField(node.getName(), i);
      if (repeated) {
        ((List<?>) cell).forEach(element -> cell(node, ((ArrayType) type).element(), element));
      } else {
        cell(node, type, cell);
      }
      out.endField(node.getName(), i);
    }
  }

  private void cell(Type node, DataType type, Object cell) {
    if (type instanceof AtomicType atomic) {
      value(node.asPrimitiveType(), atomic, (Value) cell);
      return;
    }
    GroupType group = node.asGroupType();
    List<?> parts = (List<?>) cell;
    out.startGroup();
    if (type instanceof MapType map) {
      repeat(group, map.entry(), parts);
    } else if (type instanceof ArrayType array && group.getFieldName(0).equals("bag")) {
      RowType wrapper = new RowType(List.of(new Field(0, "item", array.element())), false);
      repeat(group, wrapper, parts.stream().map(Collections::singletonList).toList());
    } else if (type instanceof ArrayType array) {
      repeat(group, array.element(), parts);
    } else {
      members(group, type instanceof RowType row ? row.fields() : VariantType.MEMBERS, parts);
    }
    out.endGroup();
  }

  private void repeat(GroupType group, DataType element, List<?> elements) {
    members(group, List.of(new Field(0, "", new ArrayType(element, false))), List.of(elements));
  }

  private void value(PrimitiveType node, AtomicType type, Value value) {
    switch (node.getPrimitiveTypeName()) {
      case BOOLEAN -> out.addBoolean(value.asLong() != 0);
      case INT32 -> out.addInteger((int) number(node, type, value));
      case INT64 -> out.addLong(number(node, type, value));
      case FLOAT -> out.addFloat(Encodings.decodeFloat(value.asLong()));
      case DOUBLE -> out.addDouble(Encodings.decodeDouble(value.asLong()));
      default -> out.addBinary(Binary.fromConstantByteArray(bytes(node, type, value)));
    }
  }

  private static long number(PrimitiveType node, AtomicType type, Value value) {
    LogicalTypeAnnotation annotation = node.getLogicalTypeAnnotation();
    if (annotation instanceof LogicalTypeAnnotation.TimeLogicalTypeAnnotation time) {
      return value.asLong() * 1_000_000 / nanosIn(time.getUnit());
    } else if (annotation instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation stamp
        && type.kind().isTimestamp()) {
      return nanos(value) / nanosIn(stamp.getUnit());
    }
    return value.asLong();
  }

  private static byte[] bytes(PrimitiveType node, AtomicType type, Value value) {
    if (type.kind().isTimestamp()) {
      long day = Duration.ofDays(1).toNanos();
      return ByteBuffer.allocate(12)
          .order(ByteOrder.LITTLE_ENDIAN)
          .putLong(Math.floorMod(nanos(value), day))
          .putInt((int) Math.floorDiv(nanos(value), day) + 2_440_588)
          .array();
    } else if (type.kind() != TypeKind.DECIMAL) {
      return value.asBytes();
    }
    byte[] number = value.asDecimal(type).unscaledValue().toByteArray();
    byte[] padded = new byte[Math.max(number.length, node.getTypeLength())];
    Arrays.fill(padded, (byte) (number[0] >> 7));
    System.arraycopy(number, 0, padded, padded.length - number.length, number.length);
    return padded;
  }

  private static long nanos(Value timestamp) {
    return Duration.between(Instant.EPOCH, timestamp.asInstant()).toNanos();
  }

  private static long nanosIn(LogicalTypeAnnotation.TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> 1_000_000;
      case MICROS -> 1000;
      case NANOS -> 1;
    };
  }
}
