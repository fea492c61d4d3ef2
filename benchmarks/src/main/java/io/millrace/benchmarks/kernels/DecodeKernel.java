package io.millrace.benchmarks.kernels;

import io.millrace.core.format.FileFormat;
import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.file.DataFileWriter;
import io.millrace.core.options.FileOptions;
import io.millrace.core.options.Options;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;
import org.roaringbitmap.RoaringBitmap;

/** Opens a Parquet file of one column and reads some of its rows. An operation is a stored row. */
@State(Scope.Thread)
public class DecodeKernel {
  private static final int ROWS = 1 << 20;
  private static final int BATCH_ROWS = 4096;

  @Param public SampleColumn column = SampleColumn.INT64_PLAIN;

  @Param("100")
  public int selectedPercent;

  private final List<int[]> batches = new ArrayList<>();
  private RoaringBitmap selected = new RoaringBitmap();
  private List<Field> fields = List.of();
  private byte[] file = {};

  @Setup
  public void writeFile() {
    fields = List.of(new Field(0, "value", column.type()));
    Options options =
        new Options(column.writerOptions()).with(Map.of(FileOptions.COMPRESSION.key(), "none"));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (DataFileWriter writer =
        FileFormat.PARQUET.create(out, MemoryFile.LOCATION, fields, options)) {
      writer.write(new Batch(List.of(column.values(ROWS)), ROWS));
      writer.finish();
    }
    file = out.toByteArray();

    SplittableRandom random = new SplittableRandom(2);
    int[] rows =
        IntStream.range(0, ROWS).filter(row -> random.nextInt(100) < selectedPercent).toArray();
    selected = RoaringBitmap.bitmapOf(rows);
    selected.runOptimize();
    for (int from = 0; from < rows.length; from += BATCH_ROWS) {
      batches.add(Arrays.copyOfRange(rows, from, Math.min(rows.length, from + BATCH_ROWS)));
    }
  }

  @Benchmark
  @OperationsPerInvocation(ROWS)
  public void decode(Blackhole sink) {
    try (DataFileReader reader = FileFormat.PARQUET.open(new MemoryFile(file), Options.EMPTY)) {
      ColumnCursor cursor = reader.columns(fields, selected);
      Vector[] values = Vectors.of(fields);
      for (int[] rows : batches) {
        cursor.read(rows, rows.length, values);
        sink.consume(values);
      }
    }
  }
}
