package io.flinkgpu.runtime.engine.cudf.column;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.time.TransitionTable;
import java.util.stream.LongStream;
import org.apache.flink.annotation.Internal;

/**
 * Looks up a column of times in a {@link TransitionTable} on the GPU, for example to find a time
 * zone's offset at each.
 */
@Internal
public final class TransitionSearch {
    private TransitionSearch() {}

    /**
     * The table's value at each time, as INT64. A NULL gets one of the values too.
     *
     * @param ticks INT64, in a unit in which the table's transitions fit 64 bits
     */
    public static ColumnView valuesAt(
            TransitionTable table, ColumnView ticks, long ticksPerMillisecond, Workspace work) {
        if (table.isConstant()) {
            return work.repeat(DType.INT64, table.at(0), (int) ticks.getRowCount());
        }
        ColumnView transitions =
                upload(
                        table.transitions()
                                .map(time -> Math.multiplyExact(time, ticksPerMillisecond)),
                        work);
        ColumnView passed =
                BinarySearches.countUpTo(work, transitions, work.replaceNulls(ticks, 0));
        return work.gather(upload(table.values(), work), passed);
    }

    private static ColumnView upload(LongStream numbers, Workspace work) {
        return work.own(ColumnVector.fromLongs(numbers.toArray()));
    }
}
