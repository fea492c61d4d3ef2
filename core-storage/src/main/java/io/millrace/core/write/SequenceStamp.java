package io.millrace.core.write;

import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives all records one sequence number. */
public final class SequenceStamp {
  private final int column;
  private final @Nullable Long number;
  private final LongVector numbers = new LongVector();

  /** For batches of {@code columns}. With a null number, the records keep theirs. */
  public SequenceStamp(List<Field> columns, @Nullable Long number) {
    this.column = Field.indexOf(columns, SystemFields.SEQUENCE_NUMBER.id());
    this.number = number;
  }

  /** The result is valid while the batch is, and until the next call. */
  public Batch on(Batch records) {
    if (number == null) {
      return records;
    }
    numbers.clear();
    numbers.appendRepeated(Value.ofLong(number), records.rowCount());
    List<Vector> stamped = new ArrayList<>(records.columns());
    stamped.set(column, numbers);
    return new Batch(stamped, records.rowCount());
  }
}
