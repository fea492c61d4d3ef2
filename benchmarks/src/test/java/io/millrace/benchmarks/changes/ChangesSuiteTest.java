package io.millrace.benchmarks.changes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.benchmarks.harness.Answer;
import io.millrace.benchmarks.harness.Comparison;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ChangesSuiteTest {
  private static final Answer CHANGES = new Answer(List.of("insert [3]"));

  private final Map<FeedTable, List<UpsertsJob.Result>> rounds = new EnumMap<>(FeedTable.class);

  @Test
  void theTargetIsOnTheSumOfBothPartsAgainstTheFasterPeer() {
    add(FeedTable.MILLRACE, 10, 30, CHANGES);
    add(FeedTable.MILLRACE_KEY_ONLY, 30, 30, CHANGES);
    add(FeedTable.PAIMON_LOOKUP, 199, 1, CHANGES);
    add(FeedTable.DELTA_FEED, 90, 10, CHANGES);

    List<Comparison> comparisons = ChangesSuite.compare(rounds);

    Comparison whole = comparisons.get(0);
    assertThat(whole.targets())
        .map(whole::judge)
        .map(
            verdict ->
                String.format(
                    Locale.ROOT,
                    "%s %.2f %s",
                    verdict.baseline(),
                    verdict.measured().middle(),
                    verdict.met()))
        .containsExactly("Delta feed 0.40 true", "Delta feed 0.60 false");
    assertThat(comparisons.get(1).ratio("Millrace", "Delta feed", "read")).isEqualTo(3);
  }

  @Test
  void withoutAPeerThereIsNoTarget() {
    add(FeedTable.MILLRACE, 10, 30, CHANGES);

    assertThat(ChangesSuite.compare(rounds)).allMatch(comparison -> comparison.targets().isEmpty());
  }

  @Test
  void differentChangesFailTheRun() {
    add(FeedTable.MILLRACE, 10, 30, CHANGES);
    add(FeedTable.DELTA_FEED, 90, 10, new Answer(List.of("insert [4]")));

    assertThatThrownBy(() -> ChangesSuite.compare(rounds))
        .hasMessageContainingAll("Millrace: [insert [3]]", "Delta feed: [insert [4]]");
  }

  private void add(FeedTable table, double writeMillis, double readMillis, Answer changes) {
    rounds.put(table, List.of(new UpsertsJob.Result(writeMillis, readMillis, changes)));
  }
}
