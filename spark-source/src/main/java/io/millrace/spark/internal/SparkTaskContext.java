package io.millrace.spark.internal;

import io.millrace.core.api.TaskHost;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;

/** Gives the engine Spark's task slots, local directories and kills, wherever Spark is running. */
public final class SparkTaskContext implements TaskHost {
  private static final Pattern LOCAL = Pattern.compile("local(?:\\[([0-9]+|\\*)\\s*(?:,.*)?])?");

  @Override
  public int slots() {
    SparkEnv spark = SparkEnv.get();
    int processors = TaskHost.super.slots();
    return spark == null ? processors : slots(spark.conf(), processors);
  }

  @Override
  public Path spillFile(String name) {
    SparkEnv spark = SparkEnv.get();
    return spark == null
        ? TaskHost.super.spillFile(name)
        : spark.blockManager().diskBlockManager().getFile(name).toPath();
  }

  @Override
  public void requireNotKilled() {
    TaskContext task = TaskContext.get();
    if (task != null) {
      task.killTaskIfInterrupted();
    }
  }

  static int slots(SparkConf conf, int processors) {
    return Math.max(1, (int) (cores(conf, processors) / conf.getDouble("spark.task.cpus", 1)));
  }

  private static int cores(SparkConf conf, int processors) {
    String master = conf.get("spark.master", "");
    Matcher local = LOCAL.matcher(master);
    if (local.matches()) {
      String threads = local.group(1);
      return threads == null ? 1 : threads.equals("*") ? processors : Integer.parseInt(threads);
    }
    // Unless it is told otherwise, only a standalone executor takes its whole machine.
    boolean takesOne = master.equals("yarn") || master.startsWith("k8s");
    return conf.getInt("spark.executor.cores", takesOne ? 1 : processors);
  }
}
