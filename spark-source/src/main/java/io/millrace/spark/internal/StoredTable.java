package io.millrace.spark.internal;

import io.millrace.core.api.Table;
import io.millrace.core.options.Options;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** What a plan holds of a Millrace table, be it named, loaded by its path or a system table. */
public interface StoredTable {
  Table stored();

  /** A scan's options, together with those that choose the version which was loaded. */
  Options readOptions(CaseInsensitiveStringMap scan);
}
