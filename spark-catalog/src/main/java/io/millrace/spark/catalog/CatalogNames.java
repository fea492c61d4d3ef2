package io.millrace.spark.catalog;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Catalog;
import io.millrace.core.value.table.TableName;
import io.millrace.spark.table.Names;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Identifier;

/** Completes and spells the names of one catalog's tables. */
public record CatalogNames(String catalog) {
  private static final String ALL_TABLES = ".*";

  /** The name that a procedure's argument gives. */
  public Identifier identifier(String text) {
    return resolve(parse(text, text), currentDatabase());
  }

  /** The database, if a procedure's argument is {@code database.*}. */
  public Optional<String> wholeDatabase(String text) {
    return text.endsWith(ALL_TABLES)
        ? Optional.of(
            resolve(parse(text.substring(0, text.length() - 1) + "t", text), currentDatabase())
                .namespace()[0])
        : Optional.empty();
  }

  /** Completes {@code table}, {@code database.table} or {@code catalog.database.table}. */
  public Identifier resolve(List<String> parts, String defaultDatabase) {
    int count = parts.size();
    if (count > 3 || (count == 3 && !parts.get(0).equalsIgnoreCase(catalog))) {
      throw invalid(String.join(".", parts));
    }
    String database = count == 1 ? defaultDatabase : parts.get(count - 2);
    return Identifier.of(new String[] {database}, parts.get(count - 1));
  }

  /** The database that {@code USE} chose, if it chose this catalog. */
  public String currentDatabase() {
    SparkSession spark = SparkSession.active();
    return spark.catalog().currentCatalog().equals(catalog)
        ? Names.parse(spark.catalog().currentDatabase())
            .map(parts -> parts.get(0))
            .orElse(Catalog.DEFAULT_DATABASE)
        : Catalog.DEFAULT_DATABASE;
  }

  /** The engine's name for a table that is to be changed, which no system table can be. */
  public TableName dataTableName(Identifier ident) {
    if (!SuffixedName.of(ident).isPlain()) {
      throw new MillraceException(
          "Cannot change %s: '$' marks a system table or a branch. Name a table, or for a branch use sys.create_branch or sys.delete_branch."
              .formatted(qualified(ident)));
    }
    return new TableName(ident.namespace()[0], ident.name());
  }

  public String qualified(Identifier ident) {
    return Stream.concat(Stream.of(catalog), Names.parts(ident).stream())
        .map(Names::quote)
        .collect(Collectors.joining("."));
  }

  private List<String> parse(String name, String typed) {
    // Spark's parser takes a '$', as in a branch's name, only within backquotes.
    String quoted = name.contains("`") ? name : name.strip().replaceFirst("[^.]*\\$[^.]*$", "`$0`");
    return Names.parse(quoted).orElseThrow(() -> invalid(typed));
  }

  private MillraceException invalid(String text) {
    return new MillraceException(
        ("'%s' is not the name of a table in catalog '%s'. Write database.table, with backquotes"
                + " around a part that has special characters.")
            .formatted(text, catalog));
  }
}
