package io.millrace.core.compact;

import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Options;
import io.millrace.core.plan.PlannedFile;
import io.millrace.core.plan.Section;
import io.millrace.core.plan.Sections;
import io.millrace.core.task.TaskRunner;
import java.util.ArrayList;
import java.util.List;

/**
 * Plans the compactions that must know what the newer records replace: to store complete rows, to
 * mask the replaced ones, or to write a changelog.
 */
final class LookupCompaction {
  private static final double SMALL_FILE_RATIO = 0.7;

  private LookupCompaction() {}

  static boolean isNeeded(TableSchema schema, Pick pick) {
    int previousLevel = previousLevel(schema, pick);
    return pick.files().stream().anyMatch(file -> file.level() < previousLevel);
  }

  static List<TaskRunner.Task<Compacted>> tasks(Pick pick, CompactionInput input, int parallelism) {
    List<TaskRunner.Task<Compacted>> tasks = new ArrayList<>();
    List<List<DataFile>> stretch = new ArrayList<>();
    for (List<DataFile> section : Sections.of(input.target().schema().keyFields(), pick.files())) {
      if (section.size() == 1
          && section.get(0).length() >= input.target().fileSize() * SMALL_FILE_RATIO) {
        addTask(pick, input, stretch, tasks);
        stretch.clear();
        addTask(pick, input, List.of(section), tasks);
      } else {
        stretch.add(section);
      }
    }
    addTask(pick, input, stretch, tasks);
    return tasks;
  }

  /** The lowest level whose records are the previous ones; those below it are news. */
  static int previousLevel(TableSchema schema, Pick pick) {
    if (logsFullCompaction(schema, pick)) {
      return pick.outputLevel();
    }
    return MergeOptions.needsLookup(schema.options()) ? 1 : 0;
  }

  static boolean writesChangelog(TableSchema schema, Pick pick) {
    return logsFullCompaction(schema, pick)
        || schema.options().get(MergeOptions.CHANGELOG_PRODUCER)
            == MergeOptions.ChangelogProducer.LOOKUP;
  }

  private static boolean logsFullCompaction(TableSchema schema, Pick pick) {
    Options options = schema.options();
    return options.get(MergeOptions.CHANGELOG_PRODUCER)
            == MergeOptions.ChangelogProducer.FULL_COMPACTION
        && pick.older().isEmpty()
        && pick.outputLevel() >= CompactionOptions.topLevel(options);
  }

  private static void addTask(
      Pick pick,
      CompactionInput input,
      List<List<DataFile>> sections,
      List<TaskRunner.Task<Compacted>> tasks) {
    if (sections.isEmpty()) {
      return;
    }
    TableSchema schema = input.target().schema();
    List<DataFile> files = sections.stream().flatMap(List::stream).toList();
    tasks.add(
        new LookupTask(
            input.target(),
            input.fileSchemas(),
            sections.stream()
                .map(each -> Section.whole(pick.bucket(), planned(pick, input, each)))
                .toList(),
            planned(pick, input, pick.older()),
            files,
            new LookupTask.Goal(
                pick.outputLevel(), previousLevel(schema, pick), writesChangelog(schema, pick))));
  }

  private static List<PlannedFile> planned(Pick pick, CompactionInput input, List<DataFile> files) {
    return files.stream()
        .map(
            file ->
                new PlannedFile(
                    input.target().paths().dataFile(pick.bucket(), file),
                    file,
                    true,
                    input.vectors().find(file).orElse(null)))
        .toList();
  }
}
