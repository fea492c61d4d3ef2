package io.millrace.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

class BundleTest {
  private static final String SOURCES =
      "META-INF/services/org.apache.spark.sql.sources.DataSourceRegister";

  @Test
  void oneJarHoldsOurClassesAndNothingElse() throws IOException {
    List<Path> jars = new ArrayList<>();
    try (var found = Files.newDirectoryStream(Path.of("target"), "millrace-spark-4*.jar")) {
      found.forEach(jars::add);
    }
    assertThat(jars).hasSize(1);

    try (ZipFile jar = new ZipFile(jars.get(0).toFile())) {
      assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName))
          .allMatch(name -> name.startsWith("io/millrace/") || name.startsWith("META-INF/"))
          .contains(
              "io/millrace/core/api/Table.class",
              "io/millrace/shaded/caffeine/cache/Caffeine.class",
              "io/millrace/spark/source/SparkTypes.class",
              "io/millrace/spark/sink/MillraceWriteBuilder.class",
              "io/millrace/spark/MillraceCatalog.class");
      assertThat(new String(jar.getInputStream(jar.getEntry(SOURCES)).readAllBytes(), UTF_8))
          .isEqualToIgnoringNewLines("io.millrace.spark.MillraceSource");
    }
  }
}
