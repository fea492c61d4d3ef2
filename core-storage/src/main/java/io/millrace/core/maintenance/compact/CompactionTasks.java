package io.millrace.core.maintenance.compact;

import io.millrace.core.runtime.DecodeLimit;
import io.millrace.core.runtime.TaskContext;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.TableStore;
import java.util.ArrayList;
import java.util.List;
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
    if (tasks.size() == 1) {
      return runner.run(description, tasks);
    }
    List<List<Compacted>> results =
        new ArrayList<>(runner.map(description, tasks, tasks.size(), CompactionTasks::attempt));
    try {
      for (int i = 0; i < tasks.size(); i++) {
        if (results.get(i).isEmpty()) {
          results.set(i, runner.run(description, List.of(tasks.get(i))));
        }
      }
      return results.stream().flatMap(List::stream).toList();
    } catch (RuntimeException e) {
      results.stream().flatMap(List::stream).forEach(result -> target.discard(result.written()));
      throw e;
    }
  }

  /** The task's result; none if it fails. */
  private static List<Compacted> attempt(TaskRunner.Task<Compacted> task) {
    try {
      return List.of(task.call());
    } catch (RuntimeException e) {
      TaskContext.current().requireNotKilled();
      if (e instanceof DecodeLimit.Exceeded || Thread.currentThread().isInterrupted()) {
        throw e;
      }
      LOG.warn("A task of a compaction failed, and will run again: {}", e.toString());
      return List.of();
    }
  }
}
