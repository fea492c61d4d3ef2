package io.millrace.core.stream;

import io.millrace.core.store.ConsumerStore;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A stream's position as the table keeps it, under a consumer's name. */
final class ConsumerMark {
  private static final Duration REFRESH = Duration.ofSeconds(30);

  private final ConsumerStore store;
  private final String id;
  private @Nullable Long savedNanos;

  ConsumerMark(ConsumerStore store, String id) {
    this.store = store;
    this.id = id;
  }

  Optional<ConsumerStore.Progress> find() {
    return store.find(id);
  }

  void moveTo(Position position) {
    save(progressAt(position));
  }

  /** Makes a mark that is missing, and keeps that of an idle stream from being forgotten. */
  void keepAlive(Position position) {
    if (savedNanos == null || System.nanoTime() - savedNanos > REFRESH.toNanos()) {
      save(find().orElse(progressAt(position)));
    }
  }

  private void save(ConsumerStore.Progress progress) {
    store.save(id, progress);
    savedNanos = System.nanoTime();
  }

  private static ConsumerStore.Progress progressAt(Position position) {
    return new ConsumerStore.Progress(
        position.nextSnapshot(), position.isFull() && !position.isComplete());
  }
}
