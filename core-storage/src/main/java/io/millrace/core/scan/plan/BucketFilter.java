package io.millrace.core.scan.plan;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.BucketFunction;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.value.Field;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Rules out the buckets that no key allowed by a filter hashes to. Thread-safe. */
public sealed interface BucketFilter {
  BucketFilter ALL = new All();

  /** The filter's buckets, if it allows few enough values of every bucket key column. */
  static BucketFilter of(long schemaId, LongFunction<TableSchema> schemasById, Predicate filter) {
    if (filter.isAlways()) {
      return ALL;
    }
    // As stored: the options of a later schema may know the bucket key by other names.
    TableSchema schema = schemasById.apply(schemaId);
    if (schema.options().get(LayoutOptions.BUCKET) == -1 || schema.bucketKeyFields().isEmpty()) {
      return ALL;
    }
    return BucketFunction.find(schema)
        .flatMap(function -> OfKeys.of(function, schema.bucketKeyFields(), filter))
        .filter(keys -> BucketFunction.hasAlwaysHashedAlike(schema, schemasById))
        .orElse(ALL);
  }

  boolean mayMatch(Bucket bucket);

  boolean mayMatch(ManifestFile manifest);

  /** Rules out nothing. */
  record All() implements BucketFilter {
    @Override
    public boolean mayMatch(Bucket bucket) {
      return true;
    }

    @Override
    public boolean mayMatch(ManifestFile manifest) {
      return true;
    }
  }

  /** Rules out, in addition, what other shares of the scan plan. */
  record InShare(Share share, BucketFilter filter) implements BucketFilter {
    @Override
    public boolean mayMatch(Bucket bucket) {
      return share.has(bucket) && filter.mayMatch(bucket);
    }

    @Override
    public boolean mayMatch(ManifestFile manifest) {
      return share.hasAdditionsOf(manifest) && filter.mayMatch(manifest);
    }
  }

  /** Hashes some keys anew for each bucket count, since partitions can differ in it. */
  final class OfKeys implements BucketFilter {
    private static final int MAX_KEYS = 10_000;

    private final BucketFunction function;
    private final FlatVector[] keys;
    private final Map<Integer, NavigableSet<Integer>> bucketsByTotal = new HashMap<>();

    private OfKeys(BucketFunction function, FlatVector[] keys) {
      this.function = function;
      this.keys = keys;
    }

    private static Optional<BucketFilter> of(
        BucketFunction function, List<Field> fields, Predicate filter) {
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
        keys[i] = (FlatVector) Vector.of(fields.get(i).type());
        repeats /= choices.get(i).size();
        while (keys[i].size() < keyCount) {
          for (Value value : choices.get(i)) {
            keys[i].appendRepeated(value, repeats);
          }
        }
      }
      return Optional.of(new OfKeys(function, keys));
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

    @Override
    public boolean mayMatch(Bucket bucket) {
      return bucket.total() <= 0 || buckets(bucket.total()).contains(bucket.number());
    }

    @Override
    public boolean mayMatch(ManifestFile manifest) {
      Integer total = manifest.bounds().totalBuckets();
      Integer min = manifest.bounds().minBucket();
      Integer max = manifest.bounds().maxBucket();
      if (total == null || total <= 0 || min == null || max == null) {
        return true;
      }
      Integer first = buckets(total).ceiling(min);
      return first != null && first <= max;
    }

    private synchronized NavigableSet<Integer> buckets(int total) {
      return bucketsByTotal.computeIfAbsent(
          total,
          unused -> {
            int[] buckets = new int[keys[0].size()];
            function.assign(keys, buckets.length, total, buckets);
            return IntStream.of(buckets).boxed().collect(Collectors.toCollection(TreeSet::new));
          });
    }
  }
}
