package io.millrace.core.scan.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.RowType;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.MetadataFields;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Adds to a section's rows the {@link MetadataFields} that need not pass through its merge. */
final class DerivedColumns implements BatchReader {
  private static final byte[] KIND_SYMBOLS =
      Stream.of(RowKind.values())
          .sorted(Comparator.comparingInt(RowKind::code))
          .map(RowKind::symbol)
          .collect(Collectors.joining())
          .getBytes(UTF_8);
  private static final int SYMBOL_BYTES = 2;

  private final ReadSpec spec;
  private final Bucket bucket;
  private final List<Field> stored;
  private final BatchReader source;
  private final Vector[] output;

  private DerivedColumns(ReadSpec spec, Bucket bucket, Function<ReadSpec, BatchReader> opener) {
    this.spec = spec;
    this.bucket = bucket;
    stored = new ArrayList<>(spec.columns());
    stored.removeIf(DerivedColumns::isDerived);
    spec.columns().stream()
        .filter(column -> column.id() == MetadataFields.ROW_ID)
        .flatMap(id -> ((RowType) id.type()).fields().stream())
        .filter(member -> Field.indexOf(stored, member.id()) < 0)
        .toList()
        .forEach(stored::add);
    if (spec.schema().hasPrimaryKey()
        && spec.columns().contains(MetadataFields.ROW_KIND)
        && !stored.contains(SystemFields.VALUE_KIND)) {
      stored.add(SystemFields.VALUE_KIND);
    }
    output = Vectors.of(spec.columns());
    source = opener.apply(spec.reading(stored, spec.filter(), spec.withRetractions()));
  }

  /** Reads a section through {@code opener}, which is asked for no derived column. */
  static BatchReader over(ReadSpec spec, Bucket bucket, Function<ReadSpec, BatchReader> opener) {
    return spec.columns().stream().anyMatch(DerivedColumns::isDerived)
        ? new DerivedColumns(spec, bucket, opener)
        : opener.apply(spec);
  }

  @Override
  public Optional<Batch> next() {
    return source.next().map(this::complete);
  }

  @Override
  public void close() {
    source.close();
  }

  private Batch complete(Batch batch) {
    int count = batch.rowCount();
    for (int i = 0, next = 0; i < output.length; i++) {
      Field column = spec.columns().get(i);
      if (!isDerived(column)) {
        output[i] = batch.column(next++);
        continue;
      }
      output[i].clear();
      if (column.id() == MetadataFields.ROW_ID) {
        fillRowId(((RowType) column.type()).fields(), batch, (StructVector) output[i]);
      } else if (column.type() instanceof RowType partition) {
        fillPartition(partition.fields(), count, (StructVector) output[i]);
      } else if (column.id() == MetadataFields.BUCKET.id()) {
        ((LongVector) output[i]).appendRepeated(Value.ofLong(bucket.number()), count);
      } else {
        fillKinds(batch, (BytesVector) output[i]);
      }
    }
    return Batch.of(output, count);
  }

  private void fillRowId(List<Field> members, Batch batch, StructVector out) {
    for (int i = 0; i < members.size(); i++) {
      out.member(i)
          .appendRange(
              batch.column(Field.indexOf(stored, members.get(i).id())), 0, batch.rowCount());
    }
    out.advance(batch.rowCount());
  }

  private void fillPartition(List<Field> members, int count, StructVector out) {
    List<Field> all = spec.schema().partitionFields();
    for (int i = 0; i < members.size(); i++) {
      int index = Field.indexOf(all, members.get(i).id());
      ((FlatVector) out.member(i))
          .appendRepeated(bucket.partition().get(index, all.get(index).atomicType()), count);
    }
    out.advance(count);
  }

  private void fillKinds(Batch batch, BytesVector out) {
    int column = stored.indexOf(SystemFields.VALUE_KIND);
    if (column < 0) {
      out.appendRepeated(Value.ofString(RowKind.INSERT.symbol()), batch.rowCount());
      return;
    }
    long[] codes = ((LongVector) batch.column(column)).slots();
    out.reserve(batch.rowCount());
    long[] slices = out.slots();
    for (int row = 0; row < batch.rowCount(); row++) {
      slices[row] = BytesVector.slice((int) codes[row] * SYMBOL_BYTES, SYMBOL_BYTES);
    }
    out.advance(batch.rowCount(), KIND_SYMBOLS);
  }

  private static boolean isDerived(Field column) {
    return column.id() == MetadataFields.ROW_KIND.id()
        || column.id() == MetadataFields.BUCKET.id()
        || column.id() == MetadataFields.PARTITION_ID
        || column.id() == MetadataFields.ROW_ID;
  }
}
