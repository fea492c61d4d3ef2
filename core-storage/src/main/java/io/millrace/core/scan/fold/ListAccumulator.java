package io.millrace.core.scan.fold;

import static java.util.Objects.requireNonNull;

import io.millrace.core.scan.merge.Refs;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * {@code collect}, {@code merge_map} and {@code nested_update}: the state is a list of elements of
 * the records' lists, of which a later one may replace an earlier with the same identity.
 */
final class ListAccumulator extends Accumulator {
  private final Policy policy;
  private @Nullable List<Element> state;

  ListAccumulator(Field column, String function, Policy policy) {
    super(column, function);
    this.policy = policy;
  }

  @Override
  void clear() {
    state = null;
  }

  @Override
  void set(int ref) {
    state = isNull(ref) ? null : elements(ref);
  }

  @Override
  void add(int ref) {
    if (!isNull(ref)) {
      state = join(state == null ? new ArrayList<>() : state, elements(ref));
    }
  }

  @Override
  void addBefore(int ref) {
    if (!policy.swapsStale() || state == null) {
      add(ref);
    } else {
      state = join(isNull(ref) ? new ArrayList<>() : elements(ref), state);
    }
  }

  @Override
  void retract(int ref) {
    if (state == null || isNull(ref)) {
      return;
    }
    Map<Object, Integer> unmatched = new HashMap<>();
    elements(ref).forEach(element -> unmatched.merge(identity(element), 1, Integer::sum));
    int used = policy.retractsAllEqual() ? 0 : 1;
    List<Element> kept = new ArrayList<>();
    for (Element element : state) {
      Object identity = identity(element);
      if (unmatched.getOrDefault(identity, 0) > 0) {
        unmatched.merge(identity, -used, Integer::sum);
      } else {
        kept.add(element);
      }
    }
    state = kept;
  }

  @Override
  void emit(Vector out) {
    if (state == null) {
      out.appendNull();
      return;
    }
    ListVector list = (ListVector) out;
    for (Element element : state) {
      list.elements().appendRange(element.vector(), element.row(), element.row() + 1);
    }
    list.appendList(state.size());
  }

  private List<Element> join(List<Element> earlier, List<Element> later) {
    if (policy.dropsNulls()) {
      earlier.removeIf(Element::isNull);
      later.removeIf(Element::isNull);
    }
    if (!policy.unique()) {
      later.stream().limit(Math.max(0, policy.limit() - earlier.size())).forEach(earlier::add);
      return earlier;
    }
    Map<Object, Element> byIdentity = new LinkedHashMap<>();
    earlier.forEach(element -> byIdentity.put(identity(element), element));
    for (Element element : later) {
      Object identity = identity(element);
      if (byIdentity.size() < policy.limit() || byIdentity.containsKey(identity)) {
        byIdentity.put(identity, element);
      }
    }
    return new ArrayList<>(byIdentity.values());
  }

  private List<Element> elements(int ref) {
    ListVector list = (ListVector) sources[Refs.chunk(ref)];
    List<Element> elements = new ArrayList<>();
    for (int row = list.start(Refs.row(ref)); row < list.end(Refs.row(ref)); row++) {
      elements.add(new Element(list.elements(), row));
    }
    return elements;
  }

  private Object identity(Element element) {
    if (policy.keyMembers().isEmpty() || element.isNull()) {
      return content(element.vector(), element.row());
    }
    StructVector struct = (StructVector) element.vector();
    return policy.keyMembers().stream().map(i -> content(struct.member(i), element.row())).toList();
  }

  /** An object that equals that of every equal value. */
  private static Object content(Vector vector, int row) {
    if (vector.isNull(row)) {
      return Optional.empty();
    } else if (vector instanceof FlatVector flat) {
      return requireNonNull(flat.valueAt(row));
    } else if (vector instanceof ListVector list) {
      return IntStream.range(list.start(row), list.end(row))
          .mapToObj(element -> content(list.elements(), element))
          .toList();
    }
    StructVector struct = (StructVector) vector;
    return IntStream.range(0, struct.memberCount())
        .mapToObj(member -> content(struct.member(member), row))
        .toList();
  }

  private record Element(Vector vector, int row) {
    boolean isNull() {
      return vector.isNull(row);
    }
  }

  /**
   * What sets the three functions apart.
   *
   * @param unique whether an element replaces an earlier one of the same identity
   * @param keyMembers the members that are an element's identity; none for the whole element
   * @param swapsStale whether a stale record's elements count as the earlier ones
   * @param retractsAllEqual whether a retracted element removes all its equals, or just one
   */
  record Policy(
      boolean unique,
      List<Integer> keyMembers,
      int limit,
      boolean dropsNulls,
      boolean swapsStale,
      boolean retractsAllEqual) {

    static Policy collect(boolean distinct) {
      return new Policy(distinct, List.of(), Integer.MAX_VALUE, false, false, false);
    }

    static Policy mergeMap() {
      return new Policy(true, List.of(0), Integer.MAX_VALUE, false, true, true);
    }

    static Policy nestedUpdate(List<Integer> keyMembers, int limit) {
      return new Policy(!keyMembers.isEmpty(), keyMembers, limit, true, true, true);
    }
  }
}
