package io.millrace.core.value.predicate;

import io.millrace.core.value.Field;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vector;
import java.util.Arrays;
import java.util.List;

/** Evaluates a predicate on batches, a column at a time. Not thread-safe. */
public final class BatchFilter {
  private final Node root;
  private boolean[] matches = new boolean[0];

  /** Prepares for batches of {@code columns}, which must include those that are tested. */
  public BatchFilter(Predicate predicate, List<Field> columns) {
    root =
        predicate.<Node>fold(
            test -> leaf(Field.indexOf(columns, test.column().id()), test.domain()),
            operands -> new Junction(operands, true),
            operands -> new Junction(operands, false));
  }

  /** Writes the indexes of the matching rows to {@code selected} and returns their number. */
  public int select(Vector[] columns, int rowCount, int[] selected) {
    if (matches.length < rowCount) {
      matches = new boolean[rowCount];
    }
    root.match(columns, rowCount, matches);
    int count = 0;
    for (int row = 0; row < rowCount; row++) {
      selected[count] = row;
      count += matches[row] ? 1 : 0;
    }
    return count;
  }

  private static Node leaf(int column, Domain domain) {
    DomainMatcher matcher = new DomainMatcher(domain);
    return (columns, rowCount, out) -> matcher.match((FlatVector) columns[column], out);
  }

  private interface Node {
    void match(Vector[] columns, int rowCount, boolean[] out);
  }

  private static final class Junction implements Node {
    private final List<Node> operands;
    private final boolean needsAll;
    private boolean[] operandMatches = new boolean[0];

    Junction(List<Node> operands, boolean needsAll) {
      this.operands = operands;
      this.needsAll = needsAll;
    }

    @Override
    public void match(Vector[] columns, int rowCount, boolean[] out) {
      if (operandMatches.length < rowCount) {
        operandMatches = new boolean[rowCount];
      }
      boolean[] next = operandMatches;
      Arrays.fill(out, 0, rowCount, needsAll);
      for (Node operand : operands) {
        operand.match(columns, rowCount, next);
        for (int row = 0; row < rowCount; row++) {
          out[row] = needsAll ? out[row] & next[row] : out[row] | next[row];
        }
      }
    }
  }
}
