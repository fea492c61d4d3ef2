package io.millrace.it.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.io.ResolvingStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.value.Location;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A listing of several pages is complete, or it is an error. */
class ListingsTest {
  private static final List<String> FILES = List.of("a", "b/1", "b/2", "c", "d", "e/1", "f");

  @ParameterizedTest
  @CsvSource({
    "S3, 2, none",
    "S3, 1, none",
    "S3, 2, NextContinuationToken",
    "S3, 1, NextMarker",
    "S3, 2, IsTruncated",
    "OSS, 2, none",
    "OSS, 1, none",
    "OSS, 2, NextContinuationToken"
  })
  void everyPageIsFetchedWhateverTheReplyLeavesOut(TestStore store, String version, String leftOut)
      throws IOException {
    try (Relay relay = Relay.before(store)) {
      Location root = filled(store);
      Storage storage = paged(relay, store, version);
      relay.rewrite(reply -> reply.replace(leftOut + ">", "X".repeat(leftOut.length()) + ">"));

      assertThat(storage.list(root))
          .extracting(Storage.Entry::name)
          .containsExactlyInAnyOrder("a", "b", "c", "d", "e", "f");
      assertThat(relay.takeRequests())
          .hasSizeGreaterThan(2)
          .allMatch(request -> version.equals("2") || !request.contains("list-type=2"));
      storage.deleteTree(root);
      assertThat(store.storage().list(root)).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"S3", "OSS"})
  void aServerThatRepeatsItsFirstPageIsAnError(TestStore store) throws IOException {
    try (Relay relay = Relay.before(store)) {
      Location root = filled(store);
      AtomicReference<String> first = new AtomicReference<>();
      relay.rewrite(reply -> first.updateAndGet(earlier -> earlier == null ? reply : earlier));

      assertThatThrownBy(() -> paged(relay, store, "2").list(root))
          .hasMessageContainingAll(root.text(), "cuts the listing short");
    }
  }

  private static Location filled(TestStore store) {
    Location root = store.newRoot();
    FILES.forEach(name -> store.storage().overwrite(root.child(name), new byte[1]));
    return root;
  }

  private static Storage paged(Relay relay, TestStore store, String version) {
    String prefix = store == TestStore.S3 ? "fs.s3a." : "fs.oss.";
    return new ResolvingStorage(
        relay
            .settings(store)
            .with(Map.of(prefix + "paging.maximum", "2", prefix + "list.version", version)));
  }
}
