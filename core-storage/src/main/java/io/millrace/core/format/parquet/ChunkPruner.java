package io.millrace.core.format.parquet;

import io.millrace.core.format.file.RowRanges;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.DomainMatcher;
import io.millrace.core.value.predicate.Predicate.ColumnTest;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vectors;
import java.util.List;
import java.util.Set;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Tests one chunk against its bounds, its pages' bounds, and its dictionary or bloom filter, the
 * cheapest first. Each is read when first needed and then kept, since a merge asks many times.
 */
final class ChunkPruner {
  // A dictionary is worth reading if it is tiny, or this many times smaller than the data.
  private static final int DICTIONARY_ADVANTAGE = 4;
  private static final int TINY_DICTIONARY_BYTES = 4096;
  // On a costly store, fewer bytes of pages arrive as soon as their dictionary alone would.
  private static final int BYTES_WORTH_A_REQUEST = 1 << 20;
  private static final Set<Encoding> LEVEL_OR_DICTIONARY_ENCODINGS =
      Set.of(Encoding.RLE, Encoding.BIT_PACKED, Encoding.PLAIN_DICTIONARY);

  private final Chunk chunk;
  private final AtomicType type;
  private final Conversion conversion;
  private final ChunkStatistics statistics;
  private final ColumnStats whole;
  private final BloomFilterProbe bloomFilter;
  private @Nullable List<ColumnStats> pages;
  private @Nullable FlatVector dictionary;

  ChunkPruner(Chunk chunk, AtomicType type, Conversion conversion) {
    this.chunk = chunk;
    this.type = type;
    this.conversion = conversion;
    statistics = new ChunkStatistics(chunk, type, conversion);
    whole = statistics.ofChunk();
    bloomFilter = new BloomFilterProbe(chunk, conversion);
  }

  /** Those of {@code rows} that are in this chunk and may pass the test. */
  RoaringBitmap candidates(ColumnTest test, RoaringBitmap rows) {
    if (!test.admits(whole, chunk.rowCount())) {
      return new RoaringBitmap();
    }
    RoaringBitmap admitted = admittedPages(test);
    admitted.and(rows);
    return admitted.isEmpty() || mayHold(test.domain(), admitted.getCardinality())
        ? admitted
        : new RoaringBitmap();
  }

  private RoaringBitmap admittedPages(ColumnTest test) {
    if (pages == null) {
      pages = statistics.ofPages();
    }
    if (pages.isEmpty()) {
      return RoaringBitmap.bitmapOfRange(chunk.firstRow(), chunk.endRow());
    }
    RowRanges index = chunk.pageIndex().orElseThrow().rows();
    RoaringBitmap admitted = new RoaringBitmap();
    for (int page = 0; page < pages.size(); page++) {
      long first = index.firstRow(page);
      long end = index.endRow(page);
      if (test.admits(pages.get(page), end - first)) {
        admitted.add(first, end);
      }
    }
    return admitted;
  }

  private boolean mayHold(Domain domain, int rowsAtStake) {
    Long nullCount = whole.nullCount();
    if (domain.includesNull() && (nullCount == null || nullCount > 0)) {
      return true;
    } else if (domain.ranges().equals(Domain.NOT_NULL.ranges())) {
      return true;
    }
    if (dictionary == null && isDictionaryWorthReading(rowsAtStake)) {
      dictionary = readDictionary();
    }
    if (dictionary == null) {
      return bloomFilter.mayHold(domain);
    }
    boolean[] matches = new boolean[dictionary.size()];
    new DomainMatcher(domain).match(dictionary, matches);
    for (boolean match : matches) {
      if (match) {
        return true;
      }
    }
    return false;
  }

  private boolean isDictionaryWorthReading(int rowsAtStake) {
    long bytes = chunk.dictionaryBytes();
    double bytesAtStake =
        (double) chunk.metadata().getTotal_compressed_size() * rowsAtStake / chunk.rowCount();
    if (chunk.file().input().isCostly() && bytesAtStake < BYTES_WORTH_A_REQUEST) {
      return false;
    }
    return bytes > 0
        && bytes <= Math.max(TINY_DICTIONARY_BYTES, bytesAtStake / DICTIONARY_ADVANTAGE)
        && hasOnlyDictionaryPages(chunk.metadata());
  }

  private static boolean hasOnlyDictionaryPages(ColumnMetaData metadata) {
    if (metadata.getEncoding_statsSize() == 0) {
      // With RLE_DICTIONARY, PLAIN is listed for the dictionary itself and would hide a fallback.
      return metadata.getEncodings().contains(Encoding.PLAIN_DICTIONARY)
          && metadata.getEncodings().stream()
              .allMatch(each -> each != null && LEVEL_OR_DICTIONARY_ENCODINGS.contains(each));
    }
    return metadata.getEncoding_stats().stream()
        .allMatch(
            each ->
                each.getPage_type() == PageType.DICTIONARY_PAGE
                    || each.getEncoding() == Encoding.PLAIN_DICTIONARY
                    || each.getEncoding() == Encoding.RLE_DICTIONARY);
  }

  private FlatVector readDictionary() {
    Dictionary stored = Dictionary.read(chunk, conversion);
    int count = stored.slots().length;
    FlatVector values = (FlatVector) Vectors.of(type);
    values.reserve(count);
    System.arraycopy(stored.slots(), 0, values.slots(), 0, count);
    DataPage.takeSlots(values, count, stored.data());
    return values;
  }
}
