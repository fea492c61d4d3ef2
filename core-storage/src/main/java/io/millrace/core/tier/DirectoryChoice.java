package io.millrace.core.tier;

import io.millrace.core.MillraceException;
import io.millrace.core.options.Options;
import io.millrace.core.options.TierOptions;
import io.millrace.core.store.TableStore;
import io.millrace.core.tier.remote.RemoteClaim;
import io.millrace.core.value.Location;
import java.util.Optional;
import java.util.UUID;

/** Finds the remote directory for a table that has none, and refuses one that is not free. */
record DirectoryChoice(TableStore table) {
  private static final int CHECKED_ANCESTORS = 3;

  Location freeDirectory(Options catalogOptions) {
    Optional<String> own = TierOptions.remoteDirectory(table.schema().options());
    String action = "tier table " + table.name();
    Location given =
        TierRules.directory(
            own.or(() -> TierOptions.remoteDirectory(catalogOptions)).orElseThrow(),
            table.location(),
            action);
    Location directory = own.isPresent() ? given : placeIn(new RemoteRoot(table.storage(), given));
    boolean holdsFiles = holdsFiles(directory);
    if (RemoteClaim.find(table.storage(), directory).isPresent()) {
      throw taken(directory);
    } else if (holdsFiles) {
      throw Linking.refusal(
          table,
          "%s holds other files, which cleaning would delete. Set '%s' to a new or an empty directory"
              .formatted(directory, TierOptions.REMOTE_DIRECTORY.key()));
    }
    requireOutsideOtherTiers(directory);
    return directory;
  }

  /** A table that has been renamed keeps the directory of its old name. */
  private Location placeIn(RemoteRoot root) {
    Location usual = root.usualPlaceOf(table.location());
    return root.find(table.location())
        .orElseGet(
            () ->
                RemoteClaim.find(table.storage(), usual).isEmpty()
                    ? usual
                    : new Location(usual + "$" + UUID.randomUUID()));
  }

  private void requireOutsideOtherTiers(Location directory) {
    Location above = directory;
    for (int i = 0; i < CHECKED_ANCESTORS && !above.parent().text().endsWith("/"); i++) {
      above = above.parent();
      // A user need not be allowed to read above the directory.
      if (RemoteClaim.findIfReadable(table.storage(), above).isPresent()) {
        throw Linking.refusal(
            table,
            "%s is inside %s, the remote tier of another table. Set '%s' to a directory elsewhere"
                .formatted(directory, above, TierOptions.REMOTE_DIRECTORY.key()));
      }
    }
  }

  // A claim that is being made has a directory before it has a name.
  boolean holdsFiles(Location directory) {
    return table.storage().list(directory).stream()
        .anyMatch(entry -> !entry.name().equals("millrace"));
  }

  MillraceException taken(Location directory) {
    return Linking.refusal(
        table,
        ("%s is the remote tier of the table that is or was at %s. If that is this table and it was lost, call sys.restore."
                + " Otherwise set '%s' to another directory")
            .formatted(
                directory,
                RemoteClaim.find(table.storage(), directory)
                    .map(RemoteClaim::table)
                    .orElse(table.location()),
                TierOptions.REMOTE_DIRECTORY.key()));
  }
}
