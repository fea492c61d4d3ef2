package io.millrace.core.maintenance.compact;

import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.options.Options;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import io.millrace.core.write.Rewrite;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Keeps the retractions that reach the top level for a time, so that a late row with an older
 * sequence field still loses to them.
 *
 * <p>Such a retraction is the oldest record of its key, so any sequence number below those of later
 * writes will do for it. It is given a negative one that tells when it was written, and so carries
 * its age through any number of compactions.
 *
 * @param oldestKept the lowest of those numbers that has not expired
 * @param sources the files that may hold retractions which have no such number yet
 */
record DeleteRetention(long oldestKept, List<Source> sources, long now) implements Serializable {
  /** Subtracted from a time in milliseconds, it gives a negative number until the year 2527. */
  private static final long EPOCH = 1L << 44;

  /** Empty if the table keeps no retractions. */
  static Optional<DeleteRetention> of(Options options, List<DataFile> files) {
    long now = System.currentTimeMillis() - EPOCH;
    return CompactionOptions.deleteRetention(options)
        .map(
            retention ->
                new DeleteRetention(
                    now - Math.min(retention.toMillis(), EPOCH) + 1,
                    files.stream()
                        .filter(DataFile::mayHaveRetractions)
                        .map(
                            file ->
                                new Source(
                                    file.keys().minSequence(),
                                    file.keys().maxSequence(),
                                    now - FileAges.of(file).orElse(Duration.ZERO).toMillis()))
                        .toList(),
                    now));
  }

  /** Whether all of a file's retractions have their time, and none has expired. */
  boolean keepsAllOf(DataFile file) {
    return file.keys().minSequence() < 0 && file.keys().minSequence() >= oldestKept;
  }

  /** Runs a rewrite that drops the expired retractions, and dates the others. */
  List<ManifestEntry> applyTo(Rewrite rewrite) {
    return rewrite.call(filter(rewrite.input().table().schema().recordFields())).stream()
        .map(ManifestEntry::withRealMaximum)
        .toList();
  }

  private UnaryOperator<Batch> filter(List<Field> columns) {
    int sequenceColumn = Field.indexOf(columns, SystemFields.SEQUENCE_NUMBER.id());
    int kindColumn = Field.indexOf(columns, SystemFields.VALUE_KIND.id());
    Vector[] kept = Vectors.of(columns);
    return batch -> {
      long[] kinds = ((LongVector) batch.column(kindColumn)).slots();
      long[] sequences = ((LongVector) batch.column(sequenceColumn)).slots();
      Stream.of(kept).forEach(Vector::clear);
      int[] rows = new int[batch.rowCount()];
      int count = 0;
      for (int row = 0; row < rows.length; row++) {
        boolean retracts = RowKind.isRetraction(kinds[row]);
        long number = retracts ? dated(sequences[row]) : sequences[row];
        if (!retracts || number >= oldestKept) {
          ((LongVector) kept[sequenceColumn]).append(number);
          rows[count++] = row;
        }
      }
      for (int column = 0; column < kept.length; column++) {
        if (column != sequenceColumn) {
          kept[column].appendRows(batch.column(column), rows, 0, count);
        }
      }
      return Batch.of(kept, count);
    };
  }

  /** The time of the youngest file that the record may have come from. */
  private long dated(long sequenceNumber) {
    if (sequenceNumber < 0) {
      return sequenceNumber;
    }
    long written = Long.MIN_VALUE;
    for (int i = 0; i < sources.size(); i++) {
      Source source = sources.get(i);
      if (source.minSequence <= sequenceNumber && sequenceNumber <= source.maxSequence) {
        written = Math.max(written, source.written);
      }
    }
    return written == Long.MIN_VALUE ? now : written;
  }

  record Source(long minSequence, long maxSequence, long written) implements Serializable {}
}
