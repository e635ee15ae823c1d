package io.flinkgpu.formats.text.load;

import org.apache.flink.annotation.Internal;

/** Finds the end of one row in text that it is given byte by byte. */
@FunctionalInterface
@Internal
public interface RowEndFinder {
    /** Takes the next byte, and tells whether it is the row's last. */
    boolean isAt(byte next);
}
