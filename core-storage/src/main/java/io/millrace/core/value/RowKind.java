package io.millrace.core.value;

/** What a record of a key table says about its key. */
public enum RowKind {
  INSERT(0, "+I"),
  UPDATE_BEFORE(1, "-U"),
  UPDATE_AFTER(2, "+U"),
  DELETE(3, "-D");

  private final int code;
  private final String symbol;

  RowKind(int code, String symbol) {
    this.code = code;
    this.symbol = symbol;
  }

  /** Whether a stored code is {@code -U} or {@code -D}. */
  public static boolean isRetraction(long code) {
    return (code & 1) != 0;
  }

  /** The number stored in {@code _VALUE_KIND}. */
  public int code() {
    return code;
  }

  public String symbol() {
    return symbol;
  }
}
