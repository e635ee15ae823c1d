package io.flinkgpu.formats.text.load;

import org.apache.flink.annotation.Internal;

/** Looks for the end of one row. */
@FunctionalInterface
@Internal
public interface RowEndFinder {
    /** Takes the next byte, and tells whether it is the row's last. */
    boolean isAt(byte next);
}
