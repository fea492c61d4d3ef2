package io.millrace.core.table;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.options.OptionType;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** How to tell that a table uses one feature that Millrace lacks. */
sealed interface Refusal {
  /** Throws {@link UnsupportedFeatureException} if the schema uses the feature. */
  void check(String action, TableSchema schema);

  /** Whether the option with this key, in lower case, can turn the feature on. */
  boolean watches(String key);

  /** A feature that shows in the columns or keys. */
  record ByShape(String feature, Predicate<TableSchema> isUsed, String wayOut) implements Refusal {
    @Override
    public void check(String action, TableSchema schema) {
      if (isUsed.test(schema)) {
        throw new UnsupportedFeatureException(action, feature, wayOut);
      }
    }

    @Override
    public boolean watches(String key) {
      return false;
    }
  }

  /** A feature that is on when one of some options has any but an accepted value. */
  record ByOption(String feature, Pattern keys, Pattern accepted, String wayOut)
      implements Refusal {
    /** In keys and values, {@code *} stands for any text and {@code |} separates alternatives. */
    ByOption(String feature, String keys, List<String> accepted, String wayOut) {
      this(feature, glob(keys), glob("|" + String.join("|", accepted)), wayOut);
    }

    @Override
    public void check(String action, TableSchema schema) {
      for (Map.Entry<String, String> option : schema.options().asMap().entrySet()) {
        if (watches(OptionType.normalize(option.getKey()))
            && !accepted.matcher(OptionType.normalize(option.getValue())).matches()) {
          throw new UnsupportedFeatureException(
              action,
              "%s ('%s' = '%s')".formatted(feature, option.getKey(), option.getValue()),
              wayOut);
        }
      }
    }

    @Override
    public boolean watches(String key) {
      return keys.matcher(key).matches();
    }

    private static Pattern glob(String glob) {
      return Pattern.compile(glob.replace(".", "\\.").replace("*", ".*"));
    }
  }
}
