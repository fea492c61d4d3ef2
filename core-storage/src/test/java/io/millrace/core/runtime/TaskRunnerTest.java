package io.millrace.core.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.testing.RemoteRunner;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TaskRunnerTest {
  @ParameterizedTest
  @CsvSource({"0, 4, 0", "3, 0, 1", "3, 8, 3", "10, 4, 4"})
  void resultsHaveTheOrderOfTheInputs(int inputCount, int maxTasks, int tasks) {
    List<Integer> inputs = IntStream.range(0, inputCount).boxed().toList();
    RemoteRunner runner = new RemoteRunner();

    assertThat(runner.map("Negate", inputs, maxTasks, input -> -input))
        .isEqualTo(inputs.stream().map(input -> -input).toList());
    assertThat(runner.taskCount()).isEqualTo(tasks);
  }
}
