package io.millrace.core.format.parquet;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.Type;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** Looks values up in the bloom filter of a chunk, which hashes them in their physical form. */
final class BloomFilterProbe {
  // With more values than this, one of them is nearly always a false positive.
  private static final int MAX_VALUES = 256;
  private static final int MAX_HEADER_BYTES = 64;
  private static final int BLOCK_BYTES = 32;

  private final Chunk chunk;
  private final Conversion conversion;
  private boolean unread;
  private @Nullable BlockSplitBloomFilter filter;

  BloomFilterProbe(Chunk chunk, Conversion conversion) {
    this.chunk = chunk;
    this.conversion = conversion;
    unread = chunk.metadata().getBloom_filter_offset() > 0 && hasOnePhysicalForm();
  }

  /** False only if the chunk holds no non-null value of the domain. */
  boolean mayHold(Domain domain) {
    if (!unread && filter == null) {
      return true;
    }
    Optional<List<Value>> values = domain.values(MAX_VALUES);
    if (values.isEmpty()) {
      return true;
    }
    if (unread) {
      filter = read();
      unread = false;
    }
    BlockSplitBloomFilter bits = filter;
    return bits == null || values.get().stream().anyMatch(value -> mayHold(bits, value));
  }

  private boolean hasOnePhysicalForm() {
    Type physical = chunk.leaf().physicalType();
    return switch (conversion) {
      case NONE -> physical != Type.BOOLEAN;
      case FLOAT, DOUBLE, UNSIGNED_INT_TO_LONG, UNSIGNED_TO_SIGNED, MULTIPLY_BY_THOUSAND -> true;
      case BYTES_TO_WIDE_DECIMAL ->
          physical == Type.FIXED_LEN_BYTE_ARRAY
              && chunk.leaf().width() <= Encodings.WIDE_DECIMAL_BYTES;
      default -> false;
    };
  }

  private boolean mayHold(BlockSplitBloomFilter bits, Value value) {
    long number =
        conversion == Conversion.MULTIPLY_BY_THOUSAND ? value.asLong() / 1000 : value.asLong();
    // NaN has many bit patterns, so its absence cannot be shown.
    return switch (chunk.leaf().physicalType()) {
      case INT32 -> bits.findHash(bits.hash((int) number));
      case INT64 -> bits.findHash(bits.hash(number));
      case FLOAT -> {
        float real = Encodings.decodeFloat(number);
        yield Float.isNaN(real) || bits.findHash(bits.hash(real));
      }
      case DOUBLE -> {
        double real = Encodings.decodeDouble(number);
        yield Double.isNaN(real) || bits.findHash(bits.hash(real));
      }
      default -> bits.findHash(bits.hash(physicalBytes(value.asBytes())));
    };
  }

  private Binary physicalBytes(byte[] value) {
    if (conversion == Conversion.NONE) {
      return Binary.fromConstantByteArray(value);
    }
    byte[] number = Arrays.copyOf(value, Encodings.WIDE_DECIMAL_BYTES);
    number[0] ^= Byte.MIN_VALUE;
    int width = chunk.leaf().width();
    return Binary.fromConstantByteArray(number, number.length - width, width);
  }

  /** Gives null for a kind of filter that the format may add later. */
  private @Nullable BlockSplitBloomFilter read() {
    InputFile input = chunk.file().input();
    long start = chunk.metadata().getBloom_filter_offset();
    byte[] bytes = input.read(start, (int) Math.min(MAX_HEADER_BYTES, input.length() - start));
    ByteReader in = new ByteReader(bytes);
    BloomFilterHeader header = Thrift.parse(new BloomFilterHeader(), in);
    if (!header.getAlgorithm().isSetBLOCK()
        || !header.getHash().isSetXXHASH()
        || !header.getCompression().isSetUNCOMPRESSED()) {
      return null;
    }
    int length = header.getNumBytes();
    check(length > 0 && length % BLOCK_BYTES == 0, "a bloom filter has an impossible size");
    return new BlockSplitBloomFilter(input.read(start + in.position(), length));
  }
}
