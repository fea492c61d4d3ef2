/** Row-level changes: what DELETE, UPDATE and MERGE write, and when they conflict. */
package io.millrace.core.change;
