package io.millrace.core.metadata;

import java.io.Serializable;

/**
 * One bucket of one partition: the unit within which keys merge.
 *
 * @param number 0 in an append table without buckets
 * @param total the partition's bucket count when the files were written; negative if not fixed
 */
public record Bucket(BinaryRow partition, int number, int total) implements Serializable {}
