package io.millrace.core.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.format.file.BatchCounts;
import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.file.DataFileWriter;
import io.millrace.core.io.InputFile;
import io.millrace.core.options.Options;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.paimon.format.FormatReaderContext;
import org.apache.paimon.format.FormatWriter;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.local.LocalFileIO;
import org.roaringbitmap.RoaringBitmap;

/** A data file in memory, written by Millrace or by Paimon, which counts how it is read. */
final class TestFile implements InputFile {
  final FileFormat format;
  final Map<String, String> options;
  final byte[] bytes;
  List<ColumnStats> stats = List.of();
  long bytesRead;
  int requests;
  final BatchCounts counts = new BatchCounts();
  boolean closed;

  TestFile(FileFormat format, Map<String, String> options, byte[] bytes) {
    this.format = format;
    this.options = options;
    this.bytes = bytes;
  }

  static TestFile byMillrace(
      FileFormat format, Map<String, String> options, List<Field> fields, List<List<Object>> rows) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (DataFileWriter writer =
        format.create(out, location(format), fields, new Options(options))) {
      for (int from = 0; from < rows.size(); from += 700) {
        writer.write(Rows.toBatch(fields, rows.subList(from, Math.min(rows.size(), from + 700))));
      }
      DataFileWriter.Summary summary = writer.finish();
      assertThat(summary.length()).isEqualTo(out.size());
      TestFile file = new TestFile(format, options, out.toByteArray());
      file.stats = summary.stats();
      return file;
    }
  }

  static TestFile byPaimon(
      FileFormat format,
      Map<String, String> options,
      List<Field> fields,
      List<List<Object>> rows,
      Path directory)
      throws IOException {
    Path path = directory.resolve("theirs");
    try (PositionOutputStream out =
            LocalFileIO.create()
                .newOutputStream(new org.apache.paimon.fs.Path(path.toUri()), true);
        FormatWriter writer =
            paimon(format, options)
                .createWriterFactory(PaimonRows.toRowType(fields))
                .create(out, options.getOrDefault("file.compression", "zstd"))) {
      for (List<Object> row : rows) {
        writer.addElement(PaimonRows.toRow(fields, row));
      }
    }
    return new TestFile(format, options, Files.readAllBytes(path));
  }

  List<List<Object>> readWithPaimon(List<Field> fields, Path directory) throws IOException {
    Path path = Files.write(directory.resolve("ours"), bytes);
    var type = PaimonRows.toRowType(fields);
    var context =
        new FormatReaderContext(
            LocalFileIO.create(),
            new org.apache.paimon.fs.Path(path.toUri()),
            bytes.length,
            null,
            null);
    return PaimonRows.drain(
        fields,
        paimon(format, options).createReaderFactory(type, type, List.of()).createReader(context));
  }

  DataFileReader open() {
    return format.open(this, new Options(options), counts);
  }

  List<List<Object>> readAll(List<Field> fields) {
    try (DataFileReader reader = open()) {
      return readRows(reader, fields, RoaringBitmap.bitmapOfRange(0, reader.rowCount()), 1000);
    }
  }

  static List<List<Object>> readRows(
      DataFileReader reader, List<Field> fields, RoaringBitmap wanted, int batchSize) {
    ColumnCursor cursor = reader.columns(fields, wanted);
    Vector[] vectors = Vectors.of(fields);
    int[] all = wanted.toArray();
    List<List<Object>> rows = new ArrayList<>();
    for (int from = 0; from < all.length; from += batchSize) {
      int count = Math.min(batchSize, all.length - from);
      cursor.read(Arrays.copyOfRange(all, from, from + count), count, vectors);
      Arrays.stream(vectors).forEach(vector -> checkShape(vector, count));
      rows.addAll(Rows.from(Batch.of(vectors, count)));
    }
    return rows;
  }

  @Override
  public Location location() {
    return location(format);
  }

  @Override
  public long length() {
    return bytes.length;
  }

  @Override
  public void read(long position, byte[] buffer, int offset, int length) {
    bytesRead += length;
    requests++;
    System.arraycopy(bytes, (int) position, buffer, offset, length);
  }

  @Override
  public void close() {
    closed = true;
  }

  private static Location location(FileFormat format) {
    return new Location("/table/data-1." + format.extension());
  }

  private static org.apache.paimon.format.FileFormat paimon(
      FileFormat format, Map<String, String> options) {
    return org.apache.paimon.format.FileFormat.fromIdentifier(
        format.extension(), org.apache.paimon.options.Options.fromMap(options));
  }

  private static void checkShape(Vector vector, int size) {
    assertThat(vector.size()).isEqualTo(size);
    if (vector instanceof FlatVector flat) {
      assertThat(
              IntStream.range(0, size).anyMatch(row -> flat.isNull(row) && flat.slots()[row] != 0))
          .as("a null with a value")
          .isFalse();
    } else if (vector instanceof ListVector list) {
      checkShape(list.elements(), list.start(size));
    } else if (vector instanceof StructVector struct) {
      IntStream.range(0, struct.memberCount()).forEach(i -> checkShape(struct.member(i), size));
    }
  }
}
