package io.millrace.core.migrate;

import io.millrace.core.MillraceException;
import io.millrace.core.runtime.TaskRunner;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shares a list out among at most so many tasks. */
record Jobs(TaskRunner runner, int maxTasks) {
  /** The results in the order of the inputs. */
  <I, O> List<O> run(String description, List<I> inputs, Step<I, O> step) {
    int count = Math.min(maxTasks, inputs.size());
    List<Share<I, O>> shares = new ArrayList<>();
    for (long i = 0; i < count; i++) {
      int from = (int) (i * inputs.size() / count);
      int to = (int) ((i + 1) * inputs.size() / count);
      shares.add(new Share<>(List.copyOf(inputs.subList(from, to)), step));
    }
    List<O> results = new ArrayList<>();
    for (Outcome<O> outcome : runner.run(description, shares)) {
      if (outcome.fault() != null) {
        throw new MillraceException(outcome.fault());
      }
      results.addAll(outcome.results());
    }
    return results;
  }

  /** What a task does with its share. */
  interface Step<I, O> extends Serializable {
    List<O> apply(List<I> share);
  }

  /**
   * A fault comes back as a result. A failed job would bury its message, and would leave other
   * tasks writing files while the driver tidies up.
   */
  private record Share<I, O>(List<I> inputs, Step<I, O> step)
      implements TaskRunner.Task<Outcome<O>> {
    @Override
    public Outcome<O> call() {
      try {
        return new Outcome<>(step.apply(inputs), null);
      } catch (MillraceException e) {
        return new Outcome<>(List.of(), String.valueOf(e.getMessage()));
      }
    }
  }

  private record Outcome<O>(List<O> results, @Nullable String fault) implements Serializable {}
}
