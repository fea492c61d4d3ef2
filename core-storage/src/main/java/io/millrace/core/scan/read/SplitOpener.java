package io.millrace.core.scan.read;

import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.Split;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.vector.BatchReader;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Opens a split for a query or a stream, each section with the reader that it needs. */
public final class SplitOpener {
  private SplitOpener() {}

  /** The sections come in turn, and the rows of each in no particular order. */
  public static BatchReader open(ReadSpec spec, Split split, ReadMetrics metrics) {
    List<Section> sections = split.sections();
    FileOpener files =
        new FileOpener(
            spec.storage(),
            sections.stream().filter(each -> !each.isComparison()).toList(),
            metrics);
    return new SplitReader(
        sections,
        section ->
            section.isComparison() ? changes(spec, section, metrics) : rows(spec, section, files),
        metrics,
        files::close);
  }

  private static BatchReader changes(ReadSpec spec, Section section, ReadMetrics metrics) {
    return spec.schema().hasPrimaryKey()
        ? DerivedColumns.over(
            spec, section, null, stored -> DiffReader.open(stored, section, spec.kinds(), metrics))
        : NetRows.open(spec, section, metrics);
  }

  private static BatchReader rows(ReadSpec spec, Section section, FileOpener files) {
    Function<ReadSpec, BatchReader> opener =
        stored -> new SectionOpener(stored, section, Map.of(), files).rows();
    return section.commit() != null || !spec.schema().hasPrimaryKey()
        ? DerivedColumns.over(
            spec.reading(spec.columns(), spec.filter(), false), section, RowKind.INSERT, opener)
        : DerivedColumns.over(spec, section, null, opener);
  }
}
