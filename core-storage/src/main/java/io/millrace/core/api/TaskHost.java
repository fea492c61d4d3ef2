package io.millrace.core.api;

import io.millrace.core.runtime.TaskContext;

/**
 * Gives the engine's tasks the memory, the spill directory and the kills of the framework that runs
 * them. An implementation is named in {@code
 * META-INF/services/io.millrace.core.runtime.TaskContext}.
 */
public interface TaskHost extends TaskContext {}
