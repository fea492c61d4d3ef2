package io.millrace.core.io;

import io.millrace.core.MillraceException;
import io.millrace.core.io.objects.StoreFailure;
import io.millrace.core.options.CatalogOptions;
import io.millrace.core.value.Location;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A file is missing, damaged or out of reach. The message names it. */
public final class StorageException extends MillraceException {
  private static final long serialVersionUID = 1L;
  private static final String RESTORE =
      "Restore it from a backup, or read a version of the table that does not use it.";

  private final boolean isMissing;
  private boolean isDamage;

  private StorageException(String message, boolean isMissing) {
    super(message);
    this.isMissing = isMissing;
  }

  private StorageException(String message, Throwable cause) {
    super(message, cause);
    isMissing = false;
  }

  public static StorageException missing(Location file) {
    return new StorageException(
        "File %s is missing. If its snapshot expired meanwhile, run the query again. Otherwise: %s"
            .formatted(file, RESTORE),
        true);
  }

  /**
   * For a table's newest snapshot.
   *
   * @param witness the file that names it
   * @param lastId the newest that is left, or 0
   */
  public static StorageException lostSnapshot(Location file, Location witness, long lastId) {
    return new StorageException(
        ("File %s is missing, though %s names it as the newest snapshot. If it is lost, call"
                + " sys.restore or put it back from a backup. To go on without it, %s.")
            .formatted(
                file,
                witness,
                lastId > 0 ? "call sys.rollback with snapshot => " + lastId : "delete " + witness),
        true);
  }

  public static StorageException missingFromBothTiers(Location file, Location remote) {
    return new StorageException(
        ("File %s is missing from the hot tier and from the remote tier %s. If its snapshot expired"
                + " meanwhile, run the query again. Otherwise: %s")
            .formatted(file, remote, RESTORE),
        true);
  }

  /** For a file that is no longer hot, and whose copy cannot be had. */
  public static StorageException evicted(
      Location file, Location remote, @Nullable String reason, Exception cause) {
    return new StorageException(
        "File %s is not in the hot tier, and the remote tier %s cannot be read. %s Try again once that is mended."
            .formatted(file, remote, reason),
        cause);
  }

  public static StorageException damaged(Location file, String problem) {
    return new StorageException(
            "File %s is damaged: %s. %s".formatted(file, problem, RESTORE), false)
        .asDamage();
  }

  static StorageException wrongLength(Location file, long actual, long recorded) {
    return damaged(file, "it has %d bytes where the table records %d".formatted(actual, recorded));
  }

  static StorageException endsBefore(Location file, long end) {
    return damaged(file, "it ends before byte " + end);
  }

  /** For a failure while decoding a file. Errors that are already for users pass unchanged. */
  public static MillraceException damaged(Location file, Exception cause) {
    if (cause instanceof MillraceException explained) {
      return explained;
    }
    return new StorageException(
            "File %s is damaged: %s. %s".formatted(file, describe(cause), RESTORE), cause)
        .asDamage();
  }

  /** For a failed call to the store, where {@code action} is a verb such as "write". */
  public static StorageException failed(String action, Location location, IOException cause) {
    if (cause instanceof StoreFailure failure) {
      return new StorageException(
          "Cannot %s %s: %s. %s"
              .formatted(action, location, failure.getMessage(), failure.wayOut()),
          cause);
    }
    return new StorageException(
        "Cannot %s %s: %s. Check the location, its permissions and its free space."
            // HDFS appends the name node's stack trace.
            .formatted(action, location, describe(cause).lines().findFirst().orElse("")),
        cause);
  }

  /** For an action, such as "drop table t", in a catalog that is only to be read. */
  public static StorageException readOnly(String action, String catalog) {
    return new StorageException(
        "Cannot %s: catalog '%s' is read-only. Use a catalog that does not have '%s' set."
            .formatted(action, catalog, CatalogOptions.READ_ONLY.key()),
        false);
  }

  /** Whether the store answered that the file does not exist. */
  public boolean isMissing() {
    return isMissing;
  }

  /** Whether the file was read, and is not what it should be. */
  public boolean isDamage() {
    return isDamage;
  }

  public boolean isMissingOrDamaged() {
    return isMissing || isDamage;
  }

  private StorageException asDamage() {
    isDamage = true;
    return this;
  }

  private static String describe(Exception cause) {
    String kind = cause.getClass().getSimpleName();
    return cause.getMessage() == null ? kind : cause.getMessage() + " (" + kind + ")";
  }
}
