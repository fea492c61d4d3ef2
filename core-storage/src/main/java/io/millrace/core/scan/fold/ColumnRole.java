package io.millrace.core.scan.fold;

/** How a column responds to each {@link RecordEffect}. */
enum ColumnRole {
  /** Takes the newest record's value, as the key does. */
  NEWEST(Step.SET, Step.SET, Step.SET, Step.SET, Step.SET),
  /**
   * A partition column that the key lacks. Only the oldest record counts, which is the one that
   * places a new key.
   */
  OLDEST(Step.SET, Step.SET, Step.SET, Step.SET, Step.SET),
  /** A partial-update column in no sequence group. */
  UNGROUPED(Step.SKIP, Step.ADD, Step.ADD, Step.SKIP, Step.SKIP),
  /** Orders a sequence group. */
  ORDERING(Step.SKIP, Step.SET, Step.SKIP, Step.SET, Step.SKIP),
  /** A member of a sequence group, with no function. */
  MEMBER(Step.SKIP, Step.SET, Step.SKIP, Step.CLEAR, Step.SKIP),
  AGGREGATED(Step.SKIP, Step.ADD, Step.ADD_BEFORE, Step.RETRACT, Step.RETRACT),
  AGGREGATED_IGNORING_RETRACTIONS(Step.SKIP, Step.ADD, Step.ADD_BEFORE, Step.SKIP, Step.SKIP);

  private final Step ignored;
  private final Step adds;
  private final Step addsStale;
  private final Step retracts;
  private final Step retractsStale;

  ColumnRole(Step ignored, Step adds, Step addsStale, Step retracts, Step retractsStale) {
    this.ignored = ignored;
    this.adds = adds;
    this.addsStale = addsStale;
    this.retracts = retracts;
    this.retractsStale = retractsStale;
  }

  /** The step for each effect, indexed by its code. */
  Step[] steps() {
    return new Step[] {ignored, adds, addsStale, retracts, retractsStale, Step.SET};
  }

  /** What is done to an {@link Accumulator}. */
  enum Step {
    SKIP,
    SET,
    CLEAR,
    ADD,
    ADD_BEFORE,
    RETRACT
  }
}
