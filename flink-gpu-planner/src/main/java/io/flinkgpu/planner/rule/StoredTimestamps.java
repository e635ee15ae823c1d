package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.expression.Columns;
import io.flinkgpu.planner.node.CopiedColumns;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.StagePart;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Drops the digits below a millisecond, as Flink does when it stores a TIMESTAMP(3) or less. */
@Internal
public final class StoredTimestamps {
    private StoredTimestamps() {}

    /** The rows without the finer digits of some columns. */
    public static GpuNode of(GpuNode input, ImmutableBitSet columns, Planning planning) {
        return columns.isEmpty()
                ? input
                : project(input, Columns.all(input), columns::get, planning);
    }

    /** The rows, followed by copies of some timestamp columns without their finer digits. */
    static GpuNode appendedTo(GpuNode input, int[] columns, Planning planning) {
        int width = input.types().size();
        int[] sources =
                IntStream.concat(IntStream.range(0, width), Arrays.stream(columns)).toArray();
        return project(input, sources, output -> output >= width, planning);
    }

    /**
     * @param sources the input column of each output
     * @param dropped which outputs lose their finer digits
     */
    private static GpuNode project(
            GpuNode input, int[] sources, IntPredicate dropped, Planning planning) {
        Terms terms = new Terms(input);
        List<LogicalType> types = new ArrayList<>(input.types());
        List<RexNode> references = Columns.references(input);
        List<RexNode> outputs =
                new ArrayList<>(Arrays.stream(sources).mapToObj(references::get).toList());
        RelDataType rowType =
                RexUtil.createStructType(
                        input.getCluster().getTypeFactory(),
                        outputs,
                        Arrays.stream(sources)
                                .mapToObj(input.getRowType().getFieldNames()::get)
                                .toList(),
                        SqlValidatorUtil.F_SUGGESTER);
        int[] copies = sources.clone();
        List<String> truncated = new ArrayList<>();
        for (int i = 0; i < sources.length; i++) {
            if (dropped.test(i)) {
                if (isStoredAsMilliseconds(types.get(sources[i]))) {
                    // An instant is held like a plain timestamp, which alone Flink can reinterpret.
                    types.set(sources[i], new TimestampType(3));
                    RexNode millis =
                            terms.call(
                                    new BigIntType(),
                                    FlinkSqlOperatorTable.REINTERPRET,
                                    terms.column(sources[i], new TimestampType(3)));
                    outputs.set(i, TimeWindows.timestamp(millis, terms));
                } else {
                    // Flink's constructor stores a nested value, and so cuts every timestamp in it.
                    RexNode row = terms.call(FlinkSqlOperatorTable.ROW, outputs.get(i));
                    outputs.set(i, input.getCluster().getRexBuilder().makeFieldAccess(row, 0));
                }
                copies[i] = -1;
                truncated.add(rowType.getFieldNames().get(i));
            }
        }
        return new GpuNode(
                input.getCluster(),
                GpuNode.Label.of("GpuCalc").with("toMilliseconds", String.join(", ", truncated)),
                new StagePart.Steps(
                        List.of(
                                planning.compiler()
                                        .calc(null, outputs, rowType.getFieldNames(), types)),
                        new CopiedColumns(copies)),
                List.of(input),
                rowType,
                input.layout().project(copies),
                input.rows());
    }

    public static boolean isStoredAsMilliseconds(LogicalType type) {
        return type.is(LogicalTypeFamily.TIMESTAMP)
                && TimestampData.isCompact(LogicalTypeChecks.getPrecision(type));
    }
}
