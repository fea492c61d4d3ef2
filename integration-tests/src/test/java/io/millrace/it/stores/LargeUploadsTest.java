package io.millrace.it.stores;

import static io.millrace.it.stores.Relay.Fault.BREAK;
import static io.millrace.it.stores.Relay.Fault.DENY;
import static io.millrace.it.stores.Relay.Fault.LOSE_REPLY;
import static io.millrace.it.stores.Relay.Fault.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.ResolvingStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.value.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A file that goes up in parts appears whole or not at all, and leaves no parts behind. */
class LargeUploadsTest {
  /** Two parts on either store, so the fourth request completes the upload. */
  private static final byte[] CONTENT = new byte[9 << 20];

  static {
    new Random(1).nextBytes(CONTENT);
  }

  private Relay relay;
  private Storage relayed;
  private Location file;

  @AfterEach
  void stop() throws IOException {
    relay.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"S3", "OSS"})
  void aPartThatFailsIsSentAgain(TestStore store) throws IOException {
    connect(store);
    relay.spoil(NONE, BREAK);
    write();
    assertThat(relay.takeRequests()).filteredOn(sent -> sent.contains("partNumber=")).hasSize(3);
    assertHolds(store, CONTENT);
  }

  @ParameterizedTest
  @EnumSource(names = {"S3", "OSS"})
  void aRefusalAtAnyStepStoresNothing(TestStore store) throws IOException {
    connect(store);
    for (int passed : new int[] {0, 1, 3}) {
      Collections.nCopies(passed, NONE).forEach(relay::spoil);
      relay.spoil(DENY);
      assertThatThrownBy(this::write)
          .hasMessage("the store answered 403 AccessDenied")
          .hasNoCause();
      assertThat(isAborted()).isEqualTo(passed > 0);
      assertThat(store.storage().exists(file)).isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"S3", "OSS"})
  void aCopyWhoseSourceBreaksOffIsAborted(TestStore store) throws IOException {
    connect(store);
    Storage local = TestStore.LOCAL.storage();
    Location source = TestStore.LOCAL.newRoot();
    local.overwrite(source, new byte[17 << 20]);
    store.storage().overwrite(file, new byte[3]);
    try (InputFile input = local.open(source);
        RandomAccessFile cut = new RandomAccessFile(source.text(), "rw")) {
      cut.setLength(16 << 20);
      assertThatThrownBy(() -> relayed.copy(input, file)).hasMessageContaining(source.text());
    }
    assertThat(isAborted()).isTrue();
    assertHolds(store, new byte[3]);
  }

  @Test
  void anOldObjectOfEqualLengthIsNotTakenForTheNewOne() throws IOException {
    connect(TestStore.OSS);
    TestStore.OSS.storage().overwrite(file, new byte[CONTENT.length]);
    relay.spoil(NONE, NONE, NONE, DENY);
    assertThatThrownBy(this::write).hasMessageContaining("403");
    relay.spoil(NONE, NONE, NONE, LOSE_REPLY);
    write();
    assertHolds(TestStore.OSS, CONTENT);
  }

  private void connect(TestStore store) throws IOException {
    relay = Relay.before(store);
    relayed =
        new ResolvingStorage(relay.settings(store).with(Map.of("fs.s3a.multipart.size", "5M")));
    file = store.newRoot().child("file");
  }

  private void write() throws IOException {
    try (OutputStream out = relayed.create(file)) {
      out.write(CONTENT);
    }
  }

  private boolean isAborted() {
    return relay.takeRequests().stream()
        .anyMatch(sent -> sent.startsWith("DELETE") && sent.contains("uploadId="));
  }

  private void assertHolds(TestStore store, byte[] expected) {
    assertThat(Arrays.mismatch(store.storage().read(file), expected)).isEqualTo(-1);
  }
}
