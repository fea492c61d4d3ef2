/** Following a table from snapshot to snapshot. */
package io.millrace.core.stream;
