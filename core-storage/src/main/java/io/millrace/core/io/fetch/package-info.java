/** Few, large and early requests for the files of a costly store, for readers of any format. */
@NullMarked
package io.millrace.core.io.fetch;

import org.jspecify.annotations.NullMarked;
