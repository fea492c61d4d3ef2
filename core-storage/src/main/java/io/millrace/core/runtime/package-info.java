/** Work that can run in other processes, and the compact form in which it travels. */
@NullMarked
package io.millrace.core.runtime;

import org.jspecify.annotations.NullMarked;
