package io.millrace.core.options;

/** A place where an option can be set. */
public enum Scope {
  TABLE("a property of the table"),
  READ("an option of a read"),
  WRITE("an option of a write"),
  SESSION("one of Spark's settings, after 'spark.millrace.'"),
  CATALOG("a setting of the catalog"),
  COMPACT("one of the options of sys.compact"),
  EXPIRE("one of the options of a procedure that expires");

  private final String phrase;

  Scope(String phrase) {
    this.phrase = phrase;
  }

  /** Completes the sentence "Set it as …". */
  String phrase() {
    return phrase;
  }
}
