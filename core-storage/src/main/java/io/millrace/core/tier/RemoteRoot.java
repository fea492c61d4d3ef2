package io.millrace.core.tier;

import io.millrace.core.io.Storage;
import io.millrace.core.tier.remote.RemoteClaim;
import io.millrace.core.value.Location;
import java.util.Optional;
import java.util.stream.Stream;

/** A catalog's remote directory, which holds those of its tables as a warehouse does. */
record RemoteRoot(Storage storage, Location root) {
  private static final String DATABASE_SUFFIX = ".db";

  /** The last two parts of a table's location: its database's directory and its own. */
  private static String nameOf(Location table) {
    return table.parent().name() + "/" + table.name();
  }

  /** Where the table's directory is, unless that name was taken or the table has been renamed. */
  Location usualPlaceOf(Location table) {
    return root.child(nameOf(table));
  }

  /** The directory that is claimed under the table's name. */
  Optional<Location> find(Location table) {
    Stream<Location> all =
        directoriesIn(root)
            .filter(database -> database.name().endsWith(DATABASE_SUFFIX))
            .flatMap(this::directoriesIn);
    return Stream.concat(Stream.of(usualPlaceOf(table)), all)
        .filter(
            directory ->
                RemoteClaim.find(storage, directory)
                    .filter(claim -> nameOf(claim.table()).equals(nameOf(table)))
                    .isPresent())
        .findFirst();
  }

  private Stream<Location> directoriesIn(Location parent) {
    return storage.list(parent).stream()
        .filter(Storage.Entry::isDirectory)
        .map(entry -> parent.child(entry.name()));
  }
}
