package io.millrace.core.metadata;

import io.millrace.core.MillraceException;
import io.millrace.core.options.Option;
import io.millrace.core.options.Options;
import org.apache.avro.file.CodecFactory;

/** The codecs of Avro files, be they manifests or data. */
public final class AvroCodecs {
  private AvroCodecs() {}

  /** The codec that an option names. */
  public static CodecFactory of(Options options, Option<String> option, int zstdLevel) {
    String name = options.get(option);
    return switch (name) {
      // The checksum turns a flipped bit into an error instead of a wrong value.
      case "zstd", "zstandard" -> CodecFactory.zstandardCodec(zstdLevel, /* useChecksum= */ true);
      case "none", "null", "uncompressed" -> CodecFactory.nullCodec();
      case "snappy", "deflate", "bzip2", "xz" -> CodecFactory.fromString(name);
      default ->
          throw new MillraceException(
              "Invalid value '%s' for option '%s'. Use zstd, snappy, deflate, bzip2, xz or none."
                  .formatted(name, option.key()));
    };
  }
}
