package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.expression.Columns;
import io.flinkgpu.planner.node.CopiedColumns;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * A source may give a TIMESTAMP(3) finer digits than it declares, as a Parquet file does. Flink
 * keeps them until it stores the row, to group, join, sort or exchange it.
 */
@Internal
public final class StoredTimestamps {
    private StoredTimestamps() {}

    /** The rows as Flink would have stored them, given which columns may be finer than declared. */
    public static GpuNode of(GpuNode input, IntPredicate mayBeFiner, Planning planning) {
        Terms terms = new Terms(input);
        List<LogicalType> types = new ArrayList<>(input.types());
        List<RexNode> outputs = Columns.references(input);
        List<String> names = input.getRowType().getFieldNames();
        int[] sources = IntStream.range(0, types.size()).toArray();
        List<String> truncated = new ArrayList<>();
        for (int i = 0; i < sources.length; i++) {
            if (isStoredAsMilliseconds(types.get(i)) && mayBeFiner.test(i)) {
                // An instant is held like a plain timestamp, which alone Flink can reinterpret.
                types.set(i, new TimestampType(3));
                RexNode millis =
                        terms.call(
                                new BigIntType(),
                                FlinkSqlOperatorTable.REINTERPRET,
                                terms.column(i, types.get(i)));
                outputs.set(i, TimeWindows.timestamp(millis, terms));
                sources[i] = -1;
                truncated.add(names.get(i));
            }
        }
        return truncated.isEmpty()
                ? input
                : input.then(
                        GpuNode.Label.of("GpuCalc")
                                .with("toMilliseconds", String.join(", ", truncated)),
                        new Work.Steps(
                                List.of(planning.compiler().calc(null, outputs, names, types)),
                                new CopiedColumns(sources)),
                        input.layout().project(sources));
    }

    private static boolean isStoredAsMilliseconds(LogicalType type) {
        return type.is(LogicalTypeFamily.TIMESTAMP)
                && TimestampData.isCompact(LogicalTypeChecks.getPrecision(type));
    }
}
