/** The one reader and one writer contract that every data file format implements. */
@NullMarked
package io.millrace.core.file;

import org.jspecify.annotations.NullMarked;
