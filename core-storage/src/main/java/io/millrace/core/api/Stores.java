package io.millrace.core.api;

import io.millrace.core.io.ResolvingStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StoreSettings;
import io.millrace.core.tier.RemoteDrop;
import io.millrace.core.value.Location;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** The settings, secrets included, by which file systems and object stores are reached. */
public final class Stores {
  final Storage storage;

  /** The {@code settings} override Hadoop's. */
  public Stores(Configuration hadoop, Map<String, String> settings) {
    storage = new ResolvingStorage(StoreSettings.of(hadoop).with(settings));
  }

  public TableSite site(Location location, String name) {
    return new TableSite(storage, location, name);
  }

  /**
   * Prepares for another catalog's deletion of these tables' directories. The result, run after
   * that, deletes the remote tiers of those that are gone.
   */
  public Runnable prepareDrop(List<Location> tables) {
    return new RemoteDrop(storage, tables)::finish;
  }
}
