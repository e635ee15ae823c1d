package io.flinkgpu.adapter;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.table.data.RowData;

/** Passes rows on unchanged, and counts them in an accumulator of the job. */
@Internal
public final class RowCounter extends RichMapFunction<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final String accumulator;
    private LongCounter rows = new LongCounter();

    public RowCounter(String accumulator) {
        this.accumulator = accumulator;
    }

    @Override
    public void open(OpenContext context) {
        // Two inserts into one table may share a task, and then share the counter.
        rows = getRuntimeContext().getLongCounter(accumulator);
    }

    @Override
    public RowData map(RowData row) {
        rows.add(1L);
        return row;
    }
}
