package io.flinkgpu.formats.loader;

import org.apache.flink.annotation.Internal;

/** The least that a format fetches. It is described by a file's metadata alone. */
@Internal
public interface FetchablePiece extends FileRowRange {
    /**
     * Pieces can be decoded together, whichever files they come from, if their shapes are equal.
     */
    Object shape();

    /** About how much of a batch the rows take, where 1 is all of it. */
    double batchShare(long targetBatchBytes);

    /** The host memory to set aside for fetching and preparing it. */
    long hostBytes();
}
