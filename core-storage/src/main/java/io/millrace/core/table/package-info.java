/** The entry point: warehouses, tables and their versions, and what Millrace refuses of them. */
@NullMarked
package io.millrace.core.table;

import org.jspecify.annotations.NullMarked;
