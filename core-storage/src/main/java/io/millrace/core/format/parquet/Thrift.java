package io.millrace.core.format.parquet;

import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.FormatException;
import io.millrace.core.io.codec.UnknownFormatException;
import io.millrace.core.value.Location;
import java.io.ByteArrayInputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/**
 * Parses the library's metadata structures. Its own helper for this sets no limits, so one damaged
 * length there can exhaust the heap.
 */
final class Thrift {
  // The library reads a code that it does not know as null, and then misses the field.
  private static final Pattern UNKNOWN_CODE =
      Pattern.compile("Required field '(encoding|codec)' was not present");

  private Thrift() {}

  /** Tells an encoding or a codec of a later release of Parquet from damage. */
  static RuntimeException unlessUnknown(FormatException failure, Location file) {
    Matcher field = UNKNOWN_CODE.matcher(String.valueOf(failure.getCause()));
    return field.find()
        ? new UnknownFormatException("the Parquet " + field.group(1) + " of this file").in(file)
        : failure;
  }

  /** Fills a structure from some bytes, and passes over those that it took. */
  static <T extends TBase<?, ?>> T parse(T empty, ByteReader bytes) {
    int length = bytes.remaining();
    ByteArrayInputStream in = new ByteArrayInputStream(bytes.data(), bytes.position(), length);
    try {
      empty.read(new TCompactProtocol(new TIOStreamTransport(in), length, length));
    } catch (TException e) {
      throw new FormatException("its " + empty.getClass().getSimpleName() + " is unreadable", e);
    }
    bytes.take(length - in.available());
    return empty;
  }
}
