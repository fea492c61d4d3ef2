package io.millrace.it;

import java.util.List;
import org.junit.jupiter.api.Test;

/** One class stands for a table and for its views, and Spark offers it every statement. */
class ViewTargetsTest extends SqlTest {
  @Test
  void noStatementChangesATableThroughAViewOfIt() {
    sql(
        "CREATE TABLE t (id INT, p INT) PARTITIONED BY (p) TBLPROPERTIES ('primary-key' = 'id,p')",
        "INSERT INTO t VALUES (1, 1), (2, 2)");
    spark
        .read()
        .format("millrace")
        .load(directoryOf("t").toString())
        .createOrReplaceTempView("loaded");

    for (String view : List.of("`t$ro`", "`t$audit_log`", "loaded")) {
      assertFails("DELETE FROM " + view, "a view as the target");
      assertFails("DELETE FROM " + view + " WHERE p = 1", "a view as the target");
      assertFails("UPDATE " + view + " SET id = 3", "a view as the target");
    }
    assertFails("TRUNCATE TABLE `t$ro`", "a view as the target");
    assertFails("ALTER TABLE `t$ro` DROP PARTITION (p = 1)", "partition");
    assertFails("INSERT INTO `t$ro` VALUES (3, 3)", "does not support");
    assertRows("SELECT * FROM t", "1, 1", "2, 2");
  }
}
