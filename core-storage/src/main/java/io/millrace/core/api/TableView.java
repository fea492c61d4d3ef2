package io.millrace.core.api;

import io.millrace.core.MillraceException;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.options.ReadOptions;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.MetadataFields;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.version.Records;
import io.millrace.core.version.TableVersion;
import java.util.ArrayList;
import java.util.List;

/** The ways to look at a table's records, each of which has a table name of its own. */
public enum TableView {
  /** The table itself. */
  ROWS,
  /** {@code $audit_log}: retractions are kept, and a leading column tells each record's kind. */
  AUDIT_LOG,
  /** {@code $ro}: only what needs no merge. */
  READ_OPTIMIZED;

  public List<Field> columns(TableSchema schema) {
    if (this != AUDIT_LOG) {
      return schema.fields();
    }
    String kind = MetadataFields.ROW_KIND.name();
    if (Field.named(schema.fields(), kind).isPresent()) {
      throw new MillraceException(
          "Cannot read $audit_log: the table has a column '%s' of its own. Rename that column."
              .formatted(kind));
    }
    List<Field> columns = new ArrayList<>(List.of(MetadataFields.ROW_KIND));
    if (schema.hasPrimaryKey() && schema.options().get(ReadOptions.SHOWS_SEQUENCE_NUMBERS)) {
      columns.add(SystemFields.SEQUENCE_NUMBER);
    }
    columns.addAll(schema.fields());
    return columns;
  }

  /** What this view shows of a version. */
  public TableVersion of(TableVersion version) {
    if (this == AUDIT_LOG) {
      return version.reading(version.records(), true);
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
}
