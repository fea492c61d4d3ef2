package io.millrace.it.stores;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.ResolvingStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StoreSettings;
import io.millrace.core.value.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each change of settings makes a client. Old ones are closed, but never under a user. */
class IdleClientsTest {
  private static final Set<String> OPEN = ConcurrentHashMap.newKeySet();

  private final Location root = new Location("counted://host" + TestStore.LOCAL.newRoot());

  @Test
  void areClosedOnceTheirFilesAre() throws IOException {
    Location file = root.child("file");
    storage("idle").overwrite(file, new byte[] {7});
    try (InputFile in = storage("reading").open(file);
        OutputStream out = storage("writing").create(root.child("new"))) {
      changeSettingsOften();
      assertThat(OPEN).contains("reading", "writing").doesNotContain("idle");
      out.write(in.read(0, 1));
    }
    changeSettingsOften();
    assertThat(OPEN).hasSizeLessThanOrEqualTo(32).doesNotContain("reading", "writing");
    assertThat(storage("idle").read(root.child("new"))).containsExactly(7);
  }

  @ParameterizedTest
  @EnumSource(names = {"HDFS", "S3", "OSS"})
  void aStoreIsReachedAgain(TestStore store) {
    Storage storage = store.storage();
    Location file = store.newRoot().child("file");
    storage.overwrite(file, new byte[] {7});
    changeSettingsOften();
    assertThat(storage.read(file)).containsExactly(7);
  }

  private void changeSettingsOften() {
    for (int i = 0; i < 34; i++) {
      storage("other " + i).exists(root);
    }
  }

  private static Storage storage(String client) {
    return new ResolvingStorage(
        StoreSettings.of(
            Map.of(
                "fs.counted.impl",
                Counted.class.getName(),
                "commit.single-writer",
                "true",
                "client",
                client)));
  }

  /** The local disk, by a client that tells whether it is open. */
  public static final class Counted extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create("counted://host/");
    }

    @Override
    public void initialize(URI uri, Configuration settings) throws IOException {
      super.initialize(uri, settings);
      OPEN.add(settings.get("client"));
    }

    @Override
    public void close() throws IOException {
      OPEN.remove(getConf().get("client"));
      super.close();
    }
  }
}
