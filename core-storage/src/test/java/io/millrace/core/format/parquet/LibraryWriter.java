package io.millrace.core.format.parquet;

import io.millrace.core.testing.RandomData;
import io.millrace.core.value.Field;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.parquet.bytes.ByteBufferAllocator;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.bytestreamsplit.ByteStreamSplitValuesWriter;
import org.apache.parquet.column.values.deltalengthbytearray.DeltaLengthByteArrayValuesWriter;
import org.apache.parquet.column.values.factory.DefaultValuesWriterFactory;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;

/** Writes files with parquet-java, in any of its encodings. */
final class LibraryWriter {
  private static final ByteBufferAllocator HEAP = HeapByteBufferAllocator.getInstance();
  private static final CodecFactory CODECS =
      new CodecFactory(new PlainParquetConfiguration(), 1024);

  final ParquetProperties.Builder properties =
      ParquetProperties.builder().withMinRowCountForPageSizeCheck(1);
  CompressionCodecName codec = CompressionCodecName.ZSTD;
  int groupRows = Integer.MAX_VALUE;
  boolean checksums = true;

  private final Path path;

  LibraryWriter(Path directory) {
    path = directory.resolve("library.parquet");
  }

  LibraryWriter randomize(RandomData data) {
    properties
        .withWriterVersion(data.oneOf(List.of(ParquetProperties.WriterVersion.values())))
        .withDictionaryEncoding(!data.oneIn(3))
        .withDictionaryPageSize(data.oneOf(List.of(300, 100_000)))
        .withPageRowCountLimit(data.oneOf(List.of(7, 60, 400, 5000)))
        .withBloomFilterEnabled(data.oneIn(2))
        .withMaxBloomFilterBytes(1024)
        .withValuesWriterFactory(
            data.oneIn(5) ? new RareEncodings() : new DefaultValuesWriterFactory());
    codec =
        CompressionCodecName.valueOf(
            data.oneOf(List.of("UNCOMPRESSED", "ZSTD", "SNAPPY", "GZIP", "LZ4", "LZ4_RAW")));
    groupRows = data.oneOf(List.of(150, 5000));
    checksums = data.oneIn(2);
    return this;
  }

  MemoryFile write(MessageType schema, List<Field> fields, List<List<Object>> rows)
      throws IOException {
    ParquetProperties built = properties.build();
    ParquetFileWriter file =
        new ParquetFileWriter(
            new LocalOutputFile(path), schema, ParquetFileWriter.Mode.OVERWRITE, 0, 0, 8, 20, true);
    file.start();
    for (long from = 0; from < rows.size(); from += groupRows) {
      List<List<Object>> group =
          rows.subList((int) from, (int) Math.min(rows.size(), from + groupRows));
      ColumnChunkPageWriteStore pages =
          new ColumnChunkPageWriteStore(CODECS.getCompressor(codec), schema, HEAP, 8, checksums);
      ColumnWriteStore columns = built.newColumnWriteStore(schema, pages, pages);
      new LibraryRecords(new ColumnIOFactory().getColumnIO(schema).getRecordWriter(columns))
          .write(schema, fields, group);
      file.startBlock(group.size());
      columns.flush();
      pages.flushToFileWriter(file);
      file.endBlock();
    }
    file.end(Map.of());
    return new MemoryFile(Files.readAllBytes(path));
  }

  /** The encodings that the library never chooses by itself. */
  private static final class RareEncodings extends DefaultValuesWriterFactory {
    @Override
    public ValuesWriter newValuesWriter(ColumnDescriptor column) {
      PrimitiveType type = column.getPrimitiveType();
      int size = 1 << 16;
      return switch (type.getPrimitiveTypeName()) {
        case INT32 ->
            new ByteStreamSplitValuesWriter.IntegerByteStreamSplitValuesWriter(64, size, HEAP);
        case INT64 ->
            new ByteStreamSplitValuesWriter.LongByteStreamSplitValuesWriter(64, size, HEAP);
        case FLOAT ->
            new ByteStreamSplitValuesWriter.FloatByteStreamSplitValuesWriter(64, size, HEAP);
        case DOUBLE ->
            new ByteStreamSplitValuesWriter.DoubleByteStreamSplitValuesWriter(64, size, HEAP);
        case FIXED_LEN_BYTE_ARRAY ->
            new ByteStreamSplitValuesWriter.FixedLenByteArrayByteStreamSplitValuesWriter(
                type.getTypeLength(), 64, size, HEAP);
        case BINARY -> new DeltaLengthByteArrayValuesWriter(64, size, HEAP);
        default -> super.newValuesWriter(column);
      };
    }
  }
}
