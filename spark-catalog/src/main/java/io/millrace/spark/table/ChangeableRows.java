package io.millrace.spark.table;

import io.millrace.core.table.Table;

/** A table whose rows statements can change. */
interface ChangeableRows {
  Table stored();
}
