package io.millrace.core.tier;

import io.millrace.core.value.Location;
import java.util.List;
import java.util.OptionalLong;

/**
 * What one pass of tiering has done.
 *
 * @param uploadedSnapshot the main branch's newest commit in the remote tier, if it has one
 * @param snapshots how many this pass has published there, in all branches
 * @param files how many it has copied there
 * @param recoveryPoints their snapshot ids, oldest first
 */
public record Pass(
    Location remote,
    OptionalLong uploadedSnapshot,
    int snapshots,
    long files,
    long bytes,
    List<Long> recoveryPoints) {}
