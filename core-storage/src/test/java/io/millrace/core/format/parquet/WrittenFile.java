package io.millrace.core.format.parquet;

import io.millrace.core.format.file.DataFileWriter;
import io.millrace.core.format.file.DataFileWriter.Summary;
import io.millrace.core.options.Options;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Layout;
import io.millrace.core.value.Location;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.Value;
import io.millrace.core.value.VariantType;
import io.millrace.core.value.vector.Batch;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.FormatReaderContext;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;

/** A file from our writer, as parquet-java and Paimon read it. */
record WrittenFile(Path path, List<Field> fields, Summary summary) {
  static final FileFormat PAIMON =
      FileFormat.fromIdentifier("parquet", new org.apache.paimon.options.Options());

  private static final org.apache.parquet.conf.ParquetConfiguration CONFIGURATION =
      new org.apache.parquet.conf.HadoopParquetConfiguration(false);

  static WrittenFile of(
      Path path, List<Field> fields, List<Batch> batches, Map<String, String> options)
      throws IOException {
    try (DataFileWriter writer =
        io.millrace.core.format.FileFormat.PARQUET.create(
            Files.newOutputStream(path), Location.of(path), fields, new Options(options))) {
      batches.forEach(writer::write);
      return new WrittenFile(path, fields, writer.finish());
    }
  }

  static ParquetFileReader open(Path path, FilterCompat.Filter filter) throws IOException {
    return ParquetFileReader.open(
        new org.apache.parquet.io.LocalInputFile(path),
        ParquetReadOptions.builder(CONFIGURATION)
            .usePageChecksumVerification()
            .withRecordFilter(filter)
            .build());
  }

  ParquetFileReader open() throws IOException {
    return open(path, FilterCompat.NOOP);
  }

  /** The chunks of the first row group. */
  List<ColumnChunkMetaData> chunks() throws IOException {
    try (ParquetFileReader reader = open()) {
      return reader.getRowGroups().get(0).getColumns();
    }
  }

  /** The rows in the row groups and pages that the filter does not rule out. */
  List<List<Object>> readWithParquetJava(FilterCompat.Filter filter) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    try (ParquetFileReader reader = open(path, filter)) {
      MessageType schema = reader.getFileMetaData().getSchema();
      for (PageReadStore pages = reader.readNextFilteredRowGroup();
          pages != null;
          pages = reader.readNextFilteredRowGroup()) {
        RecordReader<Group> records =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(pages, new GroupRecordConverter(schema));
        for (long i = 0; i < pages.getRowCount(); i++) {
          rows.add(members(fields, records.read()));
        }
      }
    }
    return rows;
  }

  List<List<Object>> readWithPaimon(List<org.apache.paimon.predicate.Predicate> filters)
      throws IOException {
    var type = PaimonRows.toRowType(fields);
    var context =
        new FormatReaderContext(
            LocalFileIO.create(),
            new org.apache.paimon.fs.Path(path.toString()),
            summary.length(),
            null,
            null);
    return PaimonRows.drain(
        fields, PAIMON.createReaderFactory(type, type, filters).createReader(context));
  }

  private static List<Object> members(List<Field> fields, Group group) {
    return IntStream.range(0, fields.size())
        .mapToObj(i -> cell(fields.get(i).type(), group, i))
        .toList();
  }

  private static Object cell(DataType type, Group parent, int at) {
    if (parent.getFieldRepetitionCount(at) == 0) {
      return null;
    } else if (type instanceof AtomicType atomic) {
      return atom(atomic, parent, at);
    }
    Group group = parent.getGroup(at, 0);
    if (type.layout() == Layout.STRUCT) {
      return members(type instanceof RowType row ? row.fields() : VariantType.MEMBERS, group);
    }
    return IntStream.range(0, group.getFieldRepetitionCount(0))
        .mapToObj(i -> group.getGroup(0, i))
        .map(
            entry ->
                type instanceof MapType map
                    ? members(map.entry().fields(), entry)
                    : cell(((ArrayType) type).element(), entry, 0))
        .toList();
  }

  private static Value atom(AtomicType type, Group group, int at) {
    return switch (group.getType().getType(at).asPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> Value.ofLong(group.getBoolean(at, 0) ? 1 : 0);
      case INT32 -> Value.ofLong(group.getInteger(at, 0));
      case INT64 ->
          type.kind().isTimestamp() && type.precision() <= 3
              ? Value.ofTimestamp(type, group.getLong(at, 0), 0)
              : Value.ofLong(group.getLong(at, 0));
      case FLOAT -> Value.ofFloat(group.getFloat(at, 0));
      case DOUBLE -> Value.ofDouble(group.getDouble(at, 0));
      case BINARY -> Value.ofBytes(group.getBinary(at, 0).getBytes());
      case FIXED_LEN_BYTE_ARRAY ->
          Value.ofDecimal(type, new BigInteger(group.getBinary(at, 0).getBytes()));
      case INT96 -> {
        ByteBuffer bytes =
            ByteBuffer.wrap(group.getInt96(at, 0).getBytes()).order(ByteOrder.LITTLE_ENDIAN);
        long nanos = bytes.getLong();
        long millis = (bytes.getInt() - 2_440_588L) * 86_400_000 + nanos / 1_000_000;
        yield Value.ofTimestamp(type, millis, (int) (nanos % 1_000_000));
      }
    };
  }
}
