package io.millrace.core.io.objects;

import io.millrace.core.io.objects.ObjectStore.Head;
import io.millrace.core.runtime.Retry;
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
    Optional<String> known = store.call(store::conditionFault);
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
    return store.call(
        () -> {
          if (isStored(key, content, writer)) {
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
    boolean isAbsent = store.call(() -> store.head(key)).isEmpty();
    if (isAbsent) {
      store.run(() -> store.put(key, content));
    }
    return isAbsent;
  }

  private boolean isStored(String key, byte[] content, String writer) throws IOException {
    try {
      store.putIfAbsent(key, content, writer);
      return true;
    } catch (StoreFailure e) {
      if (e.isAnswer(StoreFailure.KEY_TAKEN)) {
        return false;
      }
      throw e;
    }
  }

  private boolean probe(String key) throws IOException {
    Retry.Work<Boolean, IOException> put = () -> isStored(key, new byte[1], "probe");
    boolean keepsFirst = false;
    try {
      store.call(put);
      keepsFirst = !store.call(put);
    } catch (StoreFailure e) {
      if (!e.isRejected()) {
        throw e;
      }
      // If this goes through, it was the condition that the store did not take.
      store.run(() -> store.put(key, new byte[1]));
    }
    try {
      store.run(() -> store.delete(key));
    } catch (IOException e) {
      LOG.warn("Could not delete the probe {}", key, e);
    }
    return keepsFirst;
  }
}
