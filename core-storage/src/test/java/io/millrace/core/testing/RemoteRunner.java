package io.millrace.core.testing;

import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.value.Packed;
import java.util.List;

/** Runs copies of the tasks and returns copies of their results, as a cluster would. */
public final class RemoteRunner implements TaskRunner {
  private int taskCount;

  @Override
  public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
    taskCount += tasks.size();
    return tasks.stream()
        .map(task -> new Packed<T>(new Packed<Task<T>>(task).unpack().call()).unpack())
        .toList();
  }

  public int taskCount() {
    return taskCount;
  }
}
