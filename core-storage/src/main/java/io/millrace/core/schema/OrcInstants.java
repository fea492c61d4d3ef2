package io.millrace.core.schema;

import io.millrace.core.format.FileFormat;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Tag;
import io.millrace.core.options.ChangelogOptions;
import io.millrace.core.options.FileOptions;
import io.millrace.core.options.Options;
import io.millrace.core.options.OrcOptions;
import io.millrace.core.store.MissingFiles;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.table.TableSchema;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/**
 * By default Paimon shifts the instants in ORC files by the JVM's zone, so that what it reads
 * depends on where it runs. A table turns that off before its first ORC file, however ORC is
 * chosen.
 */
final class OrcInstants {
  private static final String KEY = OrcOptions.LEGACY_INSTANTS.key();
  private static final String UNSHIFTED = "false";
  private static final String ORC = FileFormat.ORC.extension();

  private OrcInstants() {}

  /** For the options of a new table. */
  static void settle(Map<String, String> options) {
    if (choosesOrc(new Options(options))) {
      options.putIfAbsent(KEY, UNSHIFTED);
    }
  }

  /** For the schema that an ALTER is about to publish. */
  static TableSchema settled(TableStore table, TableSchema next) {
    return isOpen(next) && hasNoOrc(table) ? with(next, UNSHIFTED) : next;
  }

  /** {@code older} with the setting of {@code newer}, if no file of the table depends on it. */
  static TableSchema excused(TableStore table, TableSchema older, TableSchema newer) {
    return differ(older, newer) && hasNoOrc(table) ? likeIn(older, newer) : older;
  }

  /** The same for the files of one write, where a write that chooses ORC has been settled. */
  static TableSchema excused(TableSchema written, TableSchema current) {
    return differ(written, current) && !choosesOrc(written.options())
        ? likeIn(written, current)
        : written;
  }

  private static boolean differ(TableSchema one, TableSchema other) {
    return !shifts(one).equals(shifts(other));
  }

  private static TableSchema likeIn(TableSchema schema, TableSchema model) {
    return with(schema, shifts(model).toString());
  }

  private static Boolean shifts(TableSchema schema) {
    return schema.options().get(OrcOptions.LEGACY_INSTANTS);
  }

  static boolean isOpen(TableSchema schema) {
    return choosesOrc(schema.options()) && schema.options().text(KEY).isEmpty();
  }

  static TableSchema with(TableSchema schema, String value) {
    return schema.withOptions(schema.options().with(Map.of(KEY, value)));
  }

  static boolean choosesOrc(Options options) {
    return options.get(FileOptions.FORMAT).equals(ORC)
        || options.get(FileOptions.FORMAT_PER_LEVEL).containsValue(ORC)
        || options.find(ChangelogOptions.FILE_FORMAT).filter(ORC::equals).isPresent();
  }

  /**
   * In any version: an older one is read with today's setting, and a rollback can bring it back.
   */
  static boolean hasNoOrc(TableStore table) {
    if (table.schemas().all().stream().anyMatch(schema -> choosesOrc(schema.options()))) {
      return false;
    }
    AtomicBoolean isFound = new AtomicBoolean();
    ManifestStore manifests = table.manifests();
    MissingFiles.retrying(
        () ->
            manifests.read(
                Stream.concat(
                        table.snapshots().all().stream(),
                        table.tags().all().stream().map(Tag::snapshot))
                    .flatMap(version -> manifests.dataManifests(version).stream())
                    .distinct()
                    .toList(),
                (kind, bucket) -> true,
                entry ->
                    isFound.compareAndSet(
                        false, FileFormat.extension(entry.file().name()).equals(ORC))));
    return !isFound.get();
  }
}
