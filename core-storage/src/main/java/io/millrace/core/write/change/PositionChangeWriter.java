package io.millrace.core.write.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.write.NewFiles;
import io.millrace.core.write.TaskWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** Changes rows of an append table: notes where the old ones are, and appends the new. */
final class PositionChangeWriter implements RowChangeWriter {
  private final TaskWriter added;
  // Keyed by buffers, whose equality is that of their content, so that a probe copies nothing.
  private final Map<ByteBuffer, RoaringBitmap> byPath = new HashMap<>();

  PositionChangeWriter(TaskWriter added) {
    this.added = added;
  }

  @Override
  public void delete(StructVector ids) {
    BytesVector paths = (BytesVector) ids.member(0);
    LongVector positions = (LongVector) ids.member(1);
    ByteBuffer probe = ByteBuffer.wrap(paths.data());
    RoaringBitmap ofFile = null;
    for (int row = 0; row < ids.size(); row++) {
      if (ofFile == null || paths.compare(row, paths, row - 1) != 0) {
        int end = paths.start(row) + paths.length(row);
        ofFile = byPath.get(probe.limit(end).position(paths.start(row)));
        if (ofFile == null) {
          ofFile = new RoaringBitmap();
          byPath.put(
              ByteBuffer.wrap(Arrays.copyOfRange(paths.data(), paths.start(row), end)), ofFile);
        }
      }
      ofFile.add((int) positions.get(row));
    }
  }

  @Override
  public void update(StructVector ids, Batch rows) {
    delete(ids);
    insert(rows);
  }

  @Override
  public void insert(Batch rows) {
    added.write(rows);
  }

  @Override
  public RowDelta finish() {
    Map<String, RoaringBitmap> byName = new HashMap<>();
    byPath.forEach(
        (bytes, positions) -> {
          String path = UTF_8.decode(bytes.duplicate()).toString();
          positions.runOptimize();
          byName.put(path.substring(path.lastIndexOf('/') + 1), positions);
        });
    return new RowDelta(
        NewFiles.NONE, NewFiles.NONE, added.finish(), NewFiles.NONE, 0, byName, false);
  }

  @Override
  public void close() {
    added.close();
  }
}
