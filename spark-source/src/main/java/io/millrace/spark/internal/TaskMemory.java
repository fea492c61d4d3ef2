package io.millrace.spark.internal;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongUnaryOperator;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** The engine's buffers in one task, as one consumer of Spark's execution memory. */
final class TaskMemory extends MemoryConsumer {
  private static final Map<TaskContext, TaskMemory> OF_RUNNING_TASKS = new ConcurrentHashMap<>();

  private final long maxPinned;
  // All state is guarded by the manager, whose lock Spark holds while it asks for a spill.
  private final Set<Account> accounts = new LinkedHashSet<>();
  private long held;
  private long pinned;
  private @Nullable Account asker;
  private long asked;
  private boolean isSpilling;
  private boolean hasEnded;

  /** Of the task's {@code share}, what cannot spill leaves half to Spark's sorts and joins. */
  TaskMemory(TaskMemoryManager manager, long share) {
    super(manager, manager.pageSizeBytes(), MemoryMode.ON_HEAP);
    maxPinned = share / 2;
  }

  static TaskMemory of(TaskContext task, long share) {
    TaskMemory created = new TaskMemory(task.taskMemoryManager(), share);
    TaskMemory known = OF_RUNNING_TASKS.putIfAbsent(task, created);
    if (known != null) {
      return known;
    }
    task.addTaskCompletionListener(
        (TaskCompletionListener)
            ended -> {
              OF_RUNNING_TASKS.remove(task);
              created.end();
            });
    return created;
  }

  LongUnaryOperator open(@Nullable Runnable spill) {
    return new Account(spill);
  }

  /** Spills the largest buffers first. One of them makes only a far larger one give way. */
  @Override
  public long spill(long size, MemoryConsumer trigger) {
    synchronized (taskMemoryManager) {
      if (isSpilling) {
        return 0;
      }
      long spared = asker == null || asker.spill == null ? 0 : 2 * asked;
      List<Account> victims =
          accounts.stream()
              .filter(each -> each.spill != null && each.bytes > spared && !each.equals(asker))
              .filter(each -> each.owner.equals(Thread.currentThread()))
              .sorted(Comparator.<Account>comparingLong(each -> each.bytes).reversed())
              .toList();
      isSpilling = true;
      try {
        for (Account victim : victims) {
          if (unused() < size && victim.bytes > 0) {
            requireNonNull(victim.spill).run();
          }
        }
      } finally {
        isSpilling = false;
      }
      return freeUnused();
    }
  }

  /** A reader that is closed later, or never, has nothing left to give back. */
  void end() {
    synchronized (taskMemoryManager) {
      hasEnded = true;
      accounts.clear();
      held = 0;
      freeUnused();
    }
  }

  private long resize(Account account, long bytes) {
    synchronized (taskMemoryManager) {
      if (hasEnded) {
        return 0;
      }
      long wanted =
          account.spill == null ? Math.min(bytes, account.bytes + maxPinned - pinned) : bytes;
      // A spill may be running inside an allocation of Spark's, which a request would enter again.
      // So it makes do with what the spill has freed.
      if (wanted - account.bytes > unused() && !isSpilling) {
        asker = account;
        asked = wanted;
        try {
          acquireMemory(wanted - account.bytes - unused());
        } finally {
          asker = null;
        }
      }
      long change = Math.min(wanted - account.bytes, unused());
      account.bytes += change;
      held += change;
      pinned += account.spill == null ? change : 0;
      if (account.bytes > 0) {
        accounts.add(account);
      } else {
        accounts.remove(account);
      }
      if (!isSpilling) {
        freeUnused();
      }
      return account.bytes;
    }
  }

  private long unused() {
    return getUsed() - held;
  }

  private long freeUnused() {
    long bytes = unused();
    if (bytes > 0) {
      freeMemory(bytes);
    }
    return bytes;
  }

  private final class Account implements LongUnaryOperator {
    private final Thread owner = Thread.currentThread();
    private final @Nullable Runnable spill;
    private long bytes;

    Account(@Nullable Runnable spill) {
      this.spill = spill;
    }

    @Override
    public long applyAsLong(long wanted) {
      return resize(this, wanted);
    }
  }
}
