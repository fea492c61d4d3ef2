package io.millrace.core.compact;

import io.millrace.core.commit.Change;
import io.millrace.core.commit.CommitUnknownException;
import io.millrace.core.commit.Committer;
import io.millrace.core.deletion.DeletionVectors;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.task.TaskRunner;
import io.millrace.core.write.FileTarget;
import io.millrace.core.write.Rewrite;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;

/** Compacts every bucket of one snapshot as far as it goes, in one commit. */
public final class FullCompaction {
  private final FileTarget target;
  private final DeletionVectors vectors;
  private final List<Rewrite> rewrites = new ArrayList<>();
  private final List<ManifestEntry> promotions = new ArrayList<>();

  /** Plans the work for the given live files. */
  public FullCompaction(
      FileTarget target,
      List<ManifestEntry> live,
      DeletionVectors vectors,
      LongFunction<TableSchema> schemasById) {
    this.target = target;
    this.vectors = vectors;
    Map<Long, TableSchema> schemas = new HashMap<>();
    live.forEach(entry -> schemas.computeIfAbsent(entry.file().schemaId(), schemasById::apply));
    ManifestEntry.filesByBucket(live).forEach((bucket, files) -> plan(bucket, files, schemas));
  }

  /** Does the work and commits it; nothing is committed if there was none. */
  public Optional<Snapshot> run(String tableName, TaskRunner runner, Committer committer) {
    List<List<ManifestEntry>> results = runner.run("Compact " + tableName, rewrites);
    List<ManifestEntry> entries = new ArrayList<>(promotions);
    for (int i = 0; i < rewrites.size(); i++) {
      Bucket bucket = rewrites.get(i).bucket();
      List<DataFile> replaced = rewrites.get(i).sections().stream().flatMap(List::stream).toList();
      replaced.forEach(file -> entries.add(ManifestEntry.delete(bucket, file)));
      entries.addAll(
          target.schema().hasPrimaryKey() ? results.get(i) : inPlaceOf(replaced, results.get(i)));
    }
    try {
      return committer.commit(Change.compaction(entries, vectors));
    } catch (CommitUnknownException e) {
      throw e;
    } catch (RuntimeException e) {
      results.forEach(target::discard);
      throw e;
    }
  }

  private void plan(Bucket bucket, List<DataFile> files, Map<Long, TableSchema> schemas) {
    BucketCompaction plan =
        BucketCompaction.full(target.schema(), target.fileSize(), files, vectors);
    Rewrite.Output output = Rewrite.Output.fullyCompacted(plan.outputLevel());
    for (List<List<DataFile>> sections : plan.rewrites()) {
      DeletionVectors own = vectors.restrictTo(sections.stream().flatMap(List::stream).toList());
      rewrites.add(new Rewrite(target, schemas, bucket, sections, own, output));
    }
    for (DataFile file : plan.promotions()) {
      promotions.add(ManifestEntry.delete(bucket, file));
      promotions.add(ManifestEntry.add(bucket, file.atLevel(plan.outputLevel())));
    }
  }

  /** Gives packed append files the place in their bucket's order that their sources had. */
  private static List<ManifestEntry> inPlaceOf(
      List<DataFile> replaced, List<ManifestEntry> packed) {
    long next = replaced.get(0).keys().minSequence();
    List<ManifestEntry> placed = new ArrayList<>();
    for (ManifestEntry entry : packed) {
      long end = next + entry.file().rowCount();
      placed.add(ManifestEntry.add(entry.bucket(), entry.file().withSequences(next, end - 1)));
      next = end;
    }
    return placed;
  }
}
