/** Definitions of tables, their rules and their changes. */
@NullMarked
package io.millrace.core.schema;

import org.jspecify.annotations.NullMarked;
