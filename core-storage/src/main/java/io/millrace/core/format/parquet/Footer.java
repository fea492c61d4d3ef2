package io.millrace.core.format.parquet;

import static io.millrace.core.format.file.FormatException.check;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.format.file.ByteReader;
import io.millrace.core.format.file.FileTail;
import io.millrace.core.format.file.FormatException;
import io.millrace.core.format.file.PartChecksums;
import io.millrace.core.io.InputFile;
import org.apache.parquet.format.FileMetaData;

/** The end of a file: the metadata, its length in four bytes, and four of magic. */
record Footer(FileMetaData metadata, PartChecksums checksums) {
  private static final int MAGIC = 0x31524150; // PAR1
  private static final int ENCRYPTED_MAGIC = 0x45524150; // PARE
  private static final int TRAILER_BYTES = 2 * Integer.BYTES;

  // Holds most footers with their checksums, so that one request is enough.
  private static final int FIRST_READ_BYTES = 16 * 1024;

  static FileMetaData read(InputFile input) {
    return of(input).metadata;
  }

  static Footer of(InputFile input) {
    long room = input.length() - TRAILER_BYTES - Integer.BYTES;
    check(room > 0, "it is too short to be a Parquet file");
    FileTail tail = new FileTail(input, FIRST_READ_BYTES);
    ByteReader trailer = tail.last(TRAILER_BYTES);
    int length = trailer.readInt();
    int magic = trailer.readInt();
    if (magic == ENCRYPTED_MAGIC) {
      throw encrypted(input);
    }
    check(magic == MAGIC, "it does not end as a Parquet file does");
    check(length > 0 && length <= room, "its footer is longer than the file");

    PartChecksums checksums = tail.verifyFooter((long) length + TRAILER_BYTES);
    ByteReader stored = tail.last((long) length + TRAILER_BYTES);
    FileMetaData metadata = new FileMetaData();
    try {
      Thrift.parse(metadata, stored.data(), stored.position(), length);
    } catch (FormatException e) {
      throw Thrift.unlessUnknown(e, input.location());
    }
    if (metadata.isSetEncryption_algorithm()) {
      throw encrypted(input);
    }
    return new Footer(metadata, checksums);
  }

  private static UnsupportedFeatureException encrypted(InputFile input) {
    return new UnsupportedFeatureException(
        "read " + input.location(),
        "encrypted Parquet files",
        "Rewrite the table without encryption.");
  }
}
