package io.millrace.core.scan.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.core.scan.plan.Section;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.RowType;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.MetadataFields;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds to a section's rows the {@link MetadataFields} that need not pass through its merge. */
final class DerivedColumns implements BatchReader {
  private static final Names SYMBOLS = new Names(RowKind::symbol);
  private static final Names CHANGE_TYPES = new Names(RowKind::changeType);

  private final List<Field> columns;
  private final Section.@Nullable Commit commit;
  private final @Nullable RowKind kind;
  private final List<Field> stored;
  private final BatchReader source;
  private final Vector[] output;

  private DerivedColumns(
      ReadSpec spec,
      Section section,
      @Nullable RowKind kind,
      Function<ReadSpec, BatchReader> opener) {
    this.kind = kind;
    columns = spec.columns();
    commit = section.commit();
    stored = new ArrayList<>(columns);
    stored.removeIf(DerivedColumns::isDerived);
    Stream<Field> members =
        columns.stream()
            .filter(DerivedColumns::isStruct)
            .flatMap(struct -> ((RowType) struct.type()).fields().stream());
    boolean needsKinds =
        kind == null
            && (columns.contains(MetadataFields.ROW_KIND)
                || columns.contains(MetadataFields.CHANGE_TYPE));
    for (Field needed :
        Stream.concat(members, Stream.of(SystemFields.VALUE_KIND).filter(each -> needsKinds))
            .toList()) {
      if (Field.indexOf(stored, needed.id()) < 0) {
        int own = Field.indexOf(spec.schema().fields(), needed.id());
        stored.add(own < 0 ? needed : spec.schema().fields().get(own));
      }
    }
    output = Vectors.of(columns);
    source = opener.apply(ofStored(spec, stored));
  }

  /**
   * Reads a section through {@code opener}, which is asked for no derived column.
   *
   * @param kind that of all the rows; null if each has its own
   */
  static BatchReader over(
      ReadSpec spec,
      Section section,
      @Nullable RowKind kind,
      Function<ReadSpec, BatchReader> opener) {
    return spec.columns().stream().anyMatch(DerivedColumns::isDerived)
        ? new DerivedColumns(spec, section, kind, opener)
        : opener.apply(ofStored(spec, spec.columns()));
  }

  @Override
  public Optional<Batch> next() {
    return source.next().map(this::complete);
  }

  @Override
  public void close() {
    source.close();
  }

  private static ReadSpec ofStored(ReadSpec spec, List<Field> stored) {
    return spec.reading(
        stored, MetadataFields.ofStoredColumns(spec.filter()), spec.withRetractions());
  }

  private Batch complete(Batch batch) {
    int count = batch.rowCount();
    for (int i = 0, next = 0; i < output.length; i++) {
      Field column = columns.get(i);
      if (!isDerived(column)) {
        output[i] = batch.column(next++);
        continue;
      }
      output[i].clear();
      if (column.type() instanceof RowType struct) {
        fillStruct(struct.fields(), batch, (StructVector) output[i]);
      } else if (output[i] instanceof BytesVector names) {
        fillKinds(column.equals(MetadataFields.ROW_KIND) ? SYMBOLS : CHANGE_TYPES, batch, names);
      } else {
        Section.Commit origin = requireNonNull(commit);
        ((LongVector) output[i])
            .appendRepeated(
                column.equals(MetadataFields.COMMIT_VERSION)
                    ? Value.ofLong(origin.version())
                    : origin.timestamp(),
                count);
      }
    }
    return Batch.of(output, count);
  }

  private void fillStruct(List<Field> members, Batch batch, StructVector out) {
    for (int i = 0; i < members.size(); i++) {
      out.member(i)
          .appendRange(
              batch.column(Field.indexOf(stored, members.get(i).id())), 0, batch.rowCount());
    }
    out.advance(batch.rowCount());
  }

  private void fillKinds(Names names, Batch batch, BytesVector out) {
    out.reserve(batch.rowCount());
    long[] slices = out.slots();
    if (kind != null) {
      Arrays.fill(slices, 0, batch.rowCount(), names.slices[kind.code()]);
    } else {
      long[] codes = ((LongVector) batch.column(stored.indexOf(SystemFields.VALUE_KIND))).slots();
      for (int row = 0; row < batch.rowCount(); row++) {
        slices[row] = names.slices[(int) codes[row]];
      }
    }
    out.advance(batch.rowCount(), names.bytes);
  }

  private static boolean isDerived(Field column) {
    return isStruct(column)
        || column.equals(MetadataFields.ROW_KIND)
        || MetadataFields.OF_CHANGES.contains(column);
  }

  /** Whether it is made of copies of other columns. */
  private static boolean isStruct(Field column) {
    return column.id() == MetadataFields.PARTITION_ID || column.id() == MetadataFields.ROW_ID;
  }

  /** A name for each kind, by its code, as a slice of one array. */
  private static final class Names {
    private final long[] slices = new long[RowKind.values().length];
    private final byte[] bytes;

    Names(Function<RowKind, String> nameOf) {
      StringBuilder all = new StringBuilder();
      for (RowKind each : RowKind.values()) {
        slices[each.code()] = BytesVector.slice(all.length(), nameOf.apply(each).length());
        all.append(nameOf.apply(each));
      }
      bytes = all.toString().getBytes(UTF_8);
    }
  }
}
