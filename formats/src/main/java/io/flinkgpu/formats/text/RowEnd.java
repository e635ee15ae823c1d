package io.flinkgpu.formats.text;

/** Looks for the end of one row. */
@FunctionalInterface
interface RowEnd {
    /** Takes the next byte, and tells whether it is the row's last. */
    boolean isAt(byte next);
}
