package io.millrace.core.maintenance.compact;

import io.millrace.core.metadata.DataFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Files of a bucket that share no key: one file of level 0, or all of a higher level. */
public record SortedRun(int level, List<DataFile> files) {
  /** The runs of a bucket, newest first. */
  static List<SortedRun> of(List<DataFile> files) {
    List<SortedRun> runs = new ArrayList<>();
    files.stream()
        .filter(file -> file.level() == 0)
        .sorted(Comparator.comparingLong((DataFile file) -> file.keys().maxSequence()).reversed())
        .forEach(file -> runs.add(new SortedRun(0, List.of(file))));
    files.stream()
        .filter(file -> file.level() > 0)
        .collect(Collectors.groupingBy(DataFile::level, TreeMap::new, Collectors.toList()))
        .forEach((level, ofLevel) -> runs.add(new SortedRun(level, ofLevel)));
    return runs;
  }

  static List<DataFile> filesOf(List<SortedRun> runs) {
    return runs.stream().flatMap(run -> run.files.stream()).toList();
  }

  public static long bytesOf(List<DataFile> files) {
    return files.stream().mapToLong(DataFile::length).sum();
  }

  long bytes() {
    return bytesOf(files);
  }
}
