package io.millrace.core.metadata;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.value.Location;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A changelog file that Flink has joined to others under {@code precommit-compact}. Its bytes lie
 * unchanged within a file in the directory of one of the partition's buckets, and its name in the
 * manifest says where. All pieces of a file belong to one commit.
 *
 * <pre>
 * compacted-changelog-ID$BUCKET-LENGTH.cc-FORMAT               the file, and its first piece
 * compacted-changelog-ID$BUCKET-LENGTH-OFFSET-SIZE.cc-FORMAT   a later piece
 * </pre>
 *
 * @param file the one that holds the piece
 */
public record JoinedChangelog(Location file, long offset, long length) {
  /** What precedes the format in such a name. */
  public static final String FORMAT_PREFIX = "cc-";

  private static final String PREFIX = "compacted-changelog-";
  private static final Pattern NAME =
      Pattern.compile(
          "(?<stem>"
              + PREFIX
              + "[^$]+\\$(?<bucket>\\d{1,10})-(?<first>\\d{1,18}))"
              + "(?:-(?<offset>\\d{1,18})-(?<size>\\d{1,18}))?(?<suffix>\\."
              + FORMAT_PREFIX
              + "\\w+)");

  /** Empty for the location of an ordinary file. */
  public static Optional<JoinedChangelog> of(Location named) {
    if (!named.text().contains(PREFIX)) {
      return Optional.empty();
    }
    Matcher name = NAME.matcher(named.name());
    if (!name.matches()) {
      return Optional.empty();
    } else if (name.group("offset") == null) {
      return Optional.of(new JoinedChangelog(named, 0, Long.parseLong(name.group("first"))));
    }
    Location bucket = named.parent().parent().child("bucket-" + name.group("bucket"));
    return Optional.of(
        new JoinedChangelog(
            bucket.child(name.group("stem") + name.group("suffix")),
            Long.parseLong(name.group("offset")),
            Long.parseLong(name.group("size"))));
  }

  /** Opens a file that a manifest names, be it such a piece or not. */
  public static InputFile open(Storage storage, Location named, long length) {
    return of(named)
        .<InputFile>map(
            piece -> new FileSlice(storage.open(piece.file), piece.offset, piece.length))
        .orElseGet(() -> storage.open(named, length));
  }

  /** Some consecutive bytes of a file, as a file. */
  private record FileSlice(InputFile whole, long start, long length) implements InputFile {
    @Override
    public Location location() {
      return whole.location();
    }

    @Override
    public boolean isCostly() {
      return whole.isCostly();
    }

    @Override
    public void read(long position, byte[] buffer, int offset, int count) {
      if (position < 0 || position > length - count) {
        throw StorageException.damaged(
            location(), "its piece at byte %d refers to bytes outside itself".formatted(start));
      }
      whole.read(start + position, buffer, offset, count);
    }

    @Override
    public void close() {
      whole.close();
    }
  }
}
