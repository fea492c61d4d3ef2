/** The one reader and one writer contract that every data file format implements. */
@NullMarked
package io.millrace.core.format.file;

import org.jspecify.annotations.NullMarked;
