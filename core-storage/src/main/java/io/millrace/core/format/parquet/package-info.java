/**
 * Parquet data files. The library supplies the metadata structures; pages are decoded here, from
 * bytes straight into vectors and only at the wanted rows.
 *
 * <pre>
 * ParquetReader
 *   ChunkPruner               rules rows out by statistics, dictionaries and bloom filters
 *   ColumnReader              one for each list, struct and leaf of the wanted columns
 *     PageReader              finds and fetches the pages that hold wanted rows
 *     DataPage                decompresses one, and decodes its levels
 *       ValueDecoder          one for each encoding: physical values to 64-bit slots
 *       Conversion            physical values to the form of the column's type
 * </pre>
 */
@NullMarked
package io.millrace.core.format.parquet;

import org.jspecify.annotations.NullMarked;
