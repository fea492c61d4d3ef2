package io.millrace.core.metadata;

import static java.util.Objects.requireNonNull;

import io.millrace.core.options.Options;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;

/**
 * Copies an index manifest with some entries changed. The copy has the original's Avro schema, so
 * that types of index and fields that Millrace does not know survive.
 */
final class IndexManifestEditor {
  private IndexManifestEditor() {}

  /** See {@link ManifestStore#editIndex}. */
  static Optional<byte[]> edit(
      byte[] file, Map<String, Optional<IndexEntry>> changes, Options options) throws IOException {
    try (DataFileStream<GenericRecord> records =
        new DataFileStream<>(new ByteArrayInputStream(file), new GenericDatumReader<>())) {
      AvroOutput output = new AvroOutput(records.getSchema(), options);
      GenericDatumWriter<GenericRecord> writer = new GenericDatumWriter<>(records.getSchema());
      boolean isEmpty = true;
      for (GenericRecord record : records) {
        Optional<IndexEntry> change = changes.get(record.get("_FILE_NAME").toString());
        if (change == null || change.isPresent()) {
          writer.write(change == null ? record : moved(record, change.get()), output.encoder());
          output.endRecord();
          isEmpty = false;
        }
      }
      byte[] copy = output.finish();
      return isEmpty ? Optional.empty() : Optional.of(copy);
    }
  }

  private static GenericRecord moved(GenericRecord record, IndexEntry entry) {
    Map<String, GenericRecord> oldRanges = new HashMap<>();
    for (Object element : (List<?>) record.get(ManifestSchemas.VECTOR_RANGES)) {
      GenericRecord range = (GenericRecord) element;
      oldRanges.put(range.get("f0").toString(), range);
    }
    List<GenericRecord> ranges = new ArrayList<>();
    for (IndexEntry.VectorRange vector : entry.vectors()) {
      GenericRecord range = requireNonNull(oldRanges.get(vector.dataFile()));
      range.put("f1", vector.offset());
      ranges.add(range);
    }
    record.put("_FILE_NAME", entry.fileName());
    record.put("_FILE_SIZE", entry.length());
    record.put("_ROW_COUNT", (long) ranges.size());
    record.put(ManifestSchemas.VECTOR_RANGES, ranges);
    if (record.hasField("_EXTERNAL_PATH")) {
      record.put("_EXTERNAL_PATH", entry.externalPath());
    }
    return record;
  }
}
