package io.millrace.core.plan;

import java.io.Serializable;
import java.util.List;

/** The work of one task. */
public record Split(List<Section> sections) implements Serializable {
  public Split {
    sections = List.copyOf(sections);
  }
}
