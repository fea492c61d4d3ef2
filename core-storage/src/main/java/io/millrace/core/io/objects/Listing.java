package io.millrace.core.io.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.io.objects.ObjectStore.Head;
import io.millrace.core.io.objects.ObjectStore.Page;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys with a prefix, to the last or with an error: expiry deletes what it finds no tag for.
 *
 * @param delimiter where names end; null for all keys at any depth
 */
public record Listing(ObjectStore store, String prefix, @Nullable String delimiter) {
  private static final Comparator<String> AS_LISTED =
      Comparator.comparing(name -> name.getBytes(UTF_8), Arrays::compareUnsigned);

  public void forEachPage(Predicate<Page> goesOn) throws IOException {
    Set<String> passed = new HashSet<>();
    boolean isByMarker = store.listsByMarker;
    String from = null;
    while (true) {
      Page page = page(from, isByMarker);
      if (!goesOn.test(page) || !page.isTruncated()) {
        return;
      }
      from = page.next();
      if (from == null || from.isEmpty()) {
        // A server that knows only the first version answers the second without a token.
        isByMarker = true;
        from = lastName(page);
      }
      if (from == null || !passed.add(from)) {
        throw new StoreFailure(
            StoreFailure.Kind.OTHER,
            "the store cuts the listing short, and does not give the rest");
      }
    }
  }

  private Page page(@Nullable String from, boolean isByMarker) throws IOException {
    if (!isByMarker) {
      return store.call(() -> store.list(prefix, delimiter, from));
    }
    Page page = store.call(() -> store.listAfter(prefix, delimiter, from));
    // Some servers repeat a directory that is the marker, since its keys come after it.
    List<String> prefixes = page.prefixes().stream().filter(name -> !name.equals(from)).toList();
    return new Page(page.objects(), prefixes, page.isTruncated(), page.next());
  }

  private static @Nullable String lastName(Page page) {
    return Stream.concat(page.objects().stream().map(Head::key), page.prefixes().stream())
        .max(AS_LISTED)
        .orElse(null);
  }
}
