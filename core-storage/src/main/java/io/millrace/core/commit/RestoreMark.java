package io.millrace.core.commit;

import io.millrace.core.store.SideState;

/**
 * A branch's record that it was restored, and may have lost commits.
 *
 * @param snapshot the commit that the last restore reached, or 0
 */
public record RestoreMark(long snapshot) {
  public static final SideState<RestoreMark> NOTE =
      new SideState<>("tier/restored", RestoreMark.class, SideState.Keeping.LOCAL);
}
