package io.millrace.spark.system;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.options.Options;
import io.millrace.core.tier.TierStatus;
import io.millrace.core.tier.TierUsage;
import io.millrace.core.tier.Tiering;
import io.millrace.core.value.Location;
import java.util.List;
import java.util.Optional;

/** {@code $tiers}: one row, of what each tier holds and how far the remote one lags. */
final class TiersListing {
  static final Listing<Tiers> INSTANCE =
      Listing.<Tiers>ofPresent(table -> List.of(tiers(table)))
          .column(
              "remote_directory STRING", t -> t.status.remote().map(Location::text).orElse(null))
          .column("hot_files BIGINT NOT NULL", t -> t.hot.files())
          .column("hot_bytes BIGINT NOT NULL", t -> t.hot.bytes())
          .column("remote_files BIGINT", t -> t.remote.map(TierUsage::files).orElse(null))
          .column("remote_bytes BIGINT", t -> t.remote.map(TierUsage::bytes).orElse(null))
          .column(
              "last_uploaded_snapshot BIGINT",
              t -> t.status.uploadedSnapshot().stream().boxed().findFirst().orElse(null))
          .column("lag_snapshots BIGINT NOT NULL", t -> t.status.lagSnapshots())
          .column("lag_millis BIGINT NOT NULL", t -> t.status.lag().toMillis())
          .column("recovery_points ARRAY<BIGINT> NOT NULL", t -> t.status.recoveryPoints())
          .column("last_error STRING", t -> t.error.orElse(null));

  private TiersListing() {}

  private static Tiers tiers(Table table) {
    TierStatus status = new Tiering(table.store(), Options.EMPTY).status();
    TierUsage hot = TierUsage.ofHot(table.store());
    // A store that is known to be failing could take minutes to say so again.
    if (status.lastError().isPresent()) {
      return new Tiers(status, hot, Optional.empty(), status.lastError());
    }
    try {
      return new Tiers(status, hot, TierUsage.ofRemote(table.store()), Optional.empty());
    } catch (MillraceException down) {
      return new Tiers(status, hot, Optional.empty(), Optional.ofNullable(down.getMessage()));
    }
  }

  record Tiers(
      TierStatus status, TierUsage hot, Optional<TierUsage> remote, Optional<String> error) {}
}
