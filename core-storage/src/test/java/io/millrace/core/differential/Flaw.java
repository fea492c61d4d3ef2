package io.millrace.core.differential;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a release of Paimon gets wrong, so that it is not asked to do it. See docs/testing.md. */
enum Flaw {
  NESTED_TIMESTAMP_IN_PARQUET(Writer.PAIMON_0_8, Writer.PAIMON_0_8, Moment.COMPACTING),
  DECIMAL_MEMBER_IN_PARQUET(Writer.PAIMON_0_8, Writer.PAIMON_0_8, Moment.COMPACTING),
  EMPTY_COLLECTION_IN_PARQUET(Writer.PAIMON_0_8, Writer.PAIMON_0_8, Moment.COMPACTING),
  STRUCT_OF_NULLS_IN_PARQUET(Writer.PAIMON_0_8, Writer.PAIMON_0_8, Moment.COMPACTING),
  SEQUENCE_FIELD_WITH_VECTORS(Writer.PAIMON_0_8, Writer.PAIMON_0_8, Moment.COMPACTING),
  NANOSECONDS_BEFORE_1970_IN_PARQUET(Writer.PAIMON_0_8, Writer.PAIMON_1_0, Moment.COMPACTING),
  REMOVED_ROW_WITHOUT_KEY(Writer.PAIMON_1_0, Writer.PAIMON_1_0, Moment.WRITING),
  BINARY_KEY(Writer.PAIMON_1_0, Writer.PAIMON_1_3, Moment.LOOKING_UP),
  SLASH_IN_PARTITION(Writer.PAIMON_1_0, Writer.PAIMON_1_0, Moment.LOOKING_UP),
  BITMAP_INDEX_OF_BOOLEANS(Writer.PAIMON_1_0, Writer.PAIMON_1_0, Moment.WRITING),
  ORDER_OF_NAN_AND_ZEROS(Writer.PAIMON_0_8, Writer.PAIMON_1_3, Moment.WRITING),
  MULTISET_OF_NUMBERS_IN_AVRO(Writer.PAIMON_1_3, Writer.PAIMON_1_3, Moment.WRITING),
  DESCENDING_SEQUENCE_WITHIN_A_COMMIT(Writer.PAIMON_1_3, Writer.PAIMON_1_3, Moment.WRITING);

  /** When a flaw shows. A table that reaches one moment reaches those before it too. */
  enum Moment {
    WRITING,
    /** The release reads its own files back. */
    COMPACTING,
    LOOKING_UP
  }

  private final Writer first;
  private final Writer last;
  private final Moment moment;

  Flaw(Writer first, Writer last, Moment moment) {
    this.first = first;
    this.last = last;
    this.moment = moment;
  }

  static Set<Flaw> of(Writer writer, Moment reached) {
    return Stream.of(values())
        .filter(flaw -> writer.since(flaw.first) && flaw.last.since(writer))
        .filter(flaw -> flaw.moment.compareTo(reached) <= 0)
        .collect(Collectors.toSet());
  }
}
