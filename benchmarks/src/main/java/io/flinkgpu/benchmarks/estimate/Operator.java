package io.flinkgpu.benchmarks.estimate;

/**
 * An operator of stock Flink.
 *
 * @param description as in Flink's plans, such as {@code Calc(select=[a])}
 */
record Operator(String description) {
    static final Operator SINK = new Operator("Sink()");
    static final Operator SCAN = new Operator("TableSourceScan()");

    String name() {
        return description.split("\\(", 2)[0];
    }

    /** The same for operators between which two plans of one statement may choose. */
    String kind() {
        return name().replaceFirst(
                        "^(Local)?(Hash|SortMerge|Sort|NestedLoop|Adaptive)(?=Join|Aggregate|WindowAggregate)",
                        "");
    }

    boolean isSink() {
        return name().equals("Sink");
    }
}
