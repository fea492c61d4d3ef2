package io.millrace.core.differential;

import java.util.List;

/** Who writes a drawn table. */
enum Writer {
  PAIMON_0_8("0.8.2"),
  PAIMON_1_0("1.0.1"),
  PAIMON_1_3("1.3.1"),
  /** The release on the class path. */
  PAIMON(""),
  MILLRACE(""),
  /** Each step falls to Paimon or to Millrace by chance. */
  BOTH("");

  private static final List<Writer> ROTA =
      List.of(
          PAIMON,
          MILLRACE,
          PAIMON_0_8,
          PAIMON,
          BOTH,
          PAIMON_1_0,
          PAIMON,
          MILLRACE,
          PAIMON_1_3,
          PAIMON);

  private static final List<Writer> ROTA_OF_MOVING_KEYS = List.of(BOTH, MILLRACE, BOTH, PAIMON);

  private final String oldRelease;

  Writer(String oldRelease) {
    this.oldRelease = oldRelease;
  }

  static Writer of(long seed) {
    List<Writer> rota = TableDrawing.movesKeys(seed) ? ROTA_OF_MOVING_KEYS : ROTA;
    return rota.get(Math.floorMod(seed, rota.size()));
  }

  String oldRelease() {
    return oldRelease;
  }

  /** Whether this writer has what {@code release} brought. */
  boolean since(Writer release) {
    return compareTo(release) >= 0;
  }

  boolean includesMillrace() {
    return since(MILLRACE);
  }
}
