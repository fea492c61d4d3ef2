package io.millrace.core.api;

import io.millrace.core.MillraceException;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.options.Options;
import io.millrace.core.options.ReadOptions;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.MetadataFields;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.version.ChangeRange;
import io.millrace.core.version.Feed;
import io.millrace.core.version.Records;
import io.millrace.core.version.TableVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/** The ways to look at a table's records, each of which has a table name of its own. */
public enum TableView {
  /** The table itself. */
  ROWS,
  /** {@code $audit_log}: retractions are kept, and a leading column tells each record's kind. */
  AUDIT_LOG,
  /** {@code $changes}: what each commit changed, with three more columns that say how and when. */
  CHANGES,
  /** {@code $ro}: only what needs no merge. */
  READ_OPTIMIZED;

  public List<Field> columns(TableSchema schema) {
    List<Field> leading = new ArrayList<>();
    if (this == AUDIT_LOG) {
      leading.add(MetadataFields.ROW_KIND);
      if (schema.hasPrimaryKey() && schema.options().get(ReadOptions.SHOWS_SEQUENCE_NUMBERS)) {
        leading.add(SystemFields.SEQUENCE_NUMBER);
      }
    }
    List<Field> trailing = this == CHANGES ? MetadataFields.OF_CHANGES : List.of();
    for (Field added : Stream.concat(leading.stream(), trailing.stream()).toList()) {
      if (Field.named(schema.fields(), added.name()).isPresent()) {
        throw new MillraceException(
            "Cannot read $%s: the table has a column '%s' of its own. Rename that column."
                .formatted(name().toLowerCase(Locale.ROOT), added.name()));
      }
    }
    return Stream.of(leading, schema.fields(), trailing).flatMap(List::stream).toList();
  }

  Feed feed() {
    return this == CHANGES ? Feed.CHANGES : this == AUDIT_LOG ? Feed.AUDIT_LOG : Feed.NEW_ROWS;
  }

  /** What this view shows of the version that a read's options name. */
  public TableVersion of(Options readOptions, Function<Options, TableVersion> versions) {
    ChangeRange range = new ChangeRange(readOptions);
    return this == CHANGES
        ? range.of(versions.apply(range.others()))
        : of(versions.apply(readOptions));
  }

  /** The same for a view whose options are those of the table. */
  public TableVersion of(TableVersion version) {
    if (this == CHANGES) {
      return new ChangeRange(Options.EMPTY).of(version);
    } else if (this == AUDIT_LOG) {
      requireOrder(version);
      return version.reading(
          version.records() instanceof Records.Changes changes
              ? new Records.Changes(changes.after(), feed())
              : version.records(),
          true);
    } else if (this == ROWS || !version.schema().hasPrimaryKey()) {
      return version;
    } else if (!version.records().equals(Records.STATE)) {
      throw new UnsupportedFeatureException(
          "read %s$ro".formatted(version.table().name()),
          "incremental reads of $ro",
          "Read the changes from the table itself, or from $audit_log.");
    }
    return version.reading(new Records.TopLevel(), false);
  }

  /** Stored records do not tell whether a key left one partition before it entered another. */
  private static void requireOrder(TableVersion version) {
    if (version.schema().keysMove()
        && (version.records() instanceof Records.Delta
            || version.records() instanceof Records.Changelog)) {
      throw new UnsupportedFeatureException(
          "read %s$audit_log".formatted(version.table().name()),
          "the scan modes 'delta' and 'changelog' where keys move between partitions",
          "A move's delete could follow its new row. Set 'incremental-between-scan-mode' to 'auto'.");
    }
  }
}
