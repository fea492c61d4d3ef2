package io.millrace.core.io.fetch;

import io.millrace.core.io.Request;

/** An extent of a file that is in memory, or on its way there. */
record Part(PrefetchedFile file, Extent extent, Request<byte[]> bytes) {}
