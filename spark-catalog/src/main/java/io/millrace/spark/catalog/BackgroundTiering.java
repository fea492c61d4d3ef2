package io.millrace.spark.catalog;

import io.millrace.core.options.Options;
import io.millrace.core.store.TableStore;
import io.millrace.core.tier.TableEvents;
import io.millrace.core.tier.TierScheduler;
import io.millrace.core.value.Location;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.sql.SparkSession;

/** Tiers the tables that an application changes, for as long as its Spark context lives. */
public final class BackgroundTiering extends SparkListener {
  /** Well within the 30 s that Hadoop gives the shutdown hook which stops Spark. */
  private static final Duration LAST_PASS = Duration.ofSeconds(10);

  private static final Map<SparkContext, BackgroundTiering> RUNNING = new ConcurrentHashMap<>();

  private final SparkContext context;
  private final Map<Location, Options> byWarehouse = new ConcurrentHashMap<>();
  private final TierScheduler scheduler = TierScheduler.start(this::catalogOptions);
  private final Consumer<TableStore> subscriber = scheduler::changed;

  private BackgroundTiering(SparkContext context) {
    this.context = context;
  }

  /** That of the active session's context, which begins at the first call. */
  public static BackgroundTiering ofApplication() {
    return RUNNING.computeIfAbsent(SparkSession.active().sparkContext(), BackgroundTiering::start);
  }

  /**
   * Applies a catalog's tier options to its warehouse, also where a table is written by its path.
   */
  void serve(Location warehouse, Options ofTiers) {
    // Another catalog on the same warehouse may have none.
    if (!ofTiers.asMap().isEmpty()) {
      byWarehouse.put(warehouse, ofTiers);
    }
  }

  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd end) {
    TableEvents.unsubscribe(subscriber);
    RUNNING.remove(context);
    scheduler.stop(LAST_PASS);
  }

  private static BackgroundTiering start(SparkContext context) {
    BackgroundTiering tiering = new BackgroundTiering(context);
    TableEvents.subscribe(tiering.subscriber);
    context.addSparkListener(tiering);
    return tiering;
  }

  private Options catalogOptions(Location table) {
    return byWarehouse.getOrDefault(table.parent().parent(), Options.EMPTY);
  }
}
