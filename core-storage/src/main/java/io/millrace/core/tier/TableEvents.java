package io.millrace.core.tier;

import io.millrace.core.store.TableStore;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells background work which tables this process changes. Every commit is announced here. */
public final class TableEvents {
  private static final Logger LOG = LoggerFactory.getLogger(TableEvents.class);
  private static final List<Consumer<TableStore>> LISTENERS = new CopyOnWriteArrayList<>();

  private TableEvents() {}

  /** The listener runs on the thread that made the change, so it must not wait for anything. */
  public static void subscribe(Consumer<TableStore> listener) {
    LISTENERS.add(listener);
  }

  public static void unsubscribe(Consumer<TableStore> listener) {
    LISTENERS.remove(listener);
  }

  /** Never fails, since the change has been made. */
  public static void changed(TableStore table) {
    for (Consumer<TableStore> listener : LISTENERS) {
      try {
        listener.accept(table);
      } catch (RuntimeException e) {
        LOG.warn("Table {} was changed, but its background work did not begin", table.name(), e);
      }
    }
  }
}
