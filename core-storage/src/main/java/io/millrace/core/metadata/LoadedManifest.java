package io.millrace.core.metadata;

import java.util.List;

/**
 * A manifest in memory: its decompressed Avro blocks, and where each entry's file lies in them.
 * Files are decoded only when they are wanted, so a manifest costs little more than its bytes.
 *
 * @param filePlan how an entry's {@code _FILE} is laid out
 * @param groups the kinds and buckets of the entries
 */
record LoadedManifest(FieldPlan filePlan, List<Group> groups, List<Block> blocks) {
  private static final int BYTES_PER_GROUP = 80;
  private static final int FIXED_BYTES = 1024;

  /** About the heap that it takes. */
  long weight() {
    return FIXED_BYTES
        + groups.stream().mapToLong(g -> BYTES_PER_GROUP + g.bucket().partition().byteCount()).sum()
        + blocks.stream().mapToLong(Block::weight).sum();
  }

  /** What entries are chosen by. */
  record Group(ManifestEntry.Kind kind, Bucket bucket) {}

  /** One block's bytes and, for each of its entries, its group and the offset of its file. */
  static final class Block {
    final byte[] bytes;
    final int[] groups;
    final int[] offsets;

    Block(byte[] bytes, int[] groups, int[] offsets) {
      this.bytes = bytes;
      this.groups = groups;
      this.offsets = offsets;
    }

    private long weight() {
      return bytes.length + 2L * Integer.BYTES * offsets.length;
    }
  }
}
