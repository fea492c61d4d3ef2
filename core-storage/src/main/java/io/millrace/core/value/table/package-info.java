/** Plain values that describe a table: its name, its schema, and changes to it. */
@NullMarked
package io.millrace.core.value.table;

import org.jspecify.annotations.NullMarked;
