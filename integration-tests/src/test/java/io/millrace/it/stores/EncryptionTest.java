package io.millrace.it.stores;

import static io.millrace.it.stores.Relay.Fault.DENY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.ResolvingStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StoreSettings;
import io.millrace.core.options.CatalogOptions;
import io.millrace.core.options.Options;
import io.millrace.core.value.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every request that makes an object asks for the encryption that was set. */
class EncryptionTest {
  private static final String SSE = "fs.oss.server-side-encryption";
  private static final byte[] SMALL = {1, 2, 3};
  private static final byte[] LARGE = new byte[9 << 20];

  @ParameterizedTest
  @CsvSource({
    SSE + "= aes256, x-oss-server-side-encryption: AES256",
    SSE + "-algorithm=KMS, x-oss-server-side-encryption: KMS",
    SSE + "-algorithm=AES256;" + SSE + "=SM4, x-oss-server-side-encryption: SM4",
    "FS.OSS.Server-Side-Encryption-Key-Id=Key1;fs.oss.server-side-data-encryption=sm4,"
        + " x-oss-server-side-encryption: KMS;x-oss-server-side-encryption-key-id: Key1;"
        + "x-oss-server-side-data-encryption: SM4"
  })
  void onOss(String options, String headers) throws Throwable {
    try (Relay relay = Relay.before(TestStore.OSS)) {
      for (ThrowingCallable write : writes(relay, TestStore.OSS, options)) {
        write.call();
        assertAsked(relay, headers);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "s3.encryption.algorithm=SSE-KMS;s3.encryption.key=Key1,"
        + " x-amz-server-side-encryption: aws:kms;x-amz-server-side-encryption-aws-kms-key-id: Key1",
    "fs.s3a.bucket.millrace.server-side-encryption-algorithm=AES256,"
        + " x-amz-server-side-encryption: AES256"
  })
  void onS3(String options, String headers) throws IOException {
    try (Relay relay = Relay.before(TestStore.S3)) {
      for (ThrowingCallable write :
          writes(relay, TestStore.S3, options + ";fs.s3a.multipart.size=5M")) {
        // The test's server cannot encrypt.
        relay.spoil(DENY);
        assertThatThrownBy(write).hasStackTraceContaining("403");
        assertAsked(relay, headers);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    SSE + "=AES128, Use AES256 or KMS or SM4",
    SSE + "=AES256;" + SSE + "-key-id=k, together with",
    SSE + "-key-id= , an empty",
    SSE + "-keyid=k, unknown setting",
    SSE + "=KMS;fs.oss.impl=io.millrace.it.stores.ConnectorsTest$Vendors, may write plain text"
  })
  void whatWouldLeavePlainTextIsRefused(String options, String message) {
    Storage storage = storage(StoreSettings.of(TestStore.OSS.settings()), options);
    assertThatThrownBy(() -> storage.overwrite(TestStore.OSS.newRoot(), SMALL))
        .hasMessageContainingAll(SSE, message);
  }

  private static List<ThrowingCallable> writes(Relay relay, TestStore store, String options) {
    Storage storage = storage(relay.settings(store), options);
    Location root = store.newRoot();
    Location source = TestStore.LOCAL.newRoot().child("source");
    TestStore.LOCAL.storage().overwrite(source, LARGE);
    return List.of(
        () -> storage.putIfAbsent(root.child("new"), SMALL),
        () -> storage.overwrite(root.child("replaced"), SMALL),
        () -> write(storage, root.child("small"), SMALL),
        () -> write(storage, root.child("large"), LARGE),
        () -> {
          try (InputFile file = storage.open(source)) {
            storage.copy(file, root.child("copy"));
          }
        });
  }

  private static void write(Storage storage, Location file, byte[] content) throws IOException {
    try (OutputStream out = storage.create(file)) {
      out.write(content);
    }
  }

  /** The parts of an upload are encrypted as its beginning has asked. */
  private static void assertAsked(Relay relay, String headers) {
    assertThat(relay.takeRequests())
        .filteredOn(request -> request.matches("(?s)(PUT|POST) (?!\\S*uploadId).*"))
        .isNotEmpty()
        .allSatisfy(request -> assertThat(request).contains(headers.split(";")));
  }

  private static Storage storage(StoreSettings settings, String options) {
    Map<String, String> typed =
        Stream.of(options.split(";"))
            .map(option -> option.split("=", 2))
            .collect(Collectors.toMap(option -> option[0], option -> option[1]));
    return new ResolvingStorage(settings.with(CatalogOptions.ofStores(new Options(typed))));
  }
}
