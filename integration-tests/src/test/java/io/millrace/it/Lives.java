package io.millrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Starts a {@link PipelineProcess} again and again on one namespace and directory, and kills it.
 */
record Lives(String namespace, Path directory) {
  /** One process, which does not outlive this. */
  final class Life implements AutoCloseable {
    private final Process process;

    private Life(Process process) {
      this.process = process;
    }

    /** Waits until it prints the line. */
    void await(String line) {
      assertThat(process.inputReader(UTF_8).lines().anyMatch(line::equals))
          .as(Lives.this::log)
          .isTrue();
    }

    void killAfter(int millis) {
      CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS)
          .execute(process::destroyForcibly);
    }

    boolean endsWithin(int millis) throws InterruptedException {
      return process.waitFor(millis, TimeUnit.MILLISECONDS);
    }

    void assertKilled() throws InterruptedException {
      assertThat(process.waitFor()).as(Lives.this::log).isEqualTo(128 + 9);
    }

    void assertSucceeds() throws InterruptedException {
      assertThat(process.waitFor()).as(Lives.this::log).isZero();
    }

    @Override
    public void close() {
      process.destroyForcibly();
    }
  }

  Life start(String pipeline, String argument) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-Djava.io.tmpdir=" + directory,
            PipelineProcess.class.getName(),
            "file:" + Sessions.WAREHOUSE,
            namespace,
            directory.toString(),
            pipeline,
            argument));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(directory.resolve("log").toFile());
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    return new Life(builder.start());
  }

  private String log() {
    try {
      return Files.readString(directory.resolve("log"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
