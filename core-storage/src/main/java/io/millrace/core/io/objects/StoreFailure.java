package io.millrace.core.io.objects;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Set;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;

/**
 * A request that failed. It does not keep the client's exception, which can quote the signed
 * request with its key and token.
 */
public final class StoreFailure extends IOException {
  static final int NO_SUCH_KEY = 404;
  static final int KEY_TAKEN = 412;

  private static final long serialVersionUID = 1L;
  private static final Set<Integer> PASSING_STATUSES = Set.of(408, 429, 500, 502, 503, 504);
  private static final Set<String> PASSING_CODES =
      Set.of("ConditionalRequestConflict", "OperationAborted", "RequestTimeout", "SlowDown");

  private final Kind kind;
  private int status;

  StoreFailure(Kind kind, String problem) {
    super(problem);
    this.kind = kind;
  }

  /** For an error that the store has answered with. S3 and OSS share most of their codes. */
  static StoreFailure ofReply(int status, @Nullable String code) {
    String answer = "the store answered " + (status + " " + (code == null ? "" : code)).strip();
    if ("NoSuchBucket".equals(code)) {
      return new StoreFailure(Kind.NO_BUCKET, "its bucket does not exist");
    } else if (PASSING_STATUSES.contains(status)
        || (code != null && PASSING_CODES.contains(code))) {
      return new StoreFailure(Kind.PASSING, answer);
    }
    StoreFailure refusal =
        new StoreFailure(status == 401 || status == 403 ? Kind.DENIED : Kind.REJECTED, answer);
    refusal.status = status;
    return refusal;
  }

  static StoreFailure noCredentials(String settings) {
    return new StoreFailure(Kind.NO_CREDENTIALS, "there are no credentials in " + settings);
  }

  /** For a request that got no proper answer. */
  static StoreFailure ofClient(RuntimeException failure) {
    Throwable root = failure;
    boolean isNetwork = false;
    boolean isInterrupted = Thread.currentThread().isInterrupted();
    while (root.getCause() != null) {
      root = root.getCause();
      // A listing has no stated length, so only its parser sees that it broke off.
      isNetwork |= root instanceof IOException || root instanceof XMLStreamException;
      // The subclasses of the second are time-outs.
      isInterrupted |=
          root instanceof InterruptedException || root.getClass() == InterruptedIOException.class;
    }
    if (isInterrupted) {
      return interrupted();
    }
    String problem = String.valueOf(root.getMessage()).lines().findFirst().orElse("");
    return new StoreFailure(
        isNetwork ? Kind.PASSING : Kind.OTHER,
        "%s (%s)".formatted(problem, root.getClass().getSimpleName()));
  }

  /** By its cause a streaming query is known to have been stopped, and not to have failed. */
  static StoreFailure interrupted() {
    Thread.currentThread().interrupt();
    StoreFailure failure = new StoreFailure(Kind.INTERRUPTED, "the request was interrupted");
    failure.initCause(new InterruptedIOException());
    return failure;
  }

  static boolean mayPass(Exception e) {
    return e instanceof StoreFailure failure
        ? failure.kind == Kind.PASSING
        : e instanceof IOException;
  }

  /** Whether the store has refused the request with this HTTP status. */
  boolean isAnswer(int httpStatus) {
    return status == httpStatus;
  }

  /** Whether the store will not do this for this user, or at all. */
  boolean isRefusal() {
    return kind == Kind.DENIED || isRejected();
  }

  /** Whether the store does not take the request as it is. */
  boolean isRejected() {
    return kind == Kind.REJECTED;
  }

  /** What a user can do, as a sentence. */
  public String wayOut() {
    return switch (kind) {
      case PASSING -> "Check the endpoint and the store's health, and try again.";
      case NO_BUCKET -> "Create the bucket, or check its name and the endpoint.";
      case NO_CREDENTIALS -> "Set them in Hadoop's configuration or the catalog's options.";
      case DENIED -> "Check the credentials and what they permit.";
      case INTERRUPTED -> "Run it again, unless it was meant to stop.";
      case REJECTED, OTHER -> "Check the location and the store's settings.";
    };
  }

  enum Kind {
    PASSING,
    NO_BUCKET,
    NO_CREDENTIALS,
    DENIED,
    REJECTED,
    INTERRUPTED,
    OTHER
  }
}
