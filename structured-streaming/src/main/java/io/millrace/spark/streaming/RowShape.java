package io.millrace.spark.streaming;

import io.millrace.core.MillraceException;
import io.millrace.core.metadata.MetadataFields;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.table.Table;
import io.millrace.core.types.Field;
import io.millrace.spark.source.SparkTypes;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Fits a query's rows to a table as INSERT BY NAME does, which Spark leaves undone for streams.
 *
 * @param fields the table's columns, and then the operation column if there is one
 * @param expressions compute those from a row of the query; none if it has just them
 */
record RowShape(List<Field> fields, List<Expression> expressions, @Nullable String operationColumn)
    implements Serializable {
  static RowShape of(Table table, StructType query, Optional<String> operationColumn) {
    List<Field> fields = new ArrayList<>(table.schema().fields());
    operationColumn.ifPresent(
        name -> {
          requireOperationColumn(table, query, name);
          // A delete may lack values. The engine refuses nulls in the other rows.
          fields.replaceAll(field -> field.withType(field.type().withNullable(true)));
          fields.add(MetadataFields.ROW_KIND.withName(name));
        });
    for (String name : query.fieldNames()) {
      if (Field.named(fields, name).isEmpty()) {
        throw new MillraceException(
            "Cannot write the stream to table %s, which has no column '%s'. Drop that column, add it to the table, or name it in '%s' if it gives the rows' kinds."
                .formatted(table.name(), name, WriteOptions.OPERATION_COLUMN.key()));
      }
    }
    StructType target = SparkTypes.toSpark(fields).asNullable();
    return new RowShape(
        fields,
        query.asNullable().catalogString().equals(target.catalogString())
            ? List.of()
            : conversions(query, target),
        operationColumn.orElse(null));
  }

  UnaryOperator<InternalRow> projection() {
    return expressions.isEmpty()
        ? UnaryOperator.identity()
        : UnsafeProjection.create(CollectionConverters.asScala(expressions).toList())::apply;
  }

  private static List<Expression> conversions(StructType query, StructType target) {
    StructType plain = CharVarcharUtils.replaceCharVarcharWithStringInSchema(target);
    Project project =
        (Project)
            SparkSession.active()
                .createDataFrame(List.<Row>of(), query)
                .to(plain)
                .queryExecution()
                .analyzed();
    return IntStream.range(0, target.size())
        .mapToObj(
            i ->
                CharVarcharUtils.stringLengthCheck(
                    (Expression) project.projectList().apply(i), target.fields()[i].dataType()))
        .map(
            value ->
                BindReferences.bindReference(
                    value, package$.MODULE$.AttributeSeq(project.child().output()), false))
        .toList();
  }

  private static void requireOperationColumn(Table table, StructType query, String name) {
    String problem = null;
    if (!table.schema().hasPrimaryKey()) {
      problem = "the table has no primary key to delete by";
    } else if (Field.named(table.schema().fields(), name).isPresent()) {
      problem = "the table stores that column; 'rowkind.field' is for such a one";
    } else if (Stream.of(query.fieldNames()).noneMatch(name::equalsIgnoreCase)) {
      problem = "the stream has no such column";
    }
    if (problem != null) {
      throw new MillraceException(
          "Cannot write to table %s with '%s' = '%s': %s. Change or remove the option."
              .formatted(table.name(), WriteOptions.OPERATION_COLUMN.key(), name, problem));
    }
  }
}
