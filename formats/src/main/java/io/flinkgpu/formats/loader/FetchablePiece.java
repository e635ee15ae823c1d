package io.flinkgpu.formats.loader;

import org.apache.flink.annotation.Internal;

/**
 * The smallest part of a file that a {@link Format} fetches, such as a row group or a range of
 * text. The loader plans with pieces before it has read their bytes.
 */
@Internal
public interface FetchablePiece extends FileRowRange {
    /**
     * A key for what pieces must have in common to be decoded together, such as the types of their
     * columns. Pieces with equal shapes may share a batch, whichever files they come from.
     */
    Object shape();

    /** About what fraction of a batch of this size the decoded rows take. It may be over 1. */
    double batchShare(long targetBatchBytes);

    /** The host memory to set aside for fetching and preparing it. */
    long hostBytes();
}
