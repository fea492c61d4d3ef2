package io.millrace.core.maintenance.compact;

import io.millrace.core.runtime.TaskContext;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.TableStore;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a compaction's tasks so that, if one fails, the files of the others are deleted. A failed
 * job returns no results, so failures are first held back, and then those tasks run again on their
 * own.
 */
record CompactionTasks(TableStore target, TaskRunner runner) {
  private static final Logger LOG = LoggerFactory.getLogger(CompactionTasks.class);

  List<Compacted> run(String description, List<TaskRunner.Task<Compacted>> tasks) {
    if (tasks.isEmpty()) {
      return List.of();
    } else if (tasks.size() == 1) {
      return runner.run(description, tasks);
    }
    List<Outcome> outcomes = runner.run(description, tasks.stream().map(Guarded::new).toList());
    List<Compacted> results = new ArrayList<>();
    try {
      for (int i = 0; i < tasks.size(); i++) {
        Compacted result = outcomes.get(i).result();
        results.add(
            result != null ? result : runner.run(description, List.of(tasks.get(i))).get(0));
      }
      return results;
    } catch (RuntimeException e) {
      Stream.concat(
              results.stream(),
              outcomes.stream()
                  .skip(results.size())
                  .flatMap(each -> Stream.ofNullable(each.result())))
          .forEach(result -> target.discard(result.written()));
      throw e;
    }
  }

  private record Outcome(@Nullable Compacted result) implements Serializable {}

  private record Guarded(TaskRunner.Task<Compacted> task) implements TaskRunner.Task<Outcome> {
    @Override
    public Outcome call() {
      try {
        return new Outcome(task.call());
      } catch (RuntimeException e) {
        TaskContext.current().requireNotKilled();
        if (Thread.currentThread().isInterrupted()) {
          throw e;
        }
        LOG.warn("A task of a compaction failed, and will run again: {}", e.toString());
        return new Outcome(null);
      }
    }
  }
}
