package io.flinkgpu.cli.compare.rows;

import io.flinkgpu.benchmarks.answer.ValueMatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/** Makes the {@link RowKey} of each row, and says whether two keys agree. */
final class RowKeys {
    private static final ValueMatch DOUBLE_SUM = ValueMatch.acrossTypes(1e-8);
    private static final ValueMatch FLOAT_SUM = ValueMatch.acrossTypes(1e-6);

    private record Exact(RowData.FieldGetter getter, ValueEncoder encoder) {}

    private record Approximate(RowData.FieldGetter getter, ValueMatch match) {}

    private final List<Exact> exact = new ArrayList<>();
    private final List<Approximate> approximate = new ArrayList<>();
    private final DataOutputSerializer bytes = new DataOutputSerializer(Byte.MAX_VALUE);

    RowKeys(RowType type, List<ColumnCheck> checks) {
        for (int i = 0; i < checks.size(); i++) {
            LogicalType column = type.getTypeAt(i).copy(true);
            RowData.FieldGetter getter = RowData.createFieldGetter(column, i);
            if (checks.get(i) == ColumnCheck.APPROXIMATE
                    && column.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
                approximate.add(
                        new Approximate(
                                getter, column.is(LogicalTypeRoot.FLOAT) ? FLOAT_SUM : DOUBLE_SUM));
            } else if (checks.get(i) != ColumnCheck.NONE) {
                exact.add(new Exact(getter, ValueEncoder.of(column)));
            }
        }
    }

    RowKey of(RowData row, long position) throws IOException {
        bytes.clear();
        for (Exact column : exact) {
            column.encoder().write(column.getter().getFieldOrNull(row), bytes);
        }
        double[] numbers = new double[approximate.size()];
        for (int i = 0; i < numbers.length; i++) {
            Number value = (Number) approximate.get(i).getter().getFieldOrNull(row);
            bytes.writeBoolean(value == null);
            numbers[i] = value == null ? 0 : value.doubleValue();
        }
        return new RowKey(bytes.getCopyOfBuffer(), numbers, position);
    }

    /** Zero if they agree, and otherwise their order in the first column in which they do not. */
    int compare(RowKey actual, RowKey expected) {
        int order = Arrays.compareUnsigned(actual.exact, expected.exact);
        for (int i = 0; order == 0 && i < approximate.size(); i++) {
            double value = actual.approximate[i];
            double wanted = expected.approximate[i];
            int exactly = Double.compare(value, wanted);
            if (exactly != 0 && !approximate.get(i).match().test(value, wanted)) {
                order = exactly;
            }
        }
        return order;
    }
}
