package io.millrace.core.format.parquet;

import io.millrace.core.format.file.FormatException;
import io.millrace.core.value.vector.Vector;
import java.util.List;
import java.util.Optional;

/** The readers of a struct's members, or of a file's columns. Those it lacks have none. */
record MemberReaders(List<Optional<ColumnReader>> readers) {
  int size() {
    return readers.size();
  }

  Optional<ColumnReader> firstStored() {
    return readers.stream().flatMap(Optional::stream).findFirst();
  }

  void read(int member, int[] rows, int count, Vector out) {
    Optional<ColumnReader> reader = readers.get(member);
    if (reader.isPresent()) {
      reader.get().read(rows, count, out);
    }
  }

  /** Once the parent's size is known: fills a missing member with nulls, and checks the others. */
  void complete(int member, int size, Vector out) {
    if (readers.get(member).isEmpty()) {
      out.appendNulls(size);
    }
    FormatException.check(out.size() == size, "its columns disagree on the number of values");
  }
}
