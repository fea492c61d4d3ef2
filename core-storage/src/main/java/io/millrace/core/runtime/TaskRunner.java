package io.millrace.core.runtime;

import java.io.Serializable;
import java.util.List;

/** Runs independent pieces of work, such as on a cluster. */
public interface TaskRunner {
  /** Runs the tasks one by one on the calling thread. */
  TaskRunner SEQUENTIAL =
      new TaskRunner() {
        @Override
        public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
          return tasks.stream().map(Task::call).toList();
        }
      };

  /** Gives the results in the order of the tasks. A task may be run more than once. */
  <T> List<T> run(String description, List<? extends Task<T>> tasks);

  /** The runner for work on files of this size. Little work is done before a job could start. */
  default TaskRunner forBytes(long inputBytes) {
    return this;
  }

  /** How many tasks can run at once. */
  default int parallelism() {
    return 1;
  }

  /** Work that can be sent to another process, as can its result. */
  interface Task<T> extends Serializable {
    T call();
  }
}
