package io.millrace.cli;

/**
 * One statement of a script.
 *
 * @param line where its SQL begins, counted from 1
 * @param comments the comments before it, as written; may be empty
 * @param sql its text, without the semicolon
 */
record Statement(int line, String comments, String sql) {}
