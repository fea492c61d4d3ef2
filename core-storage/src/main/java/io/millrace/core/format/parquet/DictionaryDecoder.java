package io.millrace.core.format.parquet;

/** Dictionary ids. Unlike the other decoders, it gives values that are already converted. */
record DictionaryDecoder(HybridDecoder ids, Dictionary dictionary) implements ValueDecoder {
  @Override
  public byte[] decode(int[] rows, int from, int to, int base, long[] out, int at) {
    ids.lookUp(dictionary.slots(), rows, from, to, base, out, at);
    return dictionary.data();
  }
}
