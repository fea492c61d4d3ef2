/** File access behind one small interface, with the atomic create that commits rest on. */
@NullMarked
package io.millrace.core.io;

import org.jspecify.annotations.NullMarked;
