package io.millrace.it.stores;

import static io.millrace.it.stores.Relay.Fault.BREAK;
import static io.millrace.it.stores.Relay.Fault.CONFLICT;
import static io.millrace.it.stores.Relay.Fault.CUT_REPLY;
import static io.millrace.it.stores.Relay.Fault.DENY;
import static io.millrace.it.stores.Relay.Fault.LOSE_REPLY;
import static io.millrace.it.stores.Relay.Fault.THROTTLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.api.Table;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.ResolvingStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.io.StoreSettings;
import io.millrace.core.value.Location;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What goes over the wire to S3 and OSS, and what happens when that goes wrong. */
class ObjectRequestsTest {
  private static final byte[] CONTENT = {1, 2, 3};

  private Relay relay;
  private StoreSettings settings;
  private Storage storage;
  private Location root;

  @AfterEach
  void stop() throws IOException {
    relay.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"S3", "OSS"})
  void eachCallIsOneRequest(TestStore store) throws IOException {
    connectAndProbe(store);
    Location file = root.child("d/file");
    try (OutputStream out = storage.create(file)) {
      out.write(CONTENT);
    }
    assertSent("PUT");
    try (InputFile input = storage.open(file, CONTENT.length)) {
      assertSent();
      assertThat(input.read(1, 1)).containsExactly(2);
      assertThat(relay.takeRequests()).singleElement().asString().contains("bytes=1-1");
    }
    storage.read(file);
    storage.readIfExists(root.child("absent"));
    storage.list(root);
    assertSent("GET", "GET", "GET");
    storage.status(file);
    storage.exists(root.child("absent"));
    assertSent("HEAD", "HEAD");
    storage.putIfAbsent(root.child("new"), CONTENT);
    storage.overwrite(file, CONTENT);
    storage.delete(file);
    assertSent("PUT", "PUT", "DELETE");
  }

  @ParameterizedTest
  @EnumSource(names = {"S3", "OSS"})
  void aPutKnowsItsOutcomeAfterFaults(TestStore store) throws IOException {
    connectAndProbe(store);
    relay.spoil(LOSE_REPLY);
    assertThat(storage.putIfAbsent(root.child("a"), CONTENT)).isTrue();
    assertSent("PUT", "PUT", "HEAD");
    relay.spoil(LOSE_REPLY);
    assertThat(storage.putIfAbsent(root.child("a"), CONTENT)).isFalse();
    relay.spoil(CONFLICT, THROTTLE);
    assertThat(storage.putIfAbsent(root.child("b"), CONTENT)).isTrue();
    assertThat(relay.hasFaultsLeft()).isFalse();
  }

  @ParameterizedTest
  @EnumSource(names = {"S3", "OSS"})
  void readsOutlastFaultsButNotARefusal(TestStore store) throws IOException {
    connectAndProbe(store);
    Location file = root.child("file");
    storage.overwrite(file, CONTENT);
    relay.spoil(BREAK, CUT_REPLY);
    assertThat(storage.read(file)).isEqualTo(CONTENT);
    relay.spoil(CUT_REPLY);
    try (InputFile input = storage.open(file, CONTENT.length)) {
      assertThat(input.read(1, 2)).containsExactly(2, 3);
    }
    relay.spoil(CUT_REPLY);
    assertThat(storage.list(root))
        .extracting(Storage.Entry::name)
        .containsExactlyInAnyOrder("file", "first");
    assertThat(relay.hasFaultsLeft()).isFalse();
    relay.spoil(DENY);
    assertThatThrownBy(() -> storage.readIfExists(file))
        .hasMessage(
            "Cannot read %s: the store answered 403 AccessDenied. Check the credentials and what they permit.",
            file);
  }

  @ParameterizedTest
  @EnumSource(names = {"S3", "OSS"})
  void aCopyThatFailsLeavesTheOldFile(TestStore store) throws IOException {
    connectAndProbe(store);
    Location file = root.child("file");
    storage.overwrite(file, CONTENT);
    assertThatThrownBy(() -> storage.copy(storage.open(root.child("absent"), 5), file))
        .hasMessageContaining("absent is missing");
    storage.copy(storage.open(file), root.child("copy"));
    assertThat(storage.read(root.child("copy"))).isEqualTo(CONTENT);
  }

  @ParameterizedTest
  @EnumSource(names = {"S3", "OSS"})
  void putsCarryTheEncryptionSettings(TestStore store) throws IOException {
    connect(store);
    Map<String, String> secure =
        Map.of(
            "fs.s3a.encryption.algorithm", "AES256",
            "fs.s3a.acl.default", "BucketOwnerFullControl",
            "fs.oss.server-side-encryption-algorithm", "AES256");
    // The test's servers need not implement what is asked for.
    relay.spoil(store == TestStore.OSS ? Relay.Fault.NONE : DENY, DENY);
    assertThatThrownBy(
            () -> new ResolvingStorage(settings.with(secure)).putIfAbsent(root.child("a"), CONTENT))
        .hasMessageContaining("403");
    assertThat(relay.takeRequests())
        .last()
        .asString()
        .contains("server-side-encryption: AES256")
        .contains(
            store == TestStore.S3
                ? List.of("If-None-Match: *", "x-amz-acl")
                : List.of("x-oss-forbid-overwrite: true"));
  }

  @ParameterizedTest
  @EnumSource(names = {"S3", "OSS"})
  void anInterruptionIsTheCauseOfTheFailure(TestStore store) throws IOException {
    connectAndProbe(store);
    Location file = root.child("first");
    Thread caller = Thread.currentThread();
    relay.rewrite(
        reply -> {
          caller.interrupt();
          return "";
        });

    for (ThrowingCallable call :
        List.<ThrowingCallable>of(
            () -> storage.list(root),
            () -> storage.read(file),
            () -> storage.open(file, CONTENT.length).read(0, 2))) {
      Throwable failure = catchThrowable(call);
      assertThat(Thread.interrupted()).as("after %s", failure).isTrue();
      assertThat(failure)
          .isInstanceOf(StorageException.class)
          .hasRootCauseInstanceOf(InterruptedIOException.class);
    }
  }

  @Test
  void aStoreThatIgnoresTheConditionNeedsASingleWriter() throws IOException {
    connect(TestStore.OSS);
    relay.drop("x-oss-forbid-overwrite");
    Numbers.append(
        Table.create(TestStore.OSS.storage(), root, "t", Numbers.DEFINITION).orElseThrow(), 1);
    Table table = Table.open(storage, root, "t").orElseThrow();
    assertThatThrownBy(() -> Numbers.append(table, 2))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll("does not honour conditional puts", "commit.single-writer=true");

    Storage alone = new ResolvingStorage(settings.with(Map.of("commit.single-writer", " TRUE")));
    Numbers.append(Table.open(alone, root, "t").orElseThrow(), 3);
    assertThat(alone.putIfAbsent(root.child("snapshot/snapshot-1"), CONTENT)).isFalse();
    assertThat(Numbers.read(table)).containsExactlyInAnyOrder(1L, 3L);
  }

  @Test
  void theSessionsOfASingleWriterTakeTurns() throws Exception {
    connect(TestStore.OSS);
    relay.drop("x-oss-forbid-overwrite");
    List<Callable<Long>> sessions = new ArrayList<>();
    CyclicBarrier together = new CyclicBarrier(2);
    for (String session : List.of("a", "b")) {
      Storage own =
          new ResolvingStorage(
              settings.with(Map.of("commit.single-writer", "true", "session", session)));
      sessions.add(
          () -> {
            long won = 0;
            for (int i = 0; i < 10; i++) {
              together.await();
              won += own.putIfAbsent(root.child("f" + i), CONTENT) ? 1 : 0;
            }
            return won;
          });
    }
    ExecutorService threads = Executors.newFixedThreadPool(2);
    try {
      List<Future<Long>> wins = threads.invokeAll(sessions, 1, TimeUnit.MINUTES);
      assertThat(wins.get(0).get() + wins.get(1).get()).isEqualTo(10);
    } finally {
      threads.shutdownNow();
    }
  }

  private void connect(TestStore store) throws IOException {
    relay = Relay.before(store);
    settings = relay.settings(store);
    storage = new ResolvingStorage(settings);
    root = store.newRoot();
  }

  private void connectAndProbe(TestStore store) throws IOException {
    connect(store);
    storage.putIfAbsent(root.child("first"), CONTENT);
    relay.takeRequests();
  }

  private void assertSent(String... methods) {
    assertThat(relay.takeRequests()).map(request -> request.split(" ")[0]).containsExactly(methods);
  }
}
