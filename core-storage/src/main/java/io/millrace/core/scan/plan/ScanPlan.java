package io.millrace.core.scan.plan;

import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Field;
import io.millrace.core.value.Layout;
import io.millrace.core.value.RowType;
import io.millrace.core.value.table.TableSchema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The work of a scan, and its size.
 *
 * @param fileSchemas the schemas of the planned files, by id
 * @param rowCount the records, before any merge, of the files that may match, less those deleted
 * @param bytes the length of those files
 * @param filesRead the planned files, with those that only supply keys
 * @param rowsSkipped the records of the snapshot's other files
 */
public record ScanPlan(
    List<Split> splits,
    Map<Long, TableSchema> fileSchemas,
    long rowCount,
    long bytes,
    long filesRead,
    long filesSkipped,
    long rowsSkipped)
    implements Serializable {
  public static final ScanPlan EMPTY = new ScanPlan(List.of(), Map.of(), 0, 0, 0, 0, 0);

  /** Allows for a value that a dictionary or a run has shrunk to almost nothing. */
  private static final int VARIABLE_VALUE_BYTES = 20;

  private static final double COMPRESSION_RATIO = 4;

  public ScanPlan {
    splits = List.copyOf(splits);
    fileSchemas = Map.copyOf(fileSchemas);
  }

  /** Sums up the sections that were chosen from some manifests, which may be those of a state. */
  static ScanPlan of(
      TableStore table,
      List<Section> sections,
      List<Split> splits,
      List<ManifestFile> listed,
      @Nullable Snapshot state) {
    List<PlannedFile> files =
        sections.stream().flatMap(section -> section.files().stream()).toList();
    List<PlannedFile> matching =
        files.stream()
            .filter(file -> file.mayMatch() && file.side() != PlannedFile.Side.BOTH)
            .toList();
    return new ScanPlan(
        splits,
        DataFile.schemasOf(files.stream().map(PlannedFile::meta), table::fileSchema),
        matching.stream()
            .mapToLong(file -> file.liveRowCount().orElse(file.meta().rowCount()))
            .sum(),
        matching.stream().mapToLong(file -> file.meta().length()).sum(),
        files.size(),
        // What was skipped is derived from totals, since its entries may never have been decoded.
        Math.max(0, filesOf(listed) - files.size()),
        Math.max(
            0, rowsOf(state) - files.stream().mapToLong(file -> file.meta().rowCount()).sum()));
  }

  static long filesOf(List<ManifestFile> listed) {
    return listed.stream().mapToLong(each -> each.addedCount() - each.deletedCount()).sum();
  }

  static long rowsOf(@Nullable Snapshot state) {
    return state == null ? 0 : Objects.requireNonNullElse(state.counts().total(), 0L);
  }

  /** The same rows, as those that a commit inserted. */
  public ScanPlan madeBy(Section.Commit commit) {
    return new ScanPlan(
        splits.stream().map(split -> split.madeBy(commit)).toList(),
        fileSchemas,
        rowCount,
        bytes,
        filesRead,
        filesSkipped,
        rowsSkipped);
  }

  ScanPlan packed() {
    return new ScanPlan(
        Split.packed(splits), fileSchemas, rowCount, bytes, filesRead, filesSkipped, rowsSkipped);
  }

  /**
   * A part of the plan that surely has {@code limit} rows; the whole if metadata shows none. Its
   * filter must test nothing but partition columns.
   */
  public ScanPlan limitedTo(long limit) {
    List<Split> kept = new ArrayList<>();
    List<DataFile> files = new ArrayList<>();
    long rows = 0;
    for (int i = 0; i < splits.size() && rows < limit; i++) {
      List<Section> counted = new ArrayList<>();
      for (Section section : splits.get(i).sections()) {
        long count = section.exactRowCount().orElse(0);
        if (count > 0 && rows < limit) {
          counted.add(section);
          files.add(section.files().get(0).meta());
          rows += count;
        }
      }
      if (!counted.isEmpty()) {
        kept.add(new Split(counted));
      }
    }
    if (rows < limit) {
      return this;
    }
    List<DataFile> read = files.stream().distinct().toList();
    return new ScanPlan(
        kept,
        fileSchemas,
        rows,
        read.stream().mapToLong(DataFile::length).sum(),
        read.size(),
        filesSkipped + filesRead - read.size(),
        rowsSkipped + rowCount - rows);
  }

  /**
   * Estimates the columns' size in memory. It errs high, because a table that is taken for small is
   * broadcast: any one column of variable width may account for all the bytes of the files.
   */
  public long decodedBytes(List<Field> columns) {
    double estimate =
        (double) rowCount * Math.max(1, leaves(columns).mapToInt(ScanPlan::width).sum());
    long wanted = variableCount(columns);
    if (wanted > 0) {
      long stored =
          fileSchemas.values().stream()
              .mapToLong(schema -> variableCount(schema.fields()))
              .min()
              .orElse(wanted);
      double share = (double) wanted / Math.max(wanted, stored);
      // Both count the same values, so their sum would keep a small table from being broadcast.
      estimate = Math.max(estimate, bytes * (1 + (COMPRESSION_RATIO - 1) * share));
    }
    return (long) estimate;
  }

  private static Stream<DataType> leaves(List<Field> fields) {
    return fields.stream()
        .flatMap(
            field ->
                field.type() instanceof RowType row
                    ? leaves(row.fields())
                    : Stream.of(field.type()));
  }

  private static long variableCount(List<Field> fields) {
    return leaves(fields)
        .filter(
            type ->
                !(type instanceof AtomicType) || type.kind().isString() || type.kind().isBinary())
        .count();
  }

  private static int width(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN, TINYINT -> Byte.BYTES;
      case SMALLINT -> Short.BYTES;
      case INT, FLOAT, DATE, TIME -> Integer.BYTES;
      case BIGINT, DOUBLE, TIMESTAMP, TIMESTAMP_LTZ -> Long.BYTES;
      case DECIMAL -> type.layout() == Layout.LONG ? Long.BYTES : Encodings.WIDE_DECIMAL_BYTES;
      default -> VARIABLE_VALUE_BYTES;
    };
  }
}
