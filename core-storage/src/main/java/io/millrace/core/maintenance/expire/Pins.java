package io.millrace.core.maintenance.expire;

import io.millrace.core.MillraceException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.options.ChangelogOptions;
import io.millrace.core.store.TableStore;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The tags that Millrace sets for itself. Every engine's expiry takes a file that one commit
 * removes for dead, and spares only what the nearest tag holds. So a commit that brings files back
 * pins the snapshot that had them, and itself, until the commits in between are gone.
 */
public record Pins(TableStore table) {
  private static final Pattern NAME =
      Pattern.compile(Tag.PIN_PREFIX + "(\\d{1,18})-(\\d{1,18})-.*");

  /**
   * Holds a snapshot for as long as anything is left of those strictly between two ids.
   *
   * @throws MillraceException if it has just expired
   */
  public Tag add(Snapshot snapshot, long after, long before) {
    Tag pin =
        new Tag(
            "%s%d-%d-%s".formatted(Tag.PIN_PREFIX, after, before, UUID.randomUUID()),
            snapshot,
            null,
            null);
    table.tags().create(pin);
    confirm(pin);
    return pin;
  }

  /** Whether a tag is one that {@link #releaseNeedless} looks after. */
  public static boolean spansCommits(Tag tag) {
    return NAME.matcher(tag.name()).matches();
  }

  /** Runs work while expiry cannot take a snapshot's files. A tag that a crash leaves runs out. */
  public void holding(Snapshot snapshot, Runnable work) {
    Tag pin =
        new Tag(
            Tag.PIN_PREFIX + "held-" + UUID.randomUUID(),
            snapshot,
            LocalDateTime.now(ZoneId.systemDefault()),
            Duration.ofHours(1));
    table.tags().create(pin);
    try {
      confirm(pin);
      work.run();
    } finally {
      table.tags().delete(pin.name());
    }
  }

  /**
   * Withdraws a new tag that has come too late. Expiry deletes a snapshot before it looks for tags,
   * so one of the two sees the other.
   */
  public void confirm(Tag tag) {
    Snapshot held = tag.snapshot();
    if (!table.snapshots().has(held)
        && table.tags().all().stream()
            .noneMatch(
                other -> !other.name().equals(tag.name()) && other.snapshot().isSame(held))) {
      table.tags().delete(tag.name());
      throw missing(held.id());
    }
  }

  /** A snapshot that has not expired, or that a tag holds. */
  public Snapshot snapshot(long id) {
    return table
        .snapshots()
        .find(id)
        .or(() -> Optional.ofNullable(table.tags().byId().get(id)))
        .orElseThrow(() -> missing(id));
  }

  /**
   * A pin that stays is the nearest tag to some files as any other is, so the pins around it stay
   * too. The rest go oldest first, so that none of them is taken for the nearest.
   */
  public void releaseNeedless() {
    List<Tag> tags = table.tags().all();
    List<Tag> needless = new ArrayList<>(tags);
    needless.removeIf(tag -> !spansCommits(tag));
    if (needless.isEmpty()) {
      return;
    }
    // Kept changes hold data files only where streams read those.
    long oldest =
        table
            .changelogs()
            .earliest()
            .filter(first -> ChangelogOptions.streamsDataFiles(table.options()))
            .or(table.snapshots()::earliest)
            .map(Snapshot::id)
            .orElse(0L);
    boolean hasShrunk = true;
    while (hasShrunk) {
      List<Tag> staying = tags.stream().filter(tag -> !needless.contains(tag)).toList();
      hasShrunk = needless.removeIf(pin -> isNeeded(pin, oldest, staying));
    }
    needless.sort(Comparator.comparingLong(pin -> pin.snapshot().id()));
    for (Tag pin : needless) {
      table.tags().delete(pin.name());
      new TagRelease(table).run(pin.snapshot());
    }
  }

  private static boolean isNeeded(Tag pin, long oldest, List<Tag> staying) {
    MatchResult name = NAME.matcher(pin.name()).results().findFirst().orElseThrow();
    long after = Long.parseLong(name.group(1));
    long before = Long.parseLong(name.group(2));
    return oldest < before
        || staying.stream()
            .anyMatch(tag -> tag.snapshot().id() > after && tag.snapshot().id() < before);
  }

  private MillraceException missing(long id) {
    return new MillraceException(
        "Table %s has no snapshot %d: it has expired, or never was. Choose one from the system table $snapshots."
            .formatted(table.name(), id));
  }
}
