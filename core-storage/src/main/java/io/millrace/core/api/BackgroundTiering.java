package io.millrace.core.api;

import io.millrace.core.options.Options;
import io.millrace.core.store.TableStore;
import io.millrace.core.tier.TableEvents;
import io.millrace.core.tier.TierRules;
import io.millrace.core.tier.TierScheduler;
import io.millrace.core.value.Location;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Tiers the tables that this process changes, until it is stopped. */
public final class BackgroundTiering {
  private final Map<Location, Options> byWarehouse = new ConcurrentHashMap<>();
  private final TierScheduler scheduler =
      TierScheduler.start(
          table -> byWarehouse.getOrDefault(table.parent().parent(), Options.EMPTY));
  private final Consumer<TableStore> subscriber = scheduler::changed;

  public BackgroundTiering() {
    TableEvents.subscribe(subscriber);
  }

  /**
   * Applies a catalog's tier options to its warehouse, also where a table is written by its path.
   */
  public void serve(String catalog, Location warehouse, Options settings) {
    Options ofTiers = TierRules.ofCatalog("catalog '" + catalog + "'", warehouse, settings);
    // Another catalog on the same warehouse may have none.
    if (!ofTiers.asMap().isEmpty()) {
      byWarehouse.put(warehouse, ofTiers);
    }
  }

  /** Gives the tables with changes a last pass, and interrupts what outlasts {@code grace}. */
  public void stop(Duration grace) {
    TableEvents.unsubscribe(subscriber);
    scheduler.stop(grace);
  }
}
