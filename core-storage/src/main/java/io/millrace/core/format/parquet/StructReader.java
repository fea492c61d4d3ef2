package io.millrace.core.format.parquet;

import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import org.jspecify.annotations.Nullable;

/**
 * Reads some members of a struct.
 *
 * @param definition the level from which a struct is not null
 * @param witness a leaf that is read for its levels alone, if the file has no wanted member
 */
record StructReader(
    Levels.Nesting nesting, int definition, MemberReaders members, @Nullable LeafReader witness)
    implements ColumnReader {

  @Override
  public void read(int[] rows, int count, Vector out) {
    StructVector structs = (StructVector) out;
    for (int i = 0; i < members.size(); i++) {
      members.read(i, rows, count, structs.member(i));
    }
    if (witness != null) {
      witness.read(rows, count, null);
    }
    Levels levels = levels();
    structs.reserve(levels.size());
    int size = 0;
    for (int entry = 0; entry < levels.size(); entry++) {
      if (levels.startsRow(entry, nesting)) {
        if (levels.definition(entry) < definition) {
          structs.markNull(size);
        }
        size++;
      }
    }
    structs.advance(size);
    for (int i = 0; i < members.size(); i++) {
      members.complete(i, size, structs.member(i));
    }
  }

  @Override
  public Levels levels() {
    return witness != null ? witness.levels() : members.firstStored().orElseThrow().levels();
  }
}
