package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.row.BatchRow;
import io.flinkgpu.runtime.batch.row.BatchWriter;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.signature.Signatures;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Computes a column from another: with a kernel where the engine has one, and else row by row.
 *
 * @param kernel over a batch of only that other column. It never raises an error.
 * @param onHost gives the same value, in Flink's internal form, for a row of such a batch
 */
record DerivedColumn(Expression kernel, Function<RowData, @Nullable Object> onHost) {
    /** A new column, which the caller closes. It allocates engine memory. */
    Column compute(Batch batch, int column, Engine engine) {
        try (Batch input = batch.select(column)) {
            Optional<Column> values =
                    hasKernels(kernel) ? engine.evaluate(kernel, input) : Optional.empty();
            return values.orElseGet(() -> computeOnHost(input, engine));
        }
    }

    private static boolean hasKernels(Expression expression) {
        return !(expression instanceof Expression.Call call)
                || Signatures.find(call).isPresent()
                        && call.arguments().stream().allMatch(DerivedColumn::hasKernels);
    }

    private Column computeOnHost(Batch input, Engine engine) {
        try (Batch host = engine.download(input);
                BatchWriter writer =
                        new BatchWriter(
                                List.of(kernel.type()), engine.hostAllocator(), host.rowCount())) {
            BatchRow row = new BatchRow(host);
            GenericRowData result = new GenericRowData(1);
            for (int i = 0; i < host.rowCount(); i++) {
                row.moveTo(i);
                result.setField(0, onHost.apply(row));
                writer.write(result);
            }
            try (Batch written = writer.take();
                    Batch uploaded = engine.upload(written)) {
                return uploaded.column(0).retain();
            }
        }
    }
}
