/** The {@code demo} and {@code sql} commands of {@code bin/millrace}, on an in-process Spark. */
@NullMarked
package io.millrace.cli;

import org.jspecify.annotations.NullMarked;
