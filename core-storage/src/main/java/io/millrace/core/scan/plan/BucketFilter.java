package io.millrace.core.scan.plan;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.BucketFunction;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vectors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rules out the buckets that no key allowed by a filter hashes to. It hashes the keys anew for each
 * bucket count, since partitions can differ in it. Thread-safe.
 */
public final class BucketFilter {
  static final BucketFilter ALL = new BucketFilter(null, new FlatVector[0]);
  private static final int MAX_KEYS = 10_000;

  private final @Nullable BucketFunction function;
  private final FlatVector[] keys;
  private final Map<Integer, NavigableSet<Integer>> bucketsByTotal = new HashMap<>();

  private BucketFilter(@Nullable BucketFunction function, FlatVector[] keys) {
    this.function = function;
    this.keys = keys;
  }

  /** The filter's buckets, if it allows few enough values of every bucket key column. */
  public static BucketFilter of(TableStore table, Predicate filter) {
    if (filter.isAlways()) {
      return ALL;
    }
    // As stored: the options of a later schema may know the bucket key by other names.
    TableSchema schema = table.fileSchema(table.schema().id());
    if (schema.options().get(LayoutOptions.BUCKET) == -1 || schema.bucketKeyFields().isEmpty()) {
      return ALL;
    }
    return BucketFunction.find(schema)
        .flatMap(
            function ->
                allowedKeys(schema.bucketKeyFields(), filter)
                    .map(keys -> new BucketFilter(function, keys)))
        .filter(keys -> BucketFunction.hasAlwaysHashedAlike(schema, table::fileSchema))
        .orElse(ALL);
  }

  public boolean mayMatch(Bucket bucket) {
    return function == null
        || bucket.total() <= 0
        || buckets(function, bucket.total()).contains(bucket.number());
  }

  boolean mayMatch(ManifestFile manifest) {
    Integer total = manifest.bounds().totalBuckets();
    Integer min = manifest.bounds().minBucket();
    Integer max = manifest.bounds().maxBucket();
    if (function == null || total == null || total <= 0 || min == null || max == null) {
      return true;
    }
    Integer first = buckets(function, total).ceiling(min);
    return first != null && first <= max;
  }

  private synchronized NavigableSet<Integer> buckets(BucketFunction hash, int total) {
    return bucketsByTotal.computeIfAbsent(
        total,
        unused -> {
          int[] buckets = new int[keys[0].size()];
          hash.assign(keys, buckets.length, total, buckets);
          return IntStream.of(buckets).boxed().collect(Collectors.toCollection(TreeSet::new));
        });
  }

  /** The columns of all keys that a filter allows, if those are few enough. */
  static Optional<FlatVector[]> allowedKeys(List<Field> fields, Predicate filter) {
    List<List<Value>> choices = new ArrayList<>();
    int keyCount = 1;
    for (Field field : fields) {
      Optional<List<Value>> values = allowedValues(field, filter, MAX_KEYS / keyCount);
      if (values.isEmpty() || values.get().isEmpty()) {
        return Optional.empty();
      }
      choices.add(values.get());
      keyCount *= values.get().size();
    }
    FlatVector[] keys = new FlatVector[fields.size()];
    int repeats = keyCount;
    for (int i = 0; i < keys.length; i++) {
      keys[i] = (FlatVector) Vectors.of(fields.get(i).type());
      repeats /= choices.get(i).size();
      while (keys[i].size() < keyCount) {
        for (Value value : choices.get(i)) {
          keys[i].appendRepeated(value, repeats);
        }
      }
    }
    return Optional.of(keys);
  }

  private static Optional<List<Value>> allowedValues(Field field, Predicate filter, int limit) {
    Domain any = Domain.NONE.complement();
    Domain domain =
        filter.fold(
            test -> test.column().id() == field.id() ? test.domain() : any,
            operands -> operands.stream().reduce(any, Domain::intersect),
            operands -> operands.stream().reduce(Domain.NONE, Domain::union));
    // Writers hash the bits of a NaN, of which there are many.
    TypeKind kind = field.type().kind();
    boolean allowsNaN =
        kind.isFloatingPoint()
            && domain.contains(
                kind == TypeKind.FLOAT ? Value.ofFloat(Float.NaN) : Value.ofDouble(Double.NaN));
    return allowsNaN || domain.includesNull() ? Optional.empty() : domain.values(limit);
  }
}
