package io.flinkgpu.runtime.join;

import org.apache.flink.annotation.Internal;

/**
 * The type of a join, such as inner, outer, semi or anti, stated in terms of the side that streams
 * (probe) and the side that is held (build).
 */
@Internal
public enum JoinKind {
    INNER(true, Rows.NONE, Rows.NONE),
    PROBE_OUTER(true, Rows.UNMATCHED, Rows.NONE),
    BUILD_OUTER(true, Rows.NONE, Rows.UNMATCHED),
    FULL_OUTER(true, Rows.UNMATCHED, Rows.UNMATCHED),
    PROBE_SEMI(false, Rows.MATCHED, Rows.NONE),
    PROBE_ANTI(false, Rows.UNMATCHED, Rows.NONE),
    BUILD_SEMI(false, Rows.NONE, Rows.MATCHED),
    BUILD_ANTI(false, Rows.NONE, Rows.UNMATCHED),
    /** NOT IN: an anti join on one key, in which NULL matches everything. Needs equal NULLs. */
    NULL_AWARE_ANTI(false, Rows.UNMATCHED, Rows.NONE);

    /** The rows of one side that come out once each, with NULLs for the other side's columns. */
    enum Rows {
        NONE,
        MATCHED,
        UNMATCHED
    }

    private final boolean givesPairs;
    private final Rows probeRows;
    private final Rows buildRows;

    JoinKind(boolean givesPairs, Rows probeRows, Rows buildRows) {
        this.givesPairs = givesPairs;
        this.probeRows = probeRows;
        this.buildRows = buildRows;
    }

    /** The kind that gives the same rows when the sides change places. */
    JoinKind withSidesSwapped() {
        return switch (this) {
            case INNER, FULL_OUTER -> this;
            case PROBE_OUTER -> BUILD_OUTER;
            case BUILD_OUTER -> PROBE_OUTER;
            case PROBE_SEMI -> BUILD_SEMI;
            case BUILD_SEMI -> PROBE_SEMI;
            case PROBE_ANTI -> BUILD_ANTI;
            case BUILD_ANTI -> PROBE_ANTI;
            case NULL_AWARE_ANTI -> throw new IllegalStateException("NOT IN has no mirror image");
        };
    }

    boolean givesPairs() {
        return givesPairs;
    }

    Rows probeRows() {
        return probeRows;
    }

    Rows buildRows() {
        return buildRows;
    }

    /** Whether probe rows come out by themselves. */
    public boolean tracksProbeRows() {
        return probeRows != Rows.NONE;
    }

    /** Whether a probe row comes out although no build row has its keys. */
    public boolean keepsUnmatchedProbeRows() {
        return probeRows == Rows.UNMATCHED;
    }

    /** Whether a build row's fate depends on every probe row, which rules out a broadcast. */
    public boolean tracksBuildRows() {
        return buildRows != Rows.NONE;
    }
}
