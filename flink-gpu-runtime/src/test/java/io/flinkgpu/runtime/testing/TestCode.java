package io.flinkgpu.runtime.testing;

import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedFunction;

/** Stands for code that Flink generated, from a row to a row of one field. */
public final class TestCode extends GeneratedFunction<MapFunction<RowData, RowData>> {
    private static final long serialVersionUID = 1L;

    private final MapFunction<RowData, Object> field;

    /**
     * @param field gives the result in Flink's internal form
     */
    public TestCode(MapFunction<RowData, Object> field) {
        super("TestCode", "", new Object[0], new Configuration());
        this.field = field;
    }

    @Override
    public MapFunction<RowData, RowData> newInstance(ClassLoader loader) {
        return row -> GenericRowData.of(field.map(row));
    }
}
