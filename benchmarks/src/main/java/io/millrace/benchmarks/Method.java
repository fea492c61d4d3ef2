package io.millrace.benchmarks;

import java.io.Serializable;

/**
 * How often things are measured.
 *
 * @param rounds the turns that each engine takes, each in a new JVM
 * @param runs the timed runs of a query in one turn
 * @param warmups the runs before those
 */
record Method(int rounds, int runs, int warmups) implements Serializable {}
