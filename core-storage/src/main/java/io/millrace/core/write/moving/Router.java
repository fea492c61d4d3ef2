package io.millrace.core.write.moving;

import io.millrace.core.options.MergeOptions;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.LongVector;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Decides where each record goes, given each key's records in their order.
 *
 * <p>A key with neither a row nor a retraction that waits for one goes to the partition that its
 * record names. Otherwise {@code deduplicate} deletes the row where it is and goes there too, the
 * engines that fold keep the key where it is, and {@code first-row} drops the record. A delete goes
 * to the row, whatever it names.
 */
final class Router {
  private static final int NOWHERE = Places.NOWHERE;
  private static final int UNSEEN = -2;

  private final List<Field> partitionFields;
  private final MergeOptions.Engine engine;
  private final boolean deletesRemoveRows;
  private final Places places;
  private final Homes homes;
  private final BitSet vacated;
  // For each key, where its row is after the records so far, and the vacancy that it has taken.
  private final int[] current;
  private final int[] taken;
  private boolean isChangelog;

  /** The same commit erases the stored records of the {@code vacated} keys. */
  Router(TableSchema schema, Places places, Homes homes, BitSet vacated, int keyCount) {
    partitionFields = schema.partitionFields();
    engine = schema.options().get(MergeOptions.ENGINE);
    deletesRemoveRows = MergeOptions.deletesRemoveRows(schema.options());
    this.places = places;
    this.homes = homes;
    this.vacated = vacated;
    current = new int[keyCount];
    taken = new int[keyCount];
    Arrays.fill(current, UNSEEN);
    Arrays.fill(taken, NOWHERE);
  }

  /**
   * Begins anew, for the unmerged records of which the data was made. They end in the same buckets.
   */
  void turnToChangelog() {
    Arrays.fill(current, UNSEEN);
    isChangelog = true;
  }

  /** Passes over the rows whose key is negative. */
  void route(Batch records, List<Field> columns, int[] keys, Choices out) {
    FlatVector[] named =
        partitionFields.stream()
            .map(field -> (FlatVector) records.column(columns.indexOf(field)))
            .toArray(FlatVector[]::new);
    LongVector kinds = (LongVector) records.column(columns.indexOf(SystemFields.VALUE_KIND));
    for (int row = 0; row < keys.length; row++) {
      if (keys[row] >= 0) {
        current[keys[row]] =
            route(row, keys[row], kinds.get(row), places.partitionAt(named, row), out);
      }
    }
  }

  /** Gives the place of the key's row after the record. */
  private int route(int row, int key, long kind, int partition, Choices out) {
    int place = current[key];
    boolean removes =
        engine.folds()
            ? deletesRemoveRows && kind == RowKind.DELETE.code()
            : RowKind.isRetraction(kind);
    if (place == UNSEEN) {
      place = homes.homeOf(key, partition);
      if (vacated.get(key)) {
        // A statement logs the old row first.
        removes |= isChangelog && RowKind.isRetraction(kind);
        place = isChangelog && removes ? place : NOWHERE;
      } else if (engine == MergeOptions.Engine.DEDUPLICATE) {
        deleteOtherRows(row, key, place, out);
      }
    }
    if (removes) {
      if (place != NOWHERE) {
        out.add(row, place, false);
      }
      return NOWHERE;
    } else if (place == NOWHERE) {
      place = enter(key, partition);
    } else if (engine == MergeOptions.Engine.FIRST_ROW) {
      return place;
    } else if (!engine.folds() && places.partitionOf(place) != partition) {
      out.add(row, place, true);
      place = enter(key, partition);
    }
    out.add(row, place, false);
    return place;
  }

  private void deleteOtherRows(int row, int key, int kept, Choices out) {
    for (int hit = homes.first(key); hit != 0; hit = homes.next(hit)) {
      if (homes.hasRow(hit) && homes.place(hit) != kept) {
        out.add(row, homes.place(hit), true);
      }
    }
  }

  /**
   * A key that returns to a partition gets its old bucket, whose retraction of it may still act.
   */
  private int enter(int key, int partition) {
    int known = homes.within(key, partition);
    if (known != NOWHERE) {
      return known;
    } else if (taken[key] != NOWHERE && places.partitionOf(taken[key]) == partition) {
      return taken[key];
    } else if (isChangelog) {
      return places.of(partition, 0); // The key only passes through.
    }
    taken[key] = places.vacancyIn(partition);
    return taken[key];
  }

  /** Takes what is to be written. */
  interface Choices {
    void add(int row, int place, boolean asDelete);
  }
}
