package io.millrace.core.tier;

import io.millrace.core.io.Storage;
import io.millrace.core.options.LogOptions;
import io.millrace.core.options.Options;
import io.millrace.core.options.TierOptions;
import io.millrace.core.store.TableStore;
import io.millrace.core.tier.remote.RemoteLink;
import io.millrace.core.value.Location;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Deletes hot log files whose remote copies are verified, until each bucket is within its
 * allowance. No metadata changes, since readers try both tiers, so any number may run at once.
 *
 * <p>Only committed files are uploaded. So one that has a copy, and that no commit after its
 * branch's upload mark has added, lies under the mark. That spares reading the log's history.
 */
final class Eviction {
  private final TableStore table;
  private final Storage storage;
  private final RemoteLink link;
  private final UnverifiedFiles unverified;
  private final long allowance;

  /**
   * @param options the table's, with its catalog's beneath them
   */
  Eviction(TableStore table, Options options, RemoteLink link) {
    this.table = table;
    this.link = link;
    storage = table.storage();
    unverified = new UnverifiedFiles(table);
    long segment = table.schema().options().get(LogOptions.SEGMENT_SIZE);
    int count = options.get(TierOptions.HOT_SEGMENTS);
    allowance = segment > Long.MAX_VALUE / count ? Long.MAX_VALUE : segment * count;
  }

  void run() {
    if (!LogOptions.hasLogFiles(table.schema().options())) {
      return;
    }
    List<HotBucket> full = HotBucket.all(table).filter(each -> each.bytes() > allowance).toList();
    if (full.isEmpty() || UploadMark.findStanding(table).isEmpty() || !link.isClaimed(storage)) {
      return;
    }
    unverified.catchUp();
    Comparator<Storage.Entry> order = EvictionOrder.of(table, full);
    full.forEach(bucket -> evict(bucket, surplusOf(bucket, order)));
  }

  private List<Storage.Entry> surplusOf(HotBucket bucket, Comparator<Storage.Entry> order) {
    List<Storage.Entry> surplus = new ArrayList<>();
    long excess = bucket.bytes() - allowance;
    for (Storage.Entry file : bucket.files().stream().sorted(order).toList()) {
      if (excess > 0 && !unverified.contains(file.name()) && hasCopy(bucket, file)) {
        surplus.add(file);
        excess -= file.length();
      }
    }
    return surplus;
  }

  private boolean hasCopy(HotBucket bucket, Storage.Entry file) {
    Location copy = link.copyOf(table.location(), bucket.directory().child(file.name()));
    return storage.status(copy).filter(found -> found.length() == file.length()).isPresent();
  }

  private void evict(HotBucket bucket, List<Storage.Entry> surplus) {
    if (!surplus.isEmpty()) {
      // Another pass may just be uploading a commit that came after the last look.
      unverified.catchUp();
    }
    for (Storage.Entry file : surplus) {
      if (!unverified.contains(file.name())) {
        storage.delete(bucket.directory().child(file.name()));
      }
    }
  }
}
