package io.millrace.core.format.arrow;

import io.millrace.core.format.log.LogSchema;
import io.millrace.core.io.codec.FormatException;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Layout;
import io.millrace.core.value.Location;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import java.util.BitSet;
import java.util.List;

/** Turns the buffers of one Arrow field into vectors, a record batch at a time. */
abstract class ColumnDecoder {
  private static final int ABSENT = -1;

  /** The field's first piece, its validity buffer. */
  final int piece;

  private final PlainBuffer validity = new PlainBuffer();
  private boolean hasNulls;

  ColumnDecoder(int piece) {
    this.piece = piece;
  }

  /**
   * Decoders for some of the fields whose buffers begin at {@code firstPiece}.
   *
   * @param needed gains the pieces that the decoders load
   */
  static ColumnDecoder[] of(
      Location file,
      String path,
      List<Field> wanted,
      List<Field> stored,
      int firstPiece,
      BitSet needed) {
    int[] pieces = new int[stored.size() + 1];
    pieces[0] = firstPiece;
    for (int i = 0; i < stored.size(); i++) {
      pieces[i + 1] = pieces[i] + ArrowTypes.bufferCount(stored.get(i).type());
    }
    ColumnDecoder[] decoders = new ColumnDecoder[wanted.size()];
    for (int i = 0; i < decoders.length; i++) {
      Field field = wanted.get(i);
      int at = LogSchema.indexOf(stored, field.name());
      decoders[i] =
          at < 0
              ? new Absent()
              : of(
                  file,
                  path + field.name(),
                  field.type(),
                  stored.get(at).type(),
                  pieces[at],
                  needed);
    }
    return decoders;
  }

  private static ColumnDecoder of(
      Location file, String name, DataType wanted, DataType stored, int piece, BitSet needed) {
    LogSchema.requireMatch(file, name, wanted, stored);
    if (stored.layout() == Layout.STRUCT) {
      needed.set(piece);
      return new Structs(
          piece,
          of(
              file,
              name + ".",
              LogSchema.members(wanted),
              LogSchema.members(stored),
              piece + 1,
              needed));
    } else if (stored.layout() == Layout.LIST) {
      needed.set(piece, piece + 2);
      return new Lists(
          piece,
          of(file, name, LogSchema.element(wanted), LogSchema.element(stored), piece + 2, needed));
    }
    needed.set(piece, piece + ArrowTypes.bufferCount(stored));
    return FlatDecoders.of((AtomicType) stored, piece);
  }

  /** Takes up a batch in which the field has {@code count} values. */
  final void load(StoredBatch batch, int count) {
    hasNulls = piece != ABSENT && !batch.isEmpty(piece);
    if (hasNulls) {
      batch.load(piece, (count + 7L) / Byte.SIZE, validity);
    }
    loadValues(batch, count);
  }

  /** Appends the batch's values {@code [from, to)}. Strings are lent until the next load. */
  final void append(int from, int to, Vector out) {
    int shift = out.size() - from;
    out.reserve(to - from);
    appendValues(from, to, out);
    if (hasNulls) {
      markNulls(from, to, out, shift);
    }
  }

  abstract void loadValues(StoredBatch batch, int count);

  /** Appends to a vector that has the room, as if no value were null. */
  abstract void appendValues(int from, int to, Vector out);

  private void markNulls(int from, int to, Vector out, int shift) {
    long[] slots = out instanceof FlatVector flat ? flat.slots() : null;
    for (int first = from & -Byte.SIZE; first < to; first += Byte.SIZE) {
      int nulls = ~validity.bytes()[validity.start() + (first >>> 3)] & 0xFF;
      for (; nulls != 0; nulls &= nulls - 1) {
        int row = first + Integer.numberOfTrailingZeros(nulls);
        if (row >= from && row < to) {
          out.markNull(row + shift);
          if (slots != null) {
            slots[row + shift] = 0;
          }
        }
      }
    }
  }

  /** Loads the offsets of {@code count} values, checks that they ascend, and gives the last. */
  static int loadOffsets(StoredBatch batch, int piece, int count, PlainBuffer offsets) {
    batch.load(piece, (count + 1L) * Integer.BYTES, offsets);
    int signs = offsets.intAt(0);
    for (int i = 0; i < count; i++) {
      int end = offsets.intAt(i + 1);
      signs |= end | (end - offsets.intAt(i));
    }
    FormatException.check(signs >= 0, "the offsets of a column do not ascend");
    return batch.checked(offsets.intAt(count));
  }

  private static final class Absent extends ColumnDecoder {
    Absent() {
      super(ABSENT);
    }

    @Override
    void loadValues(StoredBatch batch, int count) {}

    @Override
    void appendValues(int from, int to, Vector out) {
      out.appendNulls(to - from);
    }
  }

  private static final class Structs extends ColumnDecoder {
    private final ColumnDecoder[] members;

    Structs(int piece, ColumnDecoder[] members) {
      super(piece);
      this.members = members;
    }

    @Override
    void loadValues(StoredBatch batch, int count) {
      for (ColumnDecoder member : members) {
        member.load(batch, count);
      }
    }

    @Override
    void appendValues(int from, int to, Vector out) {
      StructVector structs = (StructVector) out;
      for (int i = 0; i < members.length; i++) {
        members[i].append(from, to, structs.member(i));
      }
      structs.advance(to - from);
    }
  }

  private static final class Lists extends ColumnDecoder {
    private final PlainBuffer offsets = new PlainBuffer();
    private final ColumnDecoder elements;

    Lists(int piece, ColumnDecoder elements) {
      super(piece);
      this.elements = elements;
    }

    @Override
    void loadValues(StoredBatch batch, int count) {
      elements.load(batch, loadOffsets(batch, piece + 1, count, offsets));
    }

    @Override
    void appendValues(int from, int to, Vector out) {
      ListVector lists = (ListVector) out;
      for (int row = from; row < to; row++) {
        lists.appendList(offsets.intAt(row + 1) - offsets.intAt(row));
      }
      elements.append(offsets.intAt(from), offsets.intAt(to), lists.elements());
    }
  }
}
