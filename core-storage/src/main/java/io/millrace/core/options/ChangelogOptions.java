package io.millrace.core.options;

/** How changelogs are produced. */
public final class ChangelogOptions {
  private ChangelogOptions() {}
}
