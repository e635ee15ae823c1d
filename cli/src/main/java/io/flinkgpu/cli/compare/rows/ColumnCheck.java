package io.flinkgpu.cli.compare.rows;

import org.apache.flink.annotation.Internal;

/** How the values of a column have to agree. */
@Internal
public enum ColumnCheck {
    EXACT,

    /** To 8 digits for a DOUBLE and to 6 for a FLOAT. Values of other types have to be equal. */
    APPROXIMATE,

    NONE
}
