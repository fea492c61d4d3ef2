package io.millrace.core.metadata;

import io.millrace.core.io.codec.AvroContainer;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.io.codec.FormatException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes one pass over a manifest, noting each entry's kind and bucket and skipping its file. */
final class ManifestLoader {
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final int MIN_PART_BYTES = 512 * 1024;

  private final List<LoadedManifest.Block> blocks = new ArrayList<>();
  private final FieldPlan plan;
  private final FieldPlan filePlan;
  private final BiPredicate<ManifestEntry.Kind, Bucket> wanted;
  private final BitSet wantedGroups = new BitSet();
  private final List<LoadedManifest.Group> groups = new ArrayList<>();
  private final Map<LoadedManifest.Group, Integer> groupNumbers = new HashMap<>();
  private byte[] partitionBytes = {};
  private @Nullable BinaryRow partition;
  private int lastGroup = -1;
  private long addedCount;
  private long deletedCount;

  private ManifestLoader(FieldPlan plan, BiPredicate<ManifestEntry.Kind, Bucket> wanted) {
    this.wanted = wanted;
    this.plan = plan;
    this.filePlan = plan.field("_FILE");
  }

  /**
   * Keeps the blocks that have a wanted entry. Checks that the manifest holds all that its list
   * says.
   */
  static LoadedManifest load(
      byte[] content, ManifestFile manifest, BiPredicate<ManifestEntry.Kind, Bucket> wanted) {
    int partCount = Math.min(CORES, 1 + content.length / MIN_PART_BYTES);
    AvroContainer file = AvroContainer.open(content);
    FieldPlan plan = FieldPlan.of(file, ManifestSchemas.ENTRY.schema());
    // A query of one partition often needs just one large manifest, which all cores then share.
    List<ManifestLoader> parts =
        IntStream.range(0, partCount)
            .parallel()
            .mapToObj(part -> new ManifestLoader(plan, wanted).loadPart(file, part, partCount))
            .toList();
    long added = parts.stream().mapToLong(part -> part.addedCount).sum();
    long deleted = parts.stream().mapToLong(part -> part.deletedCount).sum();
    if (added != manifest.addedCount() || deleted != manifest.deletedCount()) {
      throw new FormatException(
          "it adds %d files and removes %d, but its list says %d and %d"
              .formatted(added, deleted, manifest.addedCount(), manifest.deletedCount()));
    }
    List<LoadedManifest.Group> groups = new ArrayList<>();
    List<LoadedManifest.Block> blocks = new ArrayList<>();
    for (ManifestLoader part : parts) {
      int firstGroup = groups.size();
      part.blocks.forEach(block -> Arrays.setAll(block.groups, i -> firstGroup + block.groups[i]));
      groups.addAll(part.groups);
      blocks.addAll(part.blocks);
    }
    return new LoadedManifest(parts.get(0).filePlan, groups, blocks);
  }

  /** Loads one of {@code count} equal stretches of the blocks. */
  private ManifestLoader loadPart(AvroContainer file, int part, int count) {
    int size = file.blocks().size();
    ByteSink buffer = new ByteSink();
    for (var block : file.blocks().subList(size * part / count, size * (part + 1) / count)) {
      ByteReader in = ManifestDecoder.open(file, block, buffer);
      int[] entryGroups = new int[block.records()];
      int[] offsets = new int[entryGroups.length];
      boolean isWanted = false;
      for (int i = 0; i < offsets.length; i++) {
        offsets[i] = entry(in);
        entryGroups[i] = lastGroup;
        isWanted |= wantedGroups.get(lastGroup);
      }
      ManifestDecoder.checkEnd(in);
      if (isWanted) {
        blocks.add(new LoadedManifest.Block(buffer.reader().toArray(), entryGroups, offsets));
      }
    }
    return this;
  }

  /** Passes an entry, makes its group the last, and gives the offset of its file. */
  private int entry(ByteReader in) {
    plan.enter(in);
    int offset = 0;
    ManifestEntry.Kind kind = ManifestEntry.Kind.ADD;
    BinaryRow row = BinaryRow.EMPTY;
    int number = 0;
    int total = 0;
    for (FieldPlan field : plan.fields()) {
      if (field == filePlan) {
        offset = in.position();
        field.skip(in);
      } else if (field.enter(in)) {
        switch (field.name()) {
          case "_VERSION" -> ManifestDecoder.checkVersion(Math.toIntExact(in.readZigZag()));
          case "_KIND" -> kind = kind(Math.toIntExact(in.readZigZag()));
          case "_PARTITION" -> row = partition(in.part(in.readZigZag()));
          case "_BUCKET" -> number = Math.toIntExact(in.readZigZag());
          case "_TOTAL_BUCKETS" -> total = Math.toIntExact(in.readZigZag());
          default -> throw new IllegalStateException(field.name());
        }
      }
    }
    enterGroup(kind, row, number, total);
    return offset;
  }

  private ManifestEntry.Kind kind(int code) {
    if (ManifestDecoder.flag(code, "_KIND")) {
      deletedCount++;
      return ManifestEntry.Kind.DELETE;
    }
    addedCount++;
    return ManifestEntry.Kind.ADD;
  }

  /** Neighbouring entries tend to share their partition, and then share the object. */
  private BinaryRow partition(ByteReader stored) {
    byte[] bytes = stored.toArray();
    if (partition == null || !Arrays.equals(bytes, partitionBytes)) {
      partitionBytes = bytes;
      partition = BinaryRow.unwrap(stored);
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
