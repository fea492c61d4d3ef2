package io.millrace.core.format.index;

import io.millrace.core.MillraceException;
import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.io.codec.FormatException;
import io.millrace.core.options.FileIndexOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.Options;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.vector.FlatVector;
import java.util.List;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/**
 * Tells that a file lacks some values. The payload is an i32 count of probes, then the bits, lowest
 * first in each byte. Nulls leave no trace.
 */
final class BloomFilter implements ColumnIndex {
  // With more values than this, one of them is nearly always a false positive.
  private static final int MAX_VALUES = 1024;
  // Up to this many, fetching the probed bytes costs less than fetching all.
  private static final int MAX_SCATTERED_PROBES = 16;
  // Above what the least chance of a false positive calls for.
  private static final int MAX_PROBES = 1100;
  private static final int MAX_BYTES = Integer.MAX_VALUE / Byte.SIZE;

  private final KeyType keyType;
  private final int probeCount;
  private final IndexInput bits;

  BloomFilter(IndexInput in, KeyType keyType) {
    this.keyType = keyType;
    probeCount = in.nextInt();
    bits = in.take(in.remaining());
    FormatException.check(
        bits.length() > 0
            && bits.length() <= MAX_BYTES
            && probeCount > 0
            && probeCount <= Math.min(MAX_PROBES, bits.length() * Byte.SIZE),
        "a bloom filter has an impossible size");
  }

  /** The keys to look for, if a bloom filter can show that a domain is absent. */
  static Optional<List<Value>> probes(Domain keys) {
    return keys.includesNull() ? Optional.empty() : keys.values(MAX_VALUES);
  }

  /** The size of a column's filter. Refuses settings that ask for more than the format holds. */
  static int byteCount(String column, Options options) {
    Option<Integer> items = FileIndexOptions.BLOOM_FILTER_ITEMS.forColumn(column);
    Option<Double> fpp = FileIndexOptions.BLOOM_FILTER_FPP.forColumn(column);
    double bitCount =
        -options.get(items) * Math.log(options.get(fpp)) / (Math.log(2) * Math.log(2));
    long byteCount = (long) bitCount / Byte.SIZE + 1;
    if (byteCount > MAX_BYTES) {
      throw new MillraceException(
          "The bloom filter of column '%s' would exceed 256 MB in each file. Lower '%s' or raise '%s'."
              .formatted(column, items.key(), fpp.key()));
    }
    return (int) byteCount;
  }

  @Override
  public Optional<RoaringBitmap> select(Domain keys, RoaringBitmap rows) {
    return probes(keys).map(probes -> mayHoldAny(probes) ? rows : new RoaringBitmap());
  }

  private boolean mayHoldAny(List<Value> keys) {
    IndexInput in = bits.whole();
    if (keys.size() * probeCount > MAX_SCATTERED_PROBES) {
      in.prefetch();
    }
    return keys.stream().anyMatch(key -> mayHold(in, keyType.hash(key)));
  }

  private boolean mayHold(IndexInput in, long hash) {
    for (int probe = 1; probe <= probeCount; probe++) {
      int bit = bit(hash, probe, in.length());
      if ((in.seek(bit >>> 3).nextByte() & (1 << (bit & 7))) == 0) {
        return false;
      }
    }
    return true;
  }

  private static int bit(long hash, int probe, int byteCount) {
    int combined = (int) hash + probe * (int) (hash >>> Integer.SIZE);
    return (combined ^ (combined >> 31)) % (byteCount * Byte.SIZE);
  }

  /** Sets the bits of each value. */
  static final class Builder implements IndexBuilder {
    private final KeyType keyType;
    private final byte[] bits;
    private final int probeCount;

    Builder(Field column, Options options) {
      keyType = new KeyType(column.atomicType());
      bits = new byte[byteCount(column.name(), options)];
      int items = options.get(FileIndexOptions.BLOOM_FILTER_ITEMS.forColumn(column.name()));
      double bitsPerItem = (double) bits.length * Byte.SIZE / items;
      probeCount = (int) Math.max(1, Math.round(bitsPerItem * Math.log(2)));
    }

    @Override
    public void add(FlatVector values, int count) {
      for (int row = 0; row < count; row++) {
        if (!values.isNull(row)) {
          long hash = keyType.hash(values, row);
          for (int probe = 1; probe <= probeCount; probe++) {
            int bit = bit(hash, probe, bits.length);
            bits[bit >>> 3] |= (byte) (1 << (bit & 7));
          }
        }
      }
    }

    @Override
    public long retainedBytes() {
      return 0;
    }

    @Override
    public ByteSink finish() {
      ByteSink out = new ByteSink(TOO_LARGE);
      out.putBigEndian(probeCount);
      out.write(bits, 0, bits.length);
      return out;
    }
  }
}
