package io.millrace.it.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.io.ResolvingStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.value.Location;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The settings that change which requests reach an object store. */
class RequestSettingsTest {
  private static final byte[] CONTENT = {1};

  @ParameterizedTest
  @CsvSource({"S3, fs.s3a.retry.limit", "OSS, fs.oss.attempts.maximum"})
  void aRequestIsRepeatedAsOftenAsSet(TestStore store, String key) throws IOException {
    try (Relay relay = Relay.before(store)) {
      // The AWS SDK would make retries of its own within each try.
      Storage storage =
          new ResolvingStorage(
              relay.settings(store).with(Map.of(key, "1", "fs.s3a.attempts.maximum", "0")));
      Location file = store.newRoot().child("file");
      storage.overwrite(file, CONTENT);
      relay.takeRequests();
      relay.spoil(Relay.Fault.BREAK, Relay.Fault.BREAK);
      assertThatThrownBy(() -> storage.read(file)).hasMessageContaining("500");
      assertThat(relay.takeRequests()).hasSize(2);
    }
  }

  @ParameterizedTest
  @CsvSource({"true, GET POST", "false, GET DELETE DELETE"})
  void objectsAreDeletedTogetherOrOneByOne(String together, String methods) throws IOException {
    try (Relay relay = Relay.before(TestStore.S3)) {
      Storage storage =
          new ResolvingStorage(
              relay
                  .settings(TestStore.S3)
                  .with(Map.of("fs.s3a.multiobjectdelete.enable", together)));
      Location root = TestStore.S3.newRoot();
      storage.overwrite(root.child("a"), CONTENT);
      storage.overwrite(root.child("b"), CONTENT);
      relay.takeRequests();
      storage.deleteTree(root);
      assertThat(relay.takeRequests())
          .map(request -> request.split(" ")[0])
          .startsWith(methods.split(" "));
      assertThat(storage.list(root)).isEmpty();
    }
  }
}
