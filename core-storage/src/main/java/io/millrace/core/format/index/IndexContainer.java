package io.millrace.core.format.index;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.MillraceException;
import io.millrace.core.format.file.PartChecksums;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.io.codec.FormatException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32C;

/**
 * The envelope of a file's indexes. Names are in the form of {@link DataOutputStream#writeUTF}.
 *
 * <pre>
 * i64 magic, i32 version, i32 length of all before the payloads
 * i32 columns; each: name, i32 indexes; each: name of kind, i32 start, i32 length
 * i32 length of spare bytes, spare bytes
 * payloads
 * </pre>
 *
 * In a sidecar, the spare bytes are the {@link PartChecksums} of the head before them and of the
 * payloads, block by block. An embedded container is covered by its manifest's checksum.
 */
final class IndexContainer {
  private static final long MAGIC = 0x00054E4ED01A35AEL;
  private static final int VERSION = 1;
  private static final int FIXED_BYTES = Long.BYTES + 2 * Integer.BYTES;
  // The start of the index of a map entry that no row has.
  private static final int ABSENT = -1;

  private static final int BLOCK_BYTES = 8 << 10;

  // By column, then by kind.
  private final Map<String, Map<String, ByteSink>> payloads = new LinkedHashMap<>();

  /** Finds the payloads of a stored container, and checks that they fill it exactly. */
  static Map<Name, IndexInput> read(IndexInput in) {
    check(in.number(Long.BYTES) == MAGIC, "it does not begin as an index does");
    in.expectVersion(Integer.BYTES, VERSION, "a file index");
    int headLength = in.nextInt();
    IndexInput head = in.take(headLength - FIXED_BYTES);
    Map<Name, Extent> extents = new HashMap<>();
    Map<Integer, Integer> lengthsByStart = new TreeMap<>();
    for (int columns = head.nextInt(); columns > 0; columns--) {
      String column = readName(head);
      for (int kinds = head.nextInt(); kinds > 0; kinds--) {
        Name name = new Name(column, readName(head));
        int start = head.nextInt();
        int length = head.nextInt();
        if (start != ABSENT || length != 0) {
          check(extents.put(name, new Extent(start, length)) == null, "it lists an index twice");
          lengthsByStart.merge(start, length, Integer::sum);
        }
      }
    }
    int spareLength = head.nextInt();
    check(spareLength == head.remaining(), "its head has the wrong length");
    PartChecksums checksums = checksums(in, headLength, spareLength);
    IndexInput whole = checksums.isEmpty() ? in : in.verifying(checksums, headLength, BLOCK_BYTES);
    Map<Name, IndexInput> found = new HashMap<>();
    extents.forEach((name, extent) -> found.put(name, whole.part(extent.start, extent.length)));
    int end = headLength;
    for (Map.Entry<Integer, Integer> payload : lengthsByStart.entrySet()) {
      check(payload.getKey() == end, "its indexes overlap or leave a gap");
      end += payload.getValue();
    }
    check(end == in.length(), "it is longer than its indexes");
    return found;
  }

  void add(Name name, ByteSink payload) {
    payloads.computeIfAbsent(name.column(), c -> new LinkedHashMap<>()).put(name.kind(), payload);
  }

  /** Without checksums. */
  int length() {
    return checkedSize(head(0, 0).length + payloadLength());
  }

  byte[] toEmbedded() {
    ByteBuffer bytes = ByteBuffer.allocate(length()).put(head(head(0, 0).length, 0));
    allPayloads().forEach(payload -> bytes.put(payload.array(), 0, payload.size()));
    return bytes.array();
  }

  void writeSidecar(OutputStream out) throws IOException {
    long spareLength = PartChecksums.blockLength((payloadLength() + BLOCK_BYTES - 1) / BLOCK_BYTES);
    int end = checkedSize(length() + spareLength);
    int headLength = end - (int) payloadLength();
    byte[] head = head(headLength, (int) spareLength);
    out.write(head);
    out.write(blockChecksums(headLength, end).block(new ByteReader(head)));
    for (ByteSink payload : allPayloads()) {
      out.write(payload.array(), 0, payload.size());
    }
  }

  private PartChecksums.Builder blockChecksums(int start, int end) {
    PartChecksums.Builder checksums = new PartChecksums.Builder();
    CRC32C crc = new CRC32C();
    int block = start;
    int filled = 0;
    for (ByteSink payload : allPayloads()) {
      for (ByteReader rest = payload.reader(); rest.remaining() > 0; ) {
        int count = Math.min(rest.remaining(), BLOCK_BYTES - filled);
        crc.update(rest.data(), rest.take(count), count);
        filled += count;
        if (filled == BLOCK_BYTES || block + filled == end) {
          checksums.add(block, (int) crc.getValue());
          crc.reset();
          block += filled;
          filled = 0;
        }
      }
    }
    return checksums;
  }

  /** Verifies the head, if its spare bytes are checksums. */
  private static PartChecksums checksums(IndexInput in, int headLength, int spareLength) {
    if (spareLength == 0) {
      return PartChecksums.NONE;
    }
    ByteReader spare = new ByteReader(in.part(0, headLength).bytes(headLength));
    ByteReader directory = spare.part(headLength - spareLength);
    return PartChecksums.blockLength(spare, directory.remaining()) == spareLength
        ? PartChecksums.read(spare, directory, "its head")
        : PartChecksums.NONE;
  }

  private long payloadLength() {
    return allPayloads().stream().mapToLong(ByteSink::size).sum();
  }

  private List<ByteSink> allPayloads() {
    return payloads.values().stream().flatMap(kinds -> kinds.values().stream()).toList();
  }

  /** The head up to its spare bytes. Its length does not depend on the numbers given. */
  private byte[] head(int headLength, int spareLength) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeLong(MAGIC);
      out.writeInt(VERSION);
      out.writeInt(headLength);
      out.writeInt(payloads.size());
      int start = headLength;
      for (Map.Entry<String, Map<String, ByteSink>> column : payloads.entrySet()) {
        out.writeUTF(column.getKey());
        out.writeInt(column.getValue().size());
        for (Map.Entry<String, ByteSink> index : column.getValue().entrySet()) {
          out.writeUTF(index.getKey());
          out.writeInt(start);
          out.writeInt(index.getValue().size());
          start += index.getValue().size();
        }
      }
      out.writeInt(spareLength);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static String readName(IndexInput in) {
    int from = in.length() - in.remaining();
    int length = Short.BYTES + Short.toUnsignedInt((short) in.number(Short.BYTES));
    try {
      return new DataInputStream(new ByteArrayInputStream(in.seek(from).bytes(length))).readUTF();
    } catch (IOException e) {
      throw new FormatException("a name is malformed", e);
    }
  }

  private record Extent(int start, int length) {}

  /** What an index is filed under. */
  record Name(String column, String kind) {}

  private static int checkedSize(long size) {
    if (size > ByteSink.MAX_BYTES) {
      throw new MillraceException(IndexBuilder.TOO_LARGE);
    }
    return (int) size;
  }
}
