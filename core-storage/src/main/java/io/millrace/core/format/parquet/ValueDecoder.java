package io.millrace.core.format.parquet;

/**
 * Decodes chosen values of one page, moving only forwards. Each value becomes a 64-bit slot: a
 * number or a float's bits, sign-extended, or else a {@link BytesVector#slice slice} of bytes.
 */
interface ValueDecoder {
  /**
   * Writes the values numbered {@code rows[from..to) - base} to {@code out}, from {@code at} on.
   * There is at least one, and they ascend strictly.
   *
   * @return what the slots refer to if they are slices: the page, or an array that never changes
   */
  byte[] decode(int[] rows, int from, int to, int base, long[] out, int at);
}
