package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.MillraceException;
import java.io.IOException;
import org.apache.spark.SparkException;
import org.junit.jupiter.api.Test;

class ErrorMessagesTest {
  private static final String ABORTED =
      "Job aborted: lost task\n\tat a.B.c(B.java:1)\nDriver stacktrace:";

  @Test
  void prefersMillracesExplanation() {
    Exception cause = new MillraceException("File f is damaged.", new IOException("EOF"));
    assertThat(ErrorMessages.explain(new SparkException(ABORTED, cause)))
        .isEqualTo("File f is damaged.");
  }

  @Test
  void looksThroughAnAbortedJob() {
    assertThat(ErrorMessages.explain(new SparkException(ABORTED, new IOException("Disk full"))))
        .isEqualTo("IOException: Disk full");
  }

  @Test
  void cutsAStackTraceOutOfAMessage() {
    assertThat(ErrorMessages.explain(new SparkException(ABORTED)))
        .isEqualTo("Job aborted: lost task");
  }

  @Test
  void namesAFailureThatHasNoMessage() {
    assertThat(ErrorMessages.explain(new StackOverflowError())).isEqualTo("StackOverflowError");
  }

  @Test
  void saysHowToGetMoreMemory() {
    assertThat(ErrorMessages.explain(new OutOfMemoryError("Java heap space")))
        .contains("Java heap space", "MILLRACE_JAVA_OPTS");
  }
}
