package io.millrace.core.api;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.version.TableVersion;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A table at one snapshot, with the columns and options that it is read with. */
public final class Version {
  final TableVersion version;

  public Version(TableVersion version) {
    this.version = version;
  }

  /** In the order of their values. A table without partition columns has one, if it has files. */
  public List<Partition> partitions() {
    Set<BinaryRow> found = new HashSet<>();
    version.forEachFile(Predicate.always(), entry -> found.add(entry.bucket().partition()));
    return Partition.of(version.schema(), found.stream());
  }
}
