package io.millrace.core.scan.plan;

import io.millrace.core.value.Packed;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The work of one task. It is held as objects or, in a plan made by executors, packed. */
public final class Split implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Enough to compress well, and few enough for a task to unpack in a millisecond or two. */
  private static final int FILES_PER_PACK = 256;

  private final List<Section> sections;
  private final @Nullable Pack pack;
  private final int index;
  private final Section.@Nullable Commit commit;

  public Split(List<Section> sections) {
    this(List.copyOf(sections), null, 0, null);
  }

  private Split(
      List<Section> sections, @Nullable Pack pack, int index, Section.@Nullable Commit commit) {
    this.sections = sections;
    this.pack = pack;
    this.index = index;
    this.commit = commit;
  }

  /** The same splits in some tens of bytes for each file. Neighbours share their bytes. */
  static List<Split> packed(List<Split> splits) {
    List<Split> packed = new ArrayList<>();
    while (packed.size() < splits.size()) {
      List<List<Section>> neighbours = new ArrayList<>();
      for (int i = packed.size(), files = 0; i < splits.size() && files < FILES_PER_PACK; i++) {
        List<Section> sections = splits.get(i).sections();
        neighbours.add(sections);
        files += sections.stream().mapToInt(section -> section.files().size()).sum();
      }
      Pack pack = new Pack(neighbours);
      IntStream.range(0, neighbours.size())
          .forEach(i -> packed.add(new Split(List.of(), pack, i, null)));
    }
    return packed;
  }

  /** A packed split is unpacked for the call. Whoever keeps the result gives up the saving. */
  public List<Section> sections() {
    List<Section> stored = pack == null ? sections : pack.sections(index);
    Section.Commit origin = commit;
    return origin == null
        ? stored
        : stored.stream().map(section -> section.madeBy(origin)).toList();
  }

  Split madeBy(Section.Commit origin) {
    return new Split(sections, pack, index, origin);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Split that && sections().equals(that.sections());
  }

  @Override
  public int hashCode() {
    return sections().hashCode();
  }

  @Override
  public String toString() {
    return "Split" + sections();
  }

  private static final class Pack implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Packed<List<List<Section>>> splits;
    // Spares a walk over all splits from unpacking each pack once for every member.
    private transient volatile @Nullable WeakReference<List<List<Section>>> recent;

    Pack(List<List<Section>> splits) {
      this.splits = new Packed<>(splits);
    }

    List<Section> sections(int index) {
      WeakReference<List<List<Section>>> reference = recent;
      List<List<Section>> unpacked = reference == null ? null : reference.get();
      if (unpacked == null) {
        unpacked = splits.unpack();
        recent = new WeakReference<>(unpacked);
      }
      return unpacked.get(index);
    }
  }
}
