package io.millrace.core.maintenance.compact;

import java.util.List;

/** A piece of work with the results of its tasks. */
record Done(Work work, List<Compacted> results) {}
