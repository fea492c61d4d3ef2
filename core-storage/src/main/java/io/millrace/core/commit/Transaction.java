package io.millrace.core.commit;

import io.millrace.core.MillraceException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.options.WriteOptions;
import java.io.Serializable;
import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * One numbered write of an application. A table takes no version twice, and none after a later one.
 *
 * @param needsAllEarlier whether the versions count from 0 without gaps, and a restore must not
 *     have lost one
 */
public record Transaction(String application, long version, boolean needsAllEarlier)
    implements Serializable {
  private static final String USER_PREFIX = "millrace-app:";

  public Transaction(String application, long version) {
    this(application, version, false);
  }

  /** Whether the application's last commit has this version or a later one. */
  boolean isCoveredBy(Optional<Snapshot> last) {
    return last.filter(snapshot -> snapshot.commit().identifier() >= version).isPresent();
  }

  /** Empty if the options name none. */
  public static Optional<Transaction> of(Options options) {
    Optional<String> application =
        options.find(WriteOptions.APPLICATION).map(String::strip).filter(id -> !id.isEmpty());
    Optional<Long> version = options.find(WriteOptions.APPLICATION_VERSION);
    if (application.isPresent() != version.isPresent()) {
      throw new MillraceException(
          "Only one of '%s' and '%s' is set. Set both, or neither."
              .formatted(WriteOptions.APPLICATION.key(), WriteOptions.APPLICATION_VERSION.key()));
    }
    return application.map(id -> new Transaction(id, version.orElseThrow()));
  }

  static Optional<Transaction> of(Snapshot snapshot) {
    String user = snapshot.commit().user();
    return user.startsWith(USER_PREFIX)
        ? Optional.of(
            new Transaction(user.substring(USER_PREFIX.length()), snapshot.commit().identifier()))
        : Optional.empty();
  }

  String user() {
    return USER_PREFIX + application;
  }

  /** Stands for the application in the names of files. */
  String key() {
    return DigestUtils.sha256Hex(application);
  }
}
