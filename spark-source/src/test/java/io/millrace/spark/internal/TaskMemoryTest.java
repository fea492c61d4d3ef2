package io.millrace.spark.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongUnaryOperator;
import org.apache.spark.SparkConf;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.memory.UnifiedMemoryManager;
import org.junit.jupiter.api.Test;

class TaskMemoryTest {
  private static final long POOL = 1000;

  private final TaskMemoryManager manager =
      new TaskMemoryManager(new UnifiedMemoryManager(new SparkConf(false), POOL, 0, 1), 0);
  private final TaskMemory memory = new TaskMemory(manager, POOL);
  private final Sort sort = new Sort();

  @Test
  void aSortGetsTheMemoryOfTheLargestBuffer() {
    Buffer small = new Buffer(200);
    Buffer large = new Buffer(800);

    assertThat(sort.acquireMemory(500)).isEqualTo(500);

    assertThat(List.of(small.spills, large.spills)).containsExactly(0, 1);
    assertThat(memory.getUsed()).isEqualTo(200);
  }

  @Test
  void whatCannotSpillLeavesHalfOfTheTasksShare() {
    assertThat(memory.open(null).applyAsLong(400)).isEqualTo(400);
    assertThat(memory.open(null).applyAsLong(400)).isEqualTo(100);

    assertThat(sort.acquireMemory(POOL)).isEqualTo(500);
  }

  @Test
  void aSpillInsideASortsAllocationAsksSparkForNothing() {
    sort.acquireMemory(400);
    Buffer buffer = new Buffer(600);
    LongUnaryOperator rowGroup = memory.open(() -> {});
    buffer.whileSpilling =
        () -> {
          assertThat(buffer.account.applyAsLong(450)).isEqualTo(450);
          assertThat(rowGroup.applyAsLong(300)).isEqualTo(150);
          assertThat(rowGroup.applyAsLong(0)).isZero();
        };

    assertThat(sort.acquireMemory(100)).isEqualTo(100);

    assertThat(List.of(buffer.spills, sort.spills)).containsExactly(1, 0);
    assertThat(manager.getMemoryConsumptionForThisTask()).isEqualTo(500);
  }

  @Test
  void anIdleBufferGivesWayOnlyToAFarSmallerOne() {
    Buffer idle = new Buffer(600);
    Buffer busy = new Buffer(400);
    assertThat(busy.account.applyAsLong(500)).isEqualTo(400);

    assertThat(new Buffer(0).account.applyAsLong(250)).isEqualTo(250);

    assertThat(List.of(idle.spills, busy.spills)).containsExactly(1, 0);
  }

  @Test
  void anotherThreadCannotSpillABuffer() {
    Buffer buffer = new Buffer(POOL);

    assertThat(CompletableFuture.supplyAsync(() -> sort.acquireMemory(1)).join()).isZero();

    assertThat(buffer.spills).isZero();
  }

  @Test
  void theEndOfTheTaskGivesAllBack() {
    Buffer buffer = new Buffer(300);

    memory.end();

    assertThat(buffer.account.applyAsLong(100)).isZero();
    assertThat(manager.getMemoryConsumptionForThisTask()).isZero();
  }

  private final class Buffer {
    final LongUnaryOperator account = memory.open(this::spill);
    Runnable whileSpilling = () -> {};
    int spills;

    Buffer(long bytes) {
      assertThat(account.applyAsLong(bytes)).isEqualTo(bytes);
    }

    private void spill() {
      spills++;
      whileSpilling.run();
      assertThat(account.applyAsLong(0)).isZero();
    }
  }

  private final class Sort extends MemoryConsumer {
    int spills;

    Sort() {
      super(manager, 0, MemoryMode.ON_HEAP);
    }

    @Override
    public long spill(long size, MemoryConsumer trigger) {
      spills++;
      return 0;
    }
  }
}
