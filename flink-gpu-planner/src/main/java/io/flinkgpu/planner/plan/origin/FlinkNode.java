package io.flinkgpu.planner.plan.origin;

import java.util.OptionalInt;
import org.apache.flink.annotation.Internal;

/** An opaque handle on a node of Flink's physical plan. Only the adapter can look behind it. */
@Internal
public interface FlinkNode {
    /** The kinds of node that passes have to tell apart. */
    enum Kind {
        /** A table scan or literal rows. */
        SOURCE,
        SINK,
        /** The sink that gives batches to the user's code. Flink has no operator for it. */
        HAND_OFF,
        EXCHANGE,
        /** A sort without a limit. */
        SORT,
        /** Its second input has the rows that it filters. */
        RUNTIME_FILTER,
        OTHER
    }

    /** What EXPLAIN calls the node, such as {@code HashJoin}. */
    String name();

    Kind kind();

    /** If the node is a group window, the input column that holds the time. */
    OptionalInt windowTimeColumn();

    /** A Flink exchange that gives rows the distribution that this node promises. */
    FlinkNode newExchange();

    /** A Flink sort that gives rows the order that this node promises. */
    FlinkNode newSort();

    /** A Flink sort of this node's rows by one column. */
    FlinkNode newSort(int column);

    /** This node, without the promise that every task has all the rows. */
    FlinkNode withoutBroadcast();
}
