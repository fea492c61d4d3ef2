package io.millrace.core.format.orc;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.orc.OrcProto;
import org.apache.orc.TypeDescription;
import org.apache.orc.util.BloomFilter;
import org.apache.orc.util.BloomFilterIO;
import org.roaringbitmap.RoaringBitmap;

/**
 * Rules out stripes and strides for one test, by statistics and bloom filters.
 *
 * <p>The test is applied to them directly. As a {@code SearchArgument} it would compare strings by
 * UTF-16 where the file orders them by UTF-8, and floating-point numbers unlike SQL.
 */
final class StridePruner {
  private static final int MAX_BLOOM_PROBES = 64;

  private final OpenOrcFile file;
  private final TypeDescription column;
  private final Predicate.ColumnTest test;
  private final Statistics statistics;
  private final Optional<List<Value>> probes;

  StridePruner(
      OpenOrcFile file, TypeDescription column, Predicate.ColumnTest test, InstantShift shift) {
    AtomicType type = test.column().atomicType();
    OrcTypes.requireMatch(file.location(), test.column().name(), type, column);
    this.file = file;
    this.column = column;
    this.test = test;
    this.statistics = new Statistics(type, column, file.writerVersion(), shift);
    // Releases of the C++ writer hashed numbers in another way.
    boolean canProbe =
        file.isFromJavaWriter()
            && !test.domain().includesNull()
            && switch (column.getCategory()) {
              case BYTE, SHORT, INT, LONG, DATE, STRING, VARCHAR, BINARY -> true;
              default -> false;
            };
    this.probes = canProbe ? test.domain().values(MAX_BLOOM_PROBES) : Optional.empty();
  }

  RoaringBitmap candidates(RoaringBitmap rows) throws IOException {
    RoaringBitmap admitted = new RoaringBitmap();
    for (int stripe : file.stripeRows().holding(rows)) {
      int from = file.stripeRows().firstRow(stripe);
      int to = file.stripeRows().endRow(stripe);
      if (admits(file.statistics(stripe, column.getId()), to - from)) {
        addStrides(file.stripe(stripe), from, to, admitted);
      }
    }
    admitted.and(rows);
    return admitted;
  }

  private void addStrides(Stripe stripe, long from, long to, RoaringBitmap admitted)
      throws IOException {
    OrcProto.RowIndex index = stripe.rowIndex(column.getId());
    if (file.stride() <= 0 || index.getEntryCount() == 0) {
      admitted.add(from, to);
      return;
    }
    List<OrcProto.BloomFilter> blooms =
        probes.isPresent() ? stripe.bloomFilters(column.getId()) : List.of();
    int stride = 0;
    for (long start = from; start < to; start += file.stride(), stride++) {
      long end = Math.min(to, start + file.stride());
      if (admits(index.getEntry(stride).getStatistics(), end - start)
          && (blooms.isEmpty() || mayHoldAProbe(stripe, blooms.get(stride)))) {
        admitted.add(start, end);
      }
    }
  }

  private boolean admits(OrcProto.ColumnStatistics stored, long rowCount) {
    return test.admits(statistics.of(stored, rowCount), rowCount);
  }

  private boolean mayHoldAProbe(Stripe stripe, OrcProto.BloomFilter stored) {
    BloomFilter bloom =
        BloomFilterIO.deserialize(
            OrcProto.Stream.Kind.BLOOM_FILTER_UTF8,
            stripe.getEncoding(column.getId()),
            file.writerVersion(),
            column.getCategory(),
            stored);
    return bloom == null
        || probes.orElseThrow().stream()
            .anyMatch(
                value ->
                    value.isBytes() ? bloom.test(value.asBytes()) : bloom.testLong(value.asLong()));
  }
}
