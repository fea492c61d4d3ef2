package io.millrace.core.catalog;

import io.millrace.core.log.LogHook;
import io.millrace.core.store.Hooks;
import io.millrace.core.tier.TierHook;
import java.util.List;

/** What every table is opened with. */
public final class Features {
  public static final Hooks HOOKS = new Hooks(List.of(new LogHook(), new TierHook()));

  private Features() {}
}
