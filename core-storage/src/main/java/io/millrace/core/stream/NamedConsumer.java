package io.millrace.core.stream;

import io.millrace.core.options.Options;
import io.millrace.core.options.StreamOptions;
import io.millrace.core.store.ConsumerStore;
import io.millrace.core.store.TableStore;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A stream's place under its {@code consumer-id}, which every engine honours. */
final class NamedConsumer implements Bookmark {
  private static final Duration REFRESH = Duration.ofSeconds(30);

  private final ConsumerStore store;
  private final String id;
  private final Options options;
  private @Nullable Long savedNanos;

  NamedConsumer(TableStore table, String id, Options options) {
    table
        .storage()
        .requireChangeable(
            "keep the position of '%s' in table %s"
                .formatted(StreamOptions.CONSUMER.key(), table.name()));
    this.store = table.consumers();
    this.id = id;
    this.options = options;
  }

  @Override
  public Optional<ConsumerStore.Progress> resumption(Options ofQuery) {
    boolean isIgnored =
        options.find(StreamOptions.IGNORE_CONSUMER).orElseGet(() -> namesStart(ofQuery));
    return isIgnored ? Optional.empty() : store.find(id);
  }

  @Override
  public synchronized void moveTo(Position position) {
    save(position.progress());
  }

  /** Makes a consumer that is missing, and keeps that of an idle stream from being forgotten. */
  @Override
  public synchronized void keepAlive(Position position) {
    if (savedNanos == null || System.nanoTime() - savedNanos > REFRESH.toNanos()) {
      save(store.find(id).orElseGet(position::progress));
    }
  }

  /** The mode 'latest' names no point, and would pass over what the consumer has yet to read. */
  private static boolean namesStart(Options ofQuery) {
    StreamOptions.Mode mode = StreamOptions.mode(ofQuery);
    return (mode != StreamOptions.Mode.DEFAULT && mode != StreamOptions.Mode.LATEST)
        || ofQuery.without(StreamOptions.MODE).asMap().keySet().stream()
            .anyMatch(StreamOptions::isOfStart);
  }

  private void save(ConsumerStore.Progress progress) {
    store.save(id, progress.showingPrevious());
    savedNanos = System.nanoTime();
  }
}
