package io.millrace.spark.source;

import io.millrace.core.api.Version;
import io.millrace.core.api.WriteJob;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.Expression;

/**
 * What a batch scan reads.
 *
 * @param isNewest false if the query, the session or the table names the version
 */
public record ScannedRows(Version version, boolean isNewest, List<Expression> conditions) {
  /** As a write's read, where only those rows count for which {@code more} conditions hold. */
  public WriteJob.Read asRead(Supplier<List<? extends Expression>> more) {
    // The scan's own filter may list the partitions that there were, and so miss a new one.
    return new WriteJob.Read(
        version,
        () ->
            TranslatedFilter.ofAll(
                    Stream.<Expression>concat(conditions.stream(), more.get().stream()).toList(),
                    version.schema())
                .predicate());
  }

  /** A scan of a Millrace table. */
  public interface Provider {
    ScannedRows scanned();
  }
}
