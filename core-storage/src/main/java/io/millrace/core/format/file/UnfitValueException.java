package io.millrace.core.format.file;

/** A stored value is beyond the range of its column's type. That is no sign of damage. */
public final class UnfitValueException extends ArithmeticException {
  private static final long serialVersionUID = 1L;

  public UnfitValueException() {
    super("a value is too large for the type of its column");
  }
}
