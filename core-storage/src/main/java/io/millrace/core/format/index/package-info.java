/**
 * File indexes: a bloom filter, a bitmap or a range bitmap over one column of one data file. All of
 * a file's indexes share a container, which lies in its manifest entry or in a sidecar file.
 */
@NullMarked
package io.millrace.core.format.index;

import org.jspecify.annotations.NullMarked;
