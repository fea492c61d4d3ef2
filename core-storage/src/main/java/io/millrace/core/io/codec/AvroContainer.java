package io.millrace.core.io.codec;

import static io.millrace.core.io.codec.FormatException.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.apache.avro.file.BZip2Codec;
import org.apache.avro.file.Codec;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DeflateCodec;
import org.apache.avro.file.XZCodec;
import org.apache.avro.file.ZstandardCodec;
import org.xerial.snappy.Snappy;

/**
 * The header and the blocks of an Avro container file, be it a manifest or data. Avro has no index,
 * so opening walks from one block's head to the next. Avro's own reader takes a cut within a block
 * for the end of the file, believes any length, and allocates several times each block's size.
 *
 * <pre>
 * magic | named values | sync | for each block: record count, length, compressed records, sync
 * </pre>
 *
 * Millrace puts a checksum among the named values. A manifest is built in memory, so its checksum
 * is of the whole file. A data file's header is gone before the first row comes, so that one is of
 * the schema and the codec.
 */
public final class AvroContainer {
  static final String SCHEMA_CHECKSUM = "millrace.schema-checksum.v1";

  private static final Set<String> CODECS =
      Set.of("null", "zstandard", "snappy", "deflate", "bzip2", "xz");
  private static final int MAX_NUMBER_BYTES = 10;

  /** A small manifest would take longer to clear a whole buffer for than to decode. */
  private static final int USUAL_RATIO = 32;

  private static final int FIRST_BUFFER_BYTES = 2 * DataFileConstants.DEFAULT_SYNC_INTERVAL;
  private static final long SNAPPY_MAX_RATIO = 32;

  private final Source source;
  private final long length;
  private final Map<String, String> header = new HashMap<>();
  private final List<Block> blocks = new ArrayList<>();
  private long position;
  // Where the digits of the whole file's checksum are.
  private int checksumAt;

  /** Gives the bytes {@code [from, to)} of a file, valid until the next call. */
  public interface Source {
    ByteReader read(long from, long to);
  }

  /** At least one record, stored in the bytes {@code [from, to)}. */
  public record Block(int records, long from, long to) {}

  /** Reads up to the first sync marker. */
  private AvroContainer(Source source, long length) {
    this.source = source;
    this.length = length;
    check(
        Arrays.equals(next(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC),
        "it does not begin as an Avro file does");
    for (long count = nextNumber(); count != 0; count = nextNumber()) {
      // A negative count is followed by a length, which only helps to skip.
      if (count < 0) {
        nextNumber();
      }
      for (long i = Math.abs(count); i > 0; i--) {
        String key = new String(next(nextNumber()), UTF_8);
        byte[] value = next(nextNumber());
        header.put(key, new String(value, UTF_8));
        checksumAt = key.equals(ChecksumText.KEY) ? (int) position - value.length : checksumAt;
      }
    }
  }

  private AvroContainer(byte[] file) {
    this((from, to) -> new ByteReader(file, (int) from, (int) (to - from)), file.length);
  }

  /** Checks the header and the framing of a data file, and tells how far it has come, in bytes. */
  public static AvroContainer open(Source source, long length, LongConsumer progress) {
    return new AvroContainer(source, length).findBlocks(progress);
  }

  /** Checks the checksum and the framing of a manifest, whose blocks any thread may then read. */
  public static AvroContainer open(byte[] manifest) {
    AvroContainer container = new AvroContainer(manifest);
    String stored = container.header.get(ChecksumText.KEY);
    check(
        stored == null
            || (stored.length() == ChecksumText.BLANK.length()
                && stored.equals(ChecksumText.of(container.checksum(manifest)))),
        "it does not match its checksum");
    return container.findBlocks(position -> {});
  }

  /** Gives the blank checksum of a new manifest its value. */
  public static byte[] fillInChecksum(byte[] manifest) {
    AvroContainer container = new AvroContainer(manifest);
    ChecksumText.put(container.checksum(manifest), manifest, container.checksumAt);
    return manifest;
  }

  static String schemaChecksum(String schema, String codec) {
    CRC32C crc = new CRC32C();
    crc.update((schema + codec).getBytes(UTF_8));
    return ChecksumText.of(crc);
  }

  /** The schema of the records, as JSON. */
  public String schema() {
    String schema = header.get(DataFileConstants.SCHEMA);
    if (schema == null) {
      throw new FormatException("it has no schema");
    }
    return schema;
  }

  public List<Block> blocks() {
    return blocks;
  }

  /** The records of a block, which replace the content of {@code buffer}. */
  public ByteReader read(Block block, ByteSink buffer) {
    ByteReader stored = source.read(block.from, block.to);
    buffer.truncate(0);
    try {
      switch (codec()) {
        case "zstandard" -> zstd(stored, buffer);
        case "snappy" -> snappy(stored, buffer);
        case "deflate" -> decompress(new DeflateCodec(0), stored, buffer);
        case "bzip2" -> decompress(new BZip2Codec(), stored, buffer);
        case "xz" -> decompress(new XZCodec(0), stored, buffer);
        default -> buffer.put(stored);
      }
    } catch (IOException e) {
      throw new FormatException("a block is not valid " + codec() + " data", e);
    }
    return buffer.reader();
  }

  private String codec() {
    return header.getOrDefault(DataFileConstants.CODEC, DataFileConstants.NULL_CODEC);
  }

  private CRC32C checksum(byte[] file) {
    int after = checksumAt + ChecksumText.BLANK.length();
    CRC32C crc = new CRC32C();
    crc.update(file, 0, checksumAt);
    crc.update(file, after, file.length - after);
    return crc;
  }

  private AvroContainer findBlocks(LongConsumer progress) {
    String stored = header.get(SCHEMA_CHECKSUM);
    check(
        stored == null || stored.equals(schemaChecksum(schema(), codec())),
        "its header does not match its checksum");
    if (!CODECS.contains(codec())) {
      throw new UnknownFormatException("the Avro codec '" + codec() + "'");
    }
    byte[] sync = next(DataFileConstants.SYNC_SIZE);
    while (position < length) {
      int records = Math.toIntExact(nextNumber());
      Block block = new Block(records, skip(nextNumber()), position);
      if (records > 0) {
        blocks.add(block);
      } else {
        check(
            records == 0
                && (block.from == block.to || read(block, new ByteSink()).remaining() == 0),
            "a block's bytes cannot be the records that it declares");
      }
      progress.accept(position);
      check(Arrays.equals(next(sync.length), sync), "a block lacks its end marker");
    }
    return this;
  }

  private long nextNumber() {
    long end = Math.min(length, position + MAX_NUMBER_BYTES);
    ByteReader in = source.read(position, end);
    long number = in.readZigZag();
    position = end - in.remaining();
    return number;
  }

  private byte[] next(long count) {
    return source.read(skip(count), position).toArray();
  }

  /** Passes over some bytes, and returns where they start. */
  private long skip(long count) {
    check(count >= 0 && count <= length - position, "a length in it reaches past its end");
    position += count;
    return position - count;
  }

  // Avro writes frames that do not state their size. The buffer grows only by what a stream gives.
  private static void zstd(ByteReader in, ByteSink out) throws IOException {
    byte[] room = out.reserve(Math.min(FIRST_BUFFER_BYTES, (long) USUAL_RATIO * in.remaining()));
    try {
      out.appendUnfilled(
          Zstd.decompressByteArray(room, 0, room.length, in.data(), in.position(), in.remaining()));
    } catch (ZstdException e) {
      if (e.getErrorCode() != Zstd.errDstSizeTooSmall()) {
        throw e;
      }
      decompress(new ZstandardCodec(0, false, false), in, out);
    }
  }

  /** A bare block, and the CRC-32 of its content. */
  private static void snappy(ByteReader in, ByteSink out) throws IOException {
    byte[] block = in.part(in.remaining() - Integer.BYTES).toArray();
    int size = Snappy.uncompressedLength(block);
    check(size >= 0 && size <= SNAPPY_MAX_RATIO * block.length, "a block has an impossible size");
    out.appendUnfilled(Snappy.uncompress(block, 0, block.length, out.reserve(size), 0));
    CRC32 crc = new CRC32();
    crc.update(out.array(), 0, size);
    check((int) crc.getValue() == Integer.reverseBytes(in.readInt()), "a block fails its checksum");
  }

  private static void decompress(Codec codec, ByteReader in, ByteSink out) throws IOException {
    ByteBuffer content = codec.decompress(ByteBuffer.wrap(in.toArray()));
    out.write(content.array(), content.arrayOffset() + content.position(), content.remaining());
  }
}
