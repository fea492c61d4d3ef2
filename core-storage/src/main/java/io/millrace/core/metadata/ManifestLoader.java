package io.millrace.core.metadata;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.apache.avro.io.BinaryDecoder;
import org.jspecify.annotations.Nullable;

/** Makes one pass over a manifest, noting each entry's kind and bucket and skipping its file. */
final class ManifestLoader {
  private final AvroInput input;
  private final BinaryDecoder in;
  private final FieldPlan filePlan;
  private final BiPredicate<ManifestEntry.Kind, Bucket> wanted;
  private final BitSet wantedGroups = new BitSet();
  private final List<LoadedManifest.Group> groups = new ArrayList<>();
  private final Map<LoadedManifest.Group, Integer> groupNumbers = new HashMap<>();
  private byte[] partitionBytes = new byte[0];
  private @Nullable BinaryRow partition;
  private int lastGroup = -1;
  private long addedCount;
  private long deletedCount;

  private ManifestLoader(AvroInput input, BiPredicate<ManifestEntry.Kind, Bucket> wanted) {
    this.wanted = wanted;
    this.input = input;
    this.in = input.decoder();
    this.filePlan =
        Stream.of(input.plan().fields())
            .filter(field -> field.name().equals("_FILE"))
            .findAny()
            .orElseThrow();
  }

  /**
   * Keeps the blocks that have a wanted entry. Checks that the manifest holds all that its list
   * says.
   */
  static LoadedManifest load(
      byte[] file, ManifestFile manifest, BiPredicate<ManifestEntry.Kind, Bucket> wanted)
      throws IOException {
    return new ManifestLoader(new AvroInput(file, ManifestSchemas.ENTRY), wanted).load(manifest);
  }

  private LoadedManifest load(ManifestFile manifest) throws IOException {
    List<LoadedManifest.Block> blocks = new ArrayList<>();
    while (input.nextRecord()) {
      int[] entryGroups = new int[input.recordsLeftInBlock() + 1];
      int[] offsets = new int[entryGroups.length];
      boolean isWanted = false;
      for (int i = 0; i < offsets.length && (i == 0 || input.nextRecord()); i++) {
        offsets[i] = entry();
        entryGroups[i] = lastGroup;
        isWanted |= wantedGroups.get(lastGroup);
      }
      if (isWanted) {
        blocks.add(new LoadedManifest.Block(input.copyOfBlock(), entryGroups, offsets));
      }
    }
    if (addedCount != manifest.addedCount() || deletedCount != manifest.deletedCount()) {
      throw new IOException(
          "it adds %d files and removes %d, but its list says %d and %d"
              .formatted(addedCount, deletedCount, manifest.addedCount(), manifest.deletedCount()));
    }
    return new LoadedManifest(filePlan, groups, blocks);
  }

  /** Passes an entry, makes its group the last, and gives the offset of its file. */
  private int entry() throws IOException {
    int offset = 0;
    ManifestEntry.Kind kind = ManifestEntry.Kind.ADD;
    BinaryRow row = BinaryRow.EMPTY;
    int number = 0;
    int total = 0;
    for (FieldPlan field : input.plan().fields()) {
      if (field == filePlan) {
        offset = input.position();
        field.skip(in);
      } else if (field.enter(in)) {
        switch (field.name()) {
          case "_VERSION" -> ManifestDecoder.checkVersion(in);
          case "_KIND" -> kind = kind();
          case "_PARTITION" -> row = partition();
          case "_BUCKET" -> number = in.readInt();
          case "_TOTAL_BUCKETS" -> total = in.readInt();
          default -> throw new IllegalStateException(field.name());
        }
      }
    }
    enterGroup(kind, row, number, total);
    return offset;
  }

  private ManifestEntry.Kind kind() throws IOException {
    if (ManifestDecoder.flag(in, "_KIND")) {
      deletedCount++;
      return ManifestEntry.Kind.DELETE;
    }
    addedCount++;
    return ManifestEntry.Kind.ADD;
  }

  /** Neighbouring entries tend to share their partition, and then share the object. */
  private BinaryRow partition() throws IOException {
    byte[] bytes = AvroInput.readBytes(in);
    if (partition == null || !Arrays.equals(bytes, partitionBytes)) {
      partitionBytes = bytes;
      partition = BinaryRow.unwrap(ByteBuffer.wrap(bytes));
    }
    return partition;
  }

  private void enterGroup(ManifestEntry.Kind kind, BinaryRow row, int number, int total) {
    if (lastGroup < 0 || !isGroup(groups.get(lastGroup), kind, row, number, total)) {
      LoadedManifest.Group group = new LoadedManifest.Group(kind, new Bucket(row, number, total));
      lastGroup = groupNumbers.computeIfAbsent(group, unused -> groups.size());
      if (lastGroup == groups.size()) {
        groups.add(group);
        wantedGroups.set(lastGroup, wanted.test(kind, group.bucket()));
      }
    }
  }

  private static boolean isGroup(
      LoadedManifest.Group group, ManifestEntry.Kind kind, BinaryRow row, int number, int total) {
    Bucket bucket = group.bucket();
    return group.kind() == kind
        && bucket.number() == number
        && bucket.total() == total
        && bucket.partition().equals(row);
  }
}
