package io.millrace.spark.streaming;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.MillraceException;
import io.millrace.core.api.ChangeStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Keeps a stream's first position in its checkpoint. Spark logs only where batches end, and asks
 * for the beginning again whenever it replays the first.
 */
record StartFile(String checkpoint, Configuration configuration) {
  String readOrWrite(Supplier<String> start) {
    Path file = new Path(checkpoint, "start");
    try {
      FileSystem files = file.getFileSystem(configuration);
      if (files.exists(file)) {
        try (InputStream in = files.open(file)) {
          return ChangeStream.parse(new String(in.readAllBytes(), UTF_8));
        }
      }
      String position = start.get();
      Path draft = new Path(checkpoint, ".start-" + UUID.randomUUID());
      try (OutputStream out = files.create(draft)) {
        out.write(position.getBytes(UTF_8));
      }
      if (!files.rename(draft, file)) {
        throw new IOException("another run of the query has just written it");
      }
      return position;
    } catch (IOException e) {
      throw new MillraceException(
          "Cannot keep the stream's start in %s: %s. Check the checkpoint location."
              .formatted(file, e.getMessage()),
          e);
    }
  }
}
