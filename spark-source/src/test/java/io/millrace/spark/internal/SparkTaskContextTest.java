package io.millrace.spark.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.SparkConf;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SparkTaskContextTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          local           |   | 1   | 1
          local[3]        | 8 | 1   | 3
          local[6, 4]     |   | 2   | 3
          local[*]        |   | 1   | 64
          spark://host:1  |   | 1   | 64
          spark://host:1  | 8 | 3   | 2
          yarn            |   | 1   | 1
          k8s://host      | 4 | 0.5 | 8
          """)
  void slotsAreSparksAndNotTheMachines(
      String master, @Nullable String executorCores, String taskCpus, int slots) {
    SparkConf conf = new SparkConf(false).setMaster(master).set("spark.task.cpus", taskCpus);
    if (executorCores != null) {
      conf.set("spark.executor.cores", executorCores);
    }
    assertThat(SparkTaskContext.slots(conf, 64)).isEqualTo(slots);
  }

  @ParameterizedTest
  @CsvSource({"false, 16, , 2", "true, 16, , 64", "true, , , 200", "true, 16, 2, 2"})
  void plansAreForTheCoresThatDynamicAllocationCanGive(
      String isDynamic, @Nullable String maxExecutors, @Nullable String parallelism, int planned) {
    SparkConf conf =
        new SparkConf(false)
            .setMaster("yarn")
            .set("spark.executor.cores", "4")
            .set("spark.dynamicAllocation.enabled", isDynamic);
    if (maxExecutors != null) {
      conf.set("spark.dynamicAllocation.maxExecutors", maxExecutors);
    }
    if (parallelism != null) {
      conf.set("spark.default.parallelism", parallelism);
    }
    assertThat(SparkTaskContext.parallelism(conf, 2)).isEqualTo(planned);
  }
}
