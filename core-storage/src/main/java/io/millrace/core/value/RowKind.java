package io.millrace.core.value;

/** What a record of a key table says about its key. */
public enum RowKind {
  INSERT(0, "+I", "insert"),
  UPDATE_BEFORE(1, "-U", "update_preimage"),
  UPDATE_AFTER(2, "+U", "update_postimage"),
  DELETE(3, "-D", "delete");

  private final int code;
  private final String symbol;
  private final String changeType;

  RowKind(int code, String symbol, String changeType) {
    this.code = code;
    this.symbol = symbol;
    this.changeType = changeType;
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

  /** Its name in the change feed. */
  public String changeType() {
    return changeType;
  }
}
