package io.millrace.core.stream;

import io.millrace.core.MillraceException;
import io.millrace.core.options.Options;
import io.millrace.core.options.StreamOptions;
import io.millrace.core.store.ConsumerStore;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.table.StreamCheckpoint;
import java.time.Duration;
import java.util.Objects;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The place of a stream without a {@code consumer-id}, which lapses unless the stream renews it. It
 * may lag, since that only keeps more, and a stream that cannot store it runs without.
 */
final class AutomaticHold implements Bookmark {
  private static final Logger LOG = LoggerFactory.getLogger(AutomaticHold.class);
  private static final Duration USUAL_TIME = Duration.ofDays(7);
  private static final Duration TIME_IF_TEMPORARY = Duration.ofHours(1);
  private static final Duration LONGEST_TIME = Duration.ofDays(36_500);
  private static final Duration MOVE_PAUSE = Duration.ofSeconds(5);
  private static final Duration FAILURE_PAUSE = Duration.ofMinutes(1);
  private static final Duration RENEWAL_PAUSE = Duration.ofMinutes(10);

  private final TableStore table;
  private final String id;
  private final boolean isTemporary;
  private final Duration time;
  private final Duration renewalPause;
  private ConsumerStore.@Nullable Progress wanted;
  private ConsumerStore.@Nullable Progress saved;
  private long triedNanos;
  private boolean hasFailed;
  private boolean isClosed;

  private AutomaticHold(TableStore table, StreamCheckpoint checkpoint, Duration time) {
    this.table = table;
    // A copy of a checkpoint has its query's id, but a place of its own.
    id =
        ConsumerStore.HOLD_PREFIX
            + checkpoint.query()
            + "-"
            + DigestUtils.sha256Hex(checkpoint.location()).substring(0, 8);
    isTemporary = checkpoint.isTemporary();
    this.time = time;
    renewalPause = ObjectUtils.min(time.dividedBy(10), RENEWAL_PAUSE);
  }

  static Bookmark of(TableStore table, Options options, StreamCheckpoint checkpoint) {
    Duration time =
        options
            .find(StreamOptions.HOLD_TIME)
            .orElse(checkpoint.isTemporary() ? TIME_IF_TEMPORARY : USUAL_TIME);
    return new AutomaticHold(table, checkpoint, ObjectUtils.min(time, LONGEST_TIME));
  }

  @Override
  public synchronized void moveTo(Position position) {
    boolean isFirst = wanted == null;
    wanted = position.progress();
    if (!isClosed && (isFirst || isDue())) {
      store(time.isZero() ? null : wanted);
    }
  }

  @Override
  public synchronized void keepAlive(Position position) {
    if (wanted == null) {
      moveTo(position);
    } else if (!isClosed && isDue()) {
      store(wanted);
    }
  }

  @Override
  public synchronized void close() {
    if (!isClosed && wanted != null && !time.isZero() && (isTemporary || !wanted.equals(saved))) {
      store(isTemporary ? null : wanted);
    }
    isClosed = true;
  }

  private boolean isDue() {
    Duration pause =
        hasFailed ? FAILURE_PAUSE : Objects.equals(wanted, saved) ? renewalPause : MOVE_PAUSE;
    return !time.isZero()
        && System.nanoTime() - triedNanos >= Math.min(pause.toNanos(), renewalPause.toNanos());
  }

  /** Null gives the hold up. */
  private void store(ConsumerStore.@Nullable Progress progress) {
    triedNanos = System.nanoTime();
    try {
      if (progress == null) {
        table.consumers().delete(id);
      } else {
        // The write would bring back the directory of a table that was dropped.
        table.reopenedAsSame();
        // The stream may run on until the next renewal is due.
        long until = System.currentTimeMillis() + time.plus(renewalPause).toMillis();
        table.consumers().save(id, progress.until(until));
      }
      saved = progress;
      hasFailed = false;
    } catch (MillraceException e) {
      if (!hasFailed && progress != null && !Thread.currentThread().isInterrupted()) {
        LOG.warn(
            "The stream of table {} cannot keep its place, so snapshots may expire before it has read them. {}",
            table.name(),
            e.getMessage());
      }
      hasFailed = true;
    }
  }
}
