/** File access behind one small interface, with the atomic create that commits rest on. */
@NullMarked
package io.millrace.core.fs;

import org.jspecify.annotations.NullMarked;
