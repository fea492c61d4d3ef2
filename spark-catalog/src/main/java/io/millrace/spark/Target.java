package io.millrace.spark;

import io.millrace.core.MillraceException;
import io.millrace.core.options.Options;
import io.millrace.spark.catalog.Locations;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.Table;

/** The table that {@code load} or {@code save} names. It need not exist. */
sealed interface Target permits PathTarget, NamedTarget {
  String PATH_OPTION = "path";

  /** Text with no slash is a table's name if it leads to a Millrace catalog, and else a path. */
  static Target of(Options options) {
    String text =
        options
            .text(PATH_OPTION)
            .filter(given -> !given.isBlank())
            .orElseThrow(
                () ->
                    new MillraceException(
                        "The format 'millrace' needs one table. Pass its path or its name to"
                            + " load() or save(), or use a table of a Millrace catalog."));
    Optional<Target> named = text.contains("/") ? Optional.empty() : NamedTarget.of(text, options);
    return named.orElseGet(() -> new PathTarget(Locations.qualify(text), options));
  }

  Optional<SupportsRead> find();

  void save(Save save);

  /** The error for reading this target when there is no table. */
  MillraceException missing();

  default Table load() {
    return find().<Table>map(ReadOnlyTable::new).orElseGet(MissingTable::new);
  }
}
