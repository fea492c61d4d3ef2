package io.millrace.core.io.objects;

import io.millrace.core.io.objects.ObjectStore.Head;
import io.millrace.core.io.objects.ObjectStore.Outcome;
import java.io.IOException;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates an object if it is absent, and knows whether the bucket can be trusted to. */
public final class ConditionalPut {
  private static final Logger LOG = LoggerFactory.getLogger(ConditionalPut.class);

  private final ObjectStore store;
  private boolean isProbed;
  private boolean isHonoured;

  public ConditionalPut(ObjectStore store) {
    this.store = store;
  }

  /** Why two writers could both win. The first call tries it out, on an object beside the key. */
  public synchronized Optional<String> fault(String key) throws IOException {
    Optional<String> known = store.retries().call(store::conditionFault);
    if (known.isPresent()) {
      return known;
    } else if (!isProbed) {
      String directory = key.substring(0, key.lastIndexOf('/') + 1);
      isHonoured = probe(directory + ".probe." + UUID.randomUUID() + ".tmp");
      isProbed = true;
    }
    return isHonoured ? Optional.empty() : Optional.of("it does not honour conditional puts");
  }

  /**
   * False if another writer's object has the key. A put whose reply was lost is refused when it is
   * sent again, and equal content would not tell whose it is, so each put signs its object.
   */
  public boolean put(String key, byte[] content) throws IOException {
    String writer = UUID.randomUUID().toString();
    return store
        .retries()
        .call(
            () -> {
              if (store.putIfAbsent(key, content, writer) == Outcome.STORED) {
                return true;
              }
              Head stored =
                  store
                      .head(key)
                      .orElseThrow(() -> new IOException("it was refused, yet is not there"));
              return writer.equals(stored.writer());
            });
  }

  /** For the only writing process, whose threads must take turns. */
  public boolean putUnguarded(String key, byte[] content) throws IOException {
    boolean isAbsent = store.retries().call(() -> store.head(key)).isEmpty();
    if (isAbsent) {
      store.retries().run(() -> store.put(key, content));
    }
    return isAbsent;
  }

  private boolean probe(String key) throws IOException {
    Retries.Request<Outcome> put = () -> store.putIfAbsent(key, new byte[1], "probe");
    boolean keepsFirst = false;
    try {
      store.retries().call(put);
      keepsFirst = store.retries().call(put) == Outcome.EXISTS;
    } catch (StoreFailure e) {
      if (!e.isRejected()) {
        throw e;
      }
      // If this goes through, it was the condition that the store did not take.
      store.retries().run(() -> store.put(key, new byte[1]));
    }
    try {
      store.retries().run(() -> store.delete(key));
    } catch (IOException e) {
      LOG.warn("Could not delete the probe {}", key, e);
    }
    return keepsFirst;
  }
}
