/** All that the Spark modules see of the engine. */
@NullMarked
package io.millrace.core.api;

import org.jspecify.annotations.NullMarked;
