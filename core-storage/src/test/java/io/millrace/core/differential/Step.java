package io.millrace.core.differential;

import io.millrace.core.testing.PaimonTable;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.SchemaChange;
import java.util.List;

/** One thing that happens to a table. */
interface Step {
  void play(Driver driver) throws Exception;

  void play(Model model);

  /** The operation, without its arguments. */
  default String kind() {
    return getClass().getSimpleName();
  }

  /** Whether it falls to Millrace whoever's turn it is. */
  default boolean needsMillrace() {
    return false;
  }

  record Write(List<Field> fields, List<Event> events, boolean inPieces) implements Step {
    private static final int EVENTS_SHOWN = 6;

    @Override
    public void play(Driver driver) throws Exception {
      driver.write(fields, events, inPieces);
    }

    @Override
    public void play(Model model) {
      model.write(events);
    }

    @Override
    public String toString() {
      return "write %d%s: %s"
          .formatted(
              events.size(),
              inPieces ? " in pieces" : "",
              events.size() <= EVENTS_SHOWN ? events : events.subList(0, EVENTS_SHOWN) + " ...");
    }
  }

  /** Of rows of an append table, which only the newest Paimon is asked to do. */
  record Delete(List<Field> fields, Predicate filter) implements Step {
    @Override
    public void play(Driver driver) throws Exception {
      PaimonDeletes.delete(new PaimonTable(driver.directory()), fields, filter);
    }

    @Override
    public void play(Model model) {
      model.delete(filter);
    }

    @Override
    public String toString() {
      return "delete where " + filter;
    }
  }

  /** Of the whole table, or of the partitions that receive rows. */
  record Overwrite(List<Field> fields, List<Event> events, boolean all) implements Step {
    @Override
    public void play(Driver driver) throws Exception {
      driver.overwrite(fields, events, all);
    }

    @Override
    public void play(Model model) {
      model.overwrite(events, all);
    }

    @Override
    public String toString() {
      return "overwrite %s with %d".formatted(all ? "all" : "partitions", events.size());
    }
  }

  record Compact(boolean fully) implements Step {
    @Override
    public void play(Driver driver) throws Exception {
      driver.compact(fully);
    }

    @Override
    public void play(Model model) {
      if (fully) {
        model.compact();
      }
    }

    @Override
    public String kind() {
      return fully ? "Full" : "Minor";
    }
  }

  /** Of every partition, to a count that none has. */
  record Rescale(int buckets) implements Step {
    @Override
    public void play(Driver driver) {
      ((MillraceDriver) driver).rescale(buckets);
    }

    @Override
    public boolean needsMillrace() {
      return true;
    }

    @Override
    public void play(Model model) {
      model.compact();
    }
  }

  record Expire(int kept) implements Step {
    @Override
    public void play(Driver driver) throws Exception {
      driver.expire(kept);
    }

    @Override
    public void play(Model model) {}
  }

  /** A change to the schema or its options, and the columns after it. */
  record Alter(SchemaChange change, List<Column> columns) implements Step {
    @Override
    public void play(Driver driver) throws Exception {
      driver.alter(change);
    }

    @Override
    public void play(Model model) {
      model.evolve(columns);
    }

    @Override
    public String toString() {
      return change instanceof SchemaChange.SetProperty set
          ? "set " + set.key() + "=" + set.value()
          : change.toString();
    }
  }
}
