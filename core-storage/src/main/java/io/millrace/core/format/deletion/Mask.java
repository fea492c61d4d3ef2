package io.millrace.core.format.deletion;

import io.millrace.core.metadata.Bucket;
import java.io.Serializable;
import org.roaringbitmap.RoaringBitmap;

/** Rows of one live data file that a commit adds to its deletion vector. */
public record Mask(Bucket bucket, String dataFile, RoaringBitmap positions)
    implements Serializable {}
