package io.millrace.core.log;

import io.millrace.core.options.ExpiryOptions;
import io.millrace.core.options.LogOptions;
import io.millrace.core.options.OptionType;
import io.millrace.core.options.Options;
import io.millrace.core.schema.SchemaRules;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * Stores how long a key table's log is kept as the retention of its changelog. Paimon's expiry then
 * keeps what Millrace's does.
 */
final class LogLifetime {
  /** Paimon has no word for it. */
  private static final Duration FOR_EVER = Duration.ofDays(365_000);

  private LogLifetime() {}

  /** Completes {@code options}, which take the place of those {@code before}. */
  static void settle(Options before, Map<String, String> options, SchemaRules rules) {
    Options given = new Options(options);
    Optional<Duration> ttl = given.find(LogOptions.TTL);
    Optional<Duration> named = given.find(ExpiryOptions.CHANGELOG_TIME);
    boolean isNewlyNamed =
        named.filter(time -> !time.equals(FOR_EVER)).isPresent()
            && !named.equals(before.find(ExpiryOptions.CHANGELOG_TIME));
    rules.require(
        !isNewlyNamed || ttl.isEmpty() || ttl.equals(named),
        "'%s' and '%s' both say how long its log is kept, and differ. Set only the first"
            .formatted(LogOptions.TTL.key(), ExpiryOptions.CHANGELOG_TIME.key()));
    boolean hasLostTtl = !isNewlyNamed && before.find(LogOptions.TTL).isPresent();
    Duration time = ttl.or(() -> hasLostTtl ? Optional.empty() : named).orElse(FOR_EVER);
    options.put(ExpiryOptions.CHANGELOG_TIME.key(), OptionType.DURATION.printer().apply(time));
    // Unset, it would follow the bound on snapshots.
    options.putIfAbsent(ExpiryOptions.MAX_CHANGELOGS.key(), Integer.toString(Integer.MAX_VALUE));
  }
}
