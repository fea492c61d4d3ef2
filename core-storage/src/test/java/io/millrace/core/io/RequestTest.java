package io.millrace.core.io;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.value.Location;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RequestTest {
  private static final Location FILE = new Location("/file");

  @Test
  void sharedThreadsSeeTheCallersClasses() {
    for (int i = 0; i < Request.MAX_AT_ONCE; i++) {
      Request.start(FILE, () -> true).await();
    }
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    ClassLoader withAddedJars = new ClassLoader(usual) {};
    CompletableFuture<ClassLoader> seen = new CompletableFuture<>();
    thread.setContextClassLoader(withAddedJars);
    try {
      Request.start(FILE, () -> seen.complete(Thread.currentThread().getContextClassLoader()));
    } finally {
      thread.setContextClassLoader(usual);
    }
    assertThat(seen.join()).isSameAs(withAddedJars);
  }
}
