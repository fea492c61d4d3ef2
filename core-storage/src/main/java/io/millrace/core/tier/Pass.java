package io.millrace.core.tier;

import io.millrace.core.value.Location;
import java.util.OptionalLong;

/**
 * What one pass of tiering has done.
 *
 * @param uploadedSnapshot the main branch's newest commit in the remote tier, if it has one
 * @param files how many it has copied there
 */
public record Pass(Location remote, OptionalLong uploadedSnapshot, long files, long bytes) {}
