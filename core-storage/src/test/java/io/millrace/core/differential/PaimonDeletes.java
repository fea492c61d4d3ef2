package io.millrace.core.differential;

import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.reader.FileRecordIterator;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.source.ReadBuilder;

/** Has Paimon delete rows of an append table by deletion vectors, with a commit for each file. */
final class PaimonDeletes {
  private PaimonDeletes() {}

  static void delete(PaimonTable table, List<Field> fields, Predicate filter) throws Exception {
    Map<String, IntStream.Builder> positions = new HashMap<>();
    ReadBuilder builder = table.inPaimon().newReadBuilder();
    try (RecordReader<InternalRow> reader =
        builder.newRead().createReader(builder.newScan().plan())) {
      for (var batch = reader.readBatch(); batch != null; batch = reader.readBatch()) {
        FileRecordIterator<InternalRow> rows = (FileRecordIterator<InternalRow>) batch;
        for (InternalRow row = rows.next(); row != null; row = rows.next()) {
          if (Rows.matches(filter, fields, PaimonRows.fromRow(fields, row))) {
            positions
                .computeIfAbsent(rows.filePath().getName(), unused -> IntStream.builder())
                .add((int) rows.returnedPosition());
          }
        }
        batch.releaseBatch();
      }
    }
    for (ManifestEntry entry : table.inMillrace().newestVersion().files()) {
      if (positions.containsKey(entry.file().name())) {
        table.mask(entry, positions.get(entry.file().name()).build().toArray());
      }
    }
  }
}
