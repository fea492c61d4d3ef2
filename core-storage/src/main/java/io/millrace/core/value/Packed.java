package io.millrace.core.value;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;

/** A serializable value, held as compressed bytes. */
public final class Packed<T> implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int FASTEST_LEVEL = 1;

  private final byte[] bytes;

  public Packed(T value) {
    ByteArrayOutputStream serialized = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(serialized)) {
      out.writeObject(value);
    } catch (IOException e) {
      throw new IllegalArgumentException("Cannot serialize a value", e);
    }
    bytes = Zstd.compress(serialized.toByteArray(), FASTEST_LEVEL);
  }

  /** A new copy of the value. */
  @SuppressWarnings("unchecked") // The constructor wrote a T.
  public T unpack() {
    byte[] serialized = Zstd.decompress(bytes, Math.toIntExact(Zstd.getFrameContentSize(bytes)));
    try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(serialized))) {
      return (T) in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("Cannot deserialize a value", e);
    }
  }
}
