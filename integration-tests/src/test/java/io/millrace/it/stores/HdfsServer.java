package io.millrace.it.stores;

import io.millrace.core.value.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.EditLogFileOutputStream;
import org.apache.hadoop.metrics2.AbstractMetric;
import org.apache.hadoop.metrics2.MetricsRecord;
import org.apache.hadoop.metrics2.impl.MetricsCollectorImpl;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** A name node and a data node in this JVM. */
final class HdfsServer {
  /** Closing a file otherwise sleeps 400 ms whenever the data node's report is a little late. */
  static final Map<String, String> SETTINGS =
      Map.of(
          "dfs.client.block.write.locateFollowingBlock.initial.delay.ms",
          "2",
          "dfs.client.block.write.locateFollowingBlock.retries",
          "15");

  private static Location root;
  private static DataNode dataNode;

  private HdfsServer() {}

  static synchronized Location root() {
    if (root == null) {
      Configuration settings = new Configuration();
      settings.set("dfs.datanode.hostname", "127.0.0.1");
      settings.setInt("dfs.replication.max", 3);
      EditLogFileOutputStream.setShouldSkipFsyncForTesting(true);
      try {
        MiniDFSCluster cluster =
            new MiniDFSCluster.Builder(settings, Scratch.directory("hdfs").toFile())
                .storagesPerDatanode(1)
                .build();
        Scratch.stopAtExit(cluster::shutdown);
        dataNode = cluster.getDataNodes().get(0);
        root = new Location("hdfs://127.0.0.1:" + cluster.getNameNodePort());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return root;
  }

  /** How often the data node has flushed a block to its device. */
  static synchronized long syncCount() {
    MetricsCollectorImpl metrics = new MetricsCollectorImpl();
    DefaultMetricsSystem.instance()
        .getSource(dataNode.getMetrics().name())
        .getMetrics(metrics, true);
    MetricsRecord record = metrics.getRecords().get(0);
    for (AbstractMetric metric : record.metrics()) {
      if (metric.name().equals("FsyncCount")) {
        return metric.value().longValue();
      }
    }
    throw new IllegalStateException("The data node counts no flushes");
  }
}
