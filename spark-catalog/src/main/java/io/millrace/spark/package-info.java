/** The two classes that users name: the catalog, and the {@code millrace} data source. */
@NullMarked
package io.millrace.spark;

import org.jspecify.annotations.NullMarked;
