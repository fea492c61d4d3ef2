/** Work that can run in other processes, and the compact form in which it travels. */
@NullMarked
package io.millrace.core.task;

import org.jspecify.annotations.NullMarked;
