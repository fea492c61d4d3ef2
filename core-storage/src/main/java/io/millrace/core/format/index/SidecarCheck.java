package io.millrace.core.format.index;

import static io.millrace.core.io.codec.FormatException.decoding;

import io.millrace.core.io.InputFile;
import io.millrace.core.value.Location;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32C;

/** Reads all of a file of indexes, where a query reads only the parts that it needs. */
public final class SidecarCheck {
  private SidecarCheck() {}

  public static boolean isSidecar(Location file) {
    return file.name().endsWith(FileIndexWriter.SIDECAR_SUFFIX);
  }

  /** Gives a digest of each index, by its name. Fails if the file is damaged. */
  public static Map<String, Long> verify(InputFile file) {
    return decoding(file.location(), () -> digests(file));
  }

  private static Map<String, Long> digests(InputFile file) {
    Map<String, Long> digests = new HashMap<>();
    IndexContainer.read(IndexInput.of(() -> file))
        .forEach(
            (name, payload) -> {
              CRC32C digest = new CRC32C();
              for (IndexInput rest = payload.whole(); rest.remaining() > 0; ) {
                digest.update(rest.nextByte());
              }
              digests.put(name.toString(), digest.getValue());
            });
    return digests;
  }
}
