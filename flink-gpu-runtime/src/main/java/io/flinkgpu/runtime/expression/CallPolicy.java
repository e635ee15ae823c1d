package io.flinkgpu.runtime.expression;

import org.apache.flink.annotation.Internal;

/**
 * Says on which threads, in which order and how often generated code may be called. The constants
 * go from the freest to the strictest.
 */
@Internal
public enum CallPolicy {
    /** Built-in functions: in any order and as often as needed, by a copy for each thread. */
    ANY_THREAD,

    /** Users' functions without state, which may still call code that is not thread-safe. */
    TASK_THREAD,

    /** As Flink's operator does: opened once, even for no rows, and called once a row, in order. */
    ONCE_IN_ORDER
}
