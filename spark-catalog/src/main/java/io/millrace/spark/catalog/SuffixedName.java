package io.millrace.spark.catalog;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.options.Options;
import io.millrace.core.value.table.TableName;
import io.millrace.spark.sink.StatementVersion;
import io.millrace.spark.table.SparkTable;
import io.millrace.spark.table.SystemTable;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.SupportsRead;

/**
 * The parts of {@code table$branch_name$kind}, of which the last two may be left out. A version to
 * write may stand in place of the kind.
 */
record SuffixedName(TableName table, Optional<String> branch, Optional<String> kind) {
  private static final Pattern PARTS =
      Pattern.compile("(?is)([^$]*)(?:\\$branch_([^$]*))?(?:\\$(.*))?");

  /** The identifier's namespace has one part. */
  static SuffixedName of(Identifier ident) {
    Matcher parts = PARTS.matcher(ident.name());
    if (!parts.matches()) {
      throw new IllegalStateException("Every name has these parts: " + ident);
    }
    return new SuffixedName(
        new TableName(ident.namespace()[0], parts.group(1)),
        Optional.ofNullable(parts.group(2)),
        Optional.ofNullable(parts.group(3)));
  }

  boolean isPlain() {
    return branch.isEmpty() && kind.isEmpty();
  }

  Table branchOf(Table main) {
    return branch.map(main::onBranch).orElse(main);
  }

  SupportsRead view(String shown, Table main, Options travel) {
    if (kind.isEmpty() || ("$" + kind.get()).matches(StatementVersion.SUFFIX)) {
      return new SparkTable(shown, branchOf(main), travel);
    } else if (kind.get().matches("(?is)txn([_$].*)?")) {
      throw new MillraceException(
          "Cannot use the name %s: '$txn' needs an application and then a version, a whole number, at the end of the name. Write it as in `%s%s$txn_my_job_7`."
              .formatted(shown, table.table(), branch.map(name -> "$branch_" + name).orElse("")));
    }
    return SystemTable.of(shown, kind.get(), branchOf(main), travel);
  }
}
