package io.millrace.core.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.roaringbitmap.RoaringBitmap;

/** A Parquet file in memory, which notes how it is read. */
final class MemoryFile implements InputFile {
  final byte[] bytes;
  final List<Integer> requests = new ArrayList<>();
  boolean closed;

  MemoryFile(byte[] bytes) {
    this.bytes = bytes;
  }

  static MemoryFile of(byte[] body, FileMetaData footer) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(body);
    Util.writeFileMetaData(footer, out);
    int length = out.size() - body.length;
    out.write(ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(length).array());
    out.write("PAR1".getBytes(UTF_8));
    return new MemoryFile(out.toByteArray());
  }

  MemoryFile withFooter(Consumer<FileMetaData> edit) throws IOException {
    FileMetaData footer = ParquetFile.Footer.of(this).metadata();
    edit.accept(footer);
    int start = bytes.length - 8 - ByteReader.intAt(bytes, bytes.length - 8);
    return of(Arrays.copyOf(bytes, start), footer);
  }

  MemoryFile withoutPageIndexes() throws IOException {
    return withFooter(
        footer ->
            footer.getRow_groups().stream()
                .flatMap(group -> group.getColumns().stream())
                .forEach(
                    chunk -> {
                      chunk.unsetOffset_index_length();
                      chunk.unsetColumn_index_length();
                    }));
  }

  List<List<Object>> readAll(List<Field> fields) {
    try (ParquetReader reader = ParquetReader.open(this)) {
      return readRows(reader, fields, RoaringBitmap.bitmapOfRange(0, reader.rowCount()), 100);
    }
  }

  static List<List<Object>> readRows(
      ParquetReader reader, List<Field> fields, RoaringBitmap wanted, int batchSize) {
    ColumnCursor cursor = reader.columns(fields, wanted);
    Vector[] vectors = Vectors.of(fields);
    int[] all = wanted.toArray();
    List<List<Object>> rows = new ArrayList<>();
    for (int from = 0; from < all.length; from += batchSize) {
      int count = Math.min(batchSize, all.length - from);
      cursor.read(Arrays.copyOfRange(all, from, from + batchSize), count, vectors);
      Arrays.stream(vectors).forEach(MemoryFile::checkNullSlots);
      rows.addAll(Rows.from(Batch.of(vectors, count)));
    }
    return rows;
  }

  private static void checkNullSlots(Vector vector) {
    for (int row = 0; row < vector.size(); row++) {
      if (vector instanceof FlatVector flat && flat.isNull(row)) {
        assertThat(flat.slots()[row]).isZero();
      }
    }
  }

  int bytesRead() {
    return requests.stream().mapToInt(Integer::intValue).sum();
  }

  @Override
  public Location location() {
    return new Location("/table/data-1.parquet");
  }

  @Override
  public long length() {
    return bytes.length;
  }

  @Override
  public void read(long position, byte[] buffer, int offset, int length) {
    requests.add(length);
    System.arraycopy(bytes, (int) position, buffer, offset, length);
  }

  @Override
  public void close() {
    closed = true;
  }
}
