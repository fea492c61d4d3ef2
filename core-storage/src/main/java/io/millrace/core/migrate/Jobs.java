package io.millrace.core.migrate;

import io.millrace.core.MillraceException;
import io.millrace.core.runtime.TaskRunner;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs at most so many tasks, whose faults come back as results. A failed job would bury the
 * message, and would leave other tasks writing files while the driver tidies up.
 */
record Jobs(TaskRunner runner, int maxTasks) implements TaskRunner {
  <I, O> List<O> map(String description, List<I> inputs, Step<I, O> step) {
    return map(description, inputs, maxTasks, step);
  }

  @Override
  public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
    List<T> results = new ArrayList<>();
    for (Outcome<T> outcome : runner.map(description, tasks, tasks.size(), Jobs::attempt)) {
      if (outcome.result() == null) {
        throw new MillraceException(outcome.fault());
      }
      results.add(outcome.result());
    }
    return results;
  }

  private static <T> Outcome<T> attempt(Task<T> task) {
    try {
      return new Outcome<>(task.call(), "");
    } catch (MillraceException e) {
      return new Outcome<>(null, String.valueOf(e.getMessage()));
    }
  }

  private record Outcome<T>(@Nullable T result, String fault) implements Serializable {}
}
