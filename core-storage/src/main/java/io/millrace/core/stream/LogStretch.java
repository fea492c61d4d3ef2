package io.millrace.core.stream;

import io.millrace.core.log.LogFiles;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The offsets from a position up to {@code end}, which are all read from one set of files.
 *
 * @param files null if the stream gives none of these rows
 */
record LogStretch(Position end, @Nullable Supplier<LogFiles> files) {}
