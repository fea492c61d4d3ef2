package io.millrace.core.store;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The features that take part in the life of a table. */
public record Hooks(List<Hook> all) implements Serializable {
  public <H extends Hook> Stream<H> of(Class<H> type) {
    return all.stream().filter(type::isInstance).map(type::cast);
  }

  /** The first answer that any of them has. */
  public <H extends Hook, T> Optional<T> ask(Class<H> type, Function<H, Optional<T>> question) {
    return of(type).map(question).flatMap(Optional::stream).findFirst();
  }

  public List<SideState<?>> sideState() {
    return all.stream().flatMap(hook -> hook.sideState().stream()).toList();
  }
}
