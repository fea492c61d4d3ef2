package io.millrace.core.io.codec;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.HexFormat;
import java.util.zip.CRC32C;

/** A checksum among the named values of a JSON object or an Avro header. */
public final class ChecksumText {
  /** Another version takes another name, which this release passes over. */
  public static final String KEY = "millrace.checksum.v1";

  /** Holds the place of the digits until they are known. */
  public static final String BLANK = "00000000";

  private ChecksumText() {}

  public static String of(CRC32C crc) {
    return HexFormat.of().toHexDigits((int) crc.getValue());
  }

  public static void put(CRC32C crc, byte[] file, int at) {
    System.arraycopy(of(crc).getBytes(US_ASCII), 0, file, at, BLANK.length());
  }
}
