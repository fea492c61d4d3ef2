package io.millrace.core.options;

/** The settings of ORC data files. Other {@code orc.} keys go to the library as they are. */
public final class OrcOptions {
  public static final String PREFIX = "orc.";

  public static final Option<String> COMPRESSION =
      Option.optional(
          "orc.compress",
          OptionType.WORD,
          "The codec of new ORC files, in place of 'file.compression'.");

  public static final Option<Boolean> LEGACY_INSTANTS =
      Option.of(
          "orc.timestamp-ltz.legacy.type",
          OptionType.BOOLEAN,
          "true",
          "Whether ORC files hold timestamps with a local time zone shifted by the JVM's offset"
              + " from UTC, so that all readers and writers must share a zone. Millrace sets it to"
              + " false in the ORC tables that it creates.");

  private OrcOptions() {}
}
