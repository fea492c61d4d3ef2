package io.millrace.core.scan.plan;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.predicate.Range;
import io.millrace.core.value.table.TableSchema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of a scan that one task plans. Each live file is in exactly one share, and files that
 * may need merging or ordering are in the same one.
 *
 * @param partitions a condition on partition columns
 * @param manifests all those that may add or remove its files
 * @param adding the names of those whose additions are its own
 * @param residue it has the buckets whose hash is this, modulo {@code modulus}
 */
record Share(
    Predicate partitions,
    List<ManifestFile> manifests,
    Set<String> adding,
    int residue,
    int modulus)
    implements Serializable {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  /** Everything that the manifests describe. */
  static Share whole(List<ManifestFile> manifests) {
    return new Share(Predicate.always(), manifests, names(manifests), 0, 1);
  }

  /** Divides the manifests' files into shares of about {@code entries} entries. */
  static List<Share> divide(TableSchema schema, List<ManifestFile> manifests, long entries) {
    if (!schema.hasPrimaryKey() && schema.options().get(LayoutOptions.BUCKET) == -1) {
      return byManifest(manifests, entries);
    }
    List<Share> byHash = byBucket(Predicate.always(), manifests, entries);
    if (schema.partitionKeys().isEmpty()) {
      return byHash;
    }
    // Ranges spare a task most manifests, unless every commit has touched all partitions.
    List<Share> byRange = byPartition(schema, manifests, entries);
    return entriesRead(byRange) < entriesRead(byHash) ? byRange : byHash;
  }

  static long entryCount(List<ManifestFile> manifests) {
    return manifests.stream().mapToLong(ManifestFile::entryCount).sum();
  }

  boolean hasAdditionsOf(ManifestFile manifest) {
    return manifest.addedCount() > 0 && adding.contains(manifest.name());
  }

  /** Regardless of the bucket count, which the files of one bucket need not agree on. */
  boolean has(Bucket bucket) {
    long hash = (31L * bucket.partition().hashCode() + bucket.number()) * GOLDEN_RATIO;
    return (hash >>> Integer.SIZE) % modulus == residue;
  }

  /** Files without keys or buckets are independent, but their removals can be anywhere. */
  private static List<Share> byManifest(List<ManifestFile> manifests, long entries) {
    List<Share> shares = new ArrayList<>();
    for (List<ManifestFile> group : groups(manifests, entries)) {
      Set<String> own = names(group);
      List<ManifestFile> needed =
          manifests.stream()
              .filter(each -> each.deletedCount() > 0 || own.contains(each.name()))
              .toList();
      shares.add(new Share(Predicate.always(), needed, own, 0, 1));
    }
    return shares;
  }

  /** Each share passes over all the manifests, but decodes only its own buckets' files. */
  private static List<Share> byBucket(
      Predicate partitions, List<ManifestFile> manifests, long entries) {
    int count = Math.toIntExact((entryCount(manifests) + entries - 1) / entries);
    Set<String> all = names(manifests);
    return IntStream.range(0, count)
        .mapToObj(residue -> new Share(partitions, manifests, all, residue, count))
        .toList();
  }

  /** Cuts the values of the first partition column where manifests begin. */
  private static List<Share> byPartition(
      TableSchema schema, List<ManifestFile> manifests, long entries) {
    Field column = schema.partitionFields().get(0);
    Function<ManifestFile, @Nullable Value> first =
        manifest -> manifest.partitionStats().column(0, column.type()).min();
    Comparator<@Nullable Value> order = Comparator.nullsFirst(Value::compareTo);
    List<ManifestFile> sorted = new ArrayList<>(manifests);
    sorted.sort((left, right) -> order.compare(first.apply(left), first.apply(right)));
    List<Value> cuts =
        groups(sorted, entries).stream()
            .skip(1)
            .flatMap(group -> Stream.ofNullable(first.apply(group.get(0))))
            .distinct()
            .toList();

    List<Share> shares = new ArrayList<>();
    for (int i = 0; i <= cuts.size(); i++) {
      Range range =
          new Range(i == 0 ? null : cuts.get(i - 1), i == cuts.size() ? null : cuts.get(i));
      Predicate partitions = Predicate.test(column, new Domain(List.of(range), i == 0));
      List<ManifestFile> overlapping =
          manifests.stream().filter(PartitionFilter.of(schema, partitions)::mayMatch).toList();
      // Twice the size, since the manifests at either end lie partly outside the range.
      shares.addAll(byBucket(partitions, overlapping, 2 * entries));
    }
    return shares;
  }

  private static List<List<ManifestFile>> groups(List<ManifestFile> manifests, long entries) {
    List<List<ManifestFile>> groups = new ArrayList<>();
    long room = 0;
    for (ManifestFile manifest : manifests) {
      if (manifest.entryCount() > room) {
        groups.add(new ArrayList<>());
        room = entries;
      }
      groups.get(groups.size() - 1).add(manifest);
      room -= manifest.entryCount();
    }
    return groups;
  }

  private static long entriesRead(List<Share> shares) {
    return shares.stream().mapToLong(share -> entryCount(share.manifests)).sum();
  }

  private static Set<String> names(List<ManifestFile> manifests) {
    return manifests.stream().map(ManifestFile::name).collect(Collectors.toUnmodifiableSet());
  }
}
