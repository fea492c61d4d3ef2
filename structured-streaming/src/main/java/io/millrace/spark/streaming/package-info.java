/** Structured Streaming: the micro-batch source and the exactly-once sink. */
package io.millrace.spark.streaming;
