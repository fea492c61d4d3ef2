package io.millrace.core.options;

import java.util.Collection;
import java.util.Map;

/** The checks of {@link OptionCheck} that need only the keys. */
public final class IdleOptions {
  private IdleOptions() {}

  public static void refuse(String action, Collection<String> keys, Scope catalog) {
    keys.forEach(key -> OptionCheck.CATALOG.require(action, Map.of(key, "")));
  }

  public static void refuseMistyped(String action, Collection<String> keys, Scope scope) {
    OptionCheck check = scope == Scope.READ ? OptionCheck.LISTING : OptionCheck.CREATE;
    keys.forEach(key -> check.require(action, Map.of(key, "")));
  }

  public static void refuseUnknown(String action, Collection<String> keys) {
    keys.forEach(key -> OptionCheck.REPLACE.require(action, Map.of(key, "")));
  }
}
