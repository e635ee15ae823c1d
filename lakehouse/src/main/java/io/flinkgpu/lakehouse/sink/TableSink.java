package io.flinkgpu.lakehouse.sink;

import io.flinkgpu.adapter.BatchSink;
import io.flinkgpu.lakehouse.connector.Connector;
import io.flinkgpu.lakehouse.connector.UnsupportedTableException;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.runtime.operators.sink.constraint.ConstraintEnforcerExecutor;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a sink to a lakehouse table: the end of a stage, and the connector's committer.
 *
 * @param constraints at most a check for NULLs
 * @param job the class loader through which Iceberg finds its catalogs and file systems
 * @param <R> what the connector's writers send to its committer
 */
@Internal
public record TableSink<R>(
        String name,
        TargetTable<R> table,
        @Nullable ConstraintEnforcerExecutor constraints,
        ClassLoader job)
        implements BatchSink<R> {

    /**
     * Describes the table that a sink of Paimon's or Iceberg's writes.
     *
     * @throws UnsupportedTableException if only the connector's writer can write it
     */
    public static TargetTable<?> describe(
            DynamicTableSink sink, ResolvedSchema schema, ClassLoader job) {
        WriteOptions.require(schema.getPrimaryKey().isEmpty(), "the table has a primary key");
        List<Column> stored = schema.getColumns().stream().filter(Column::isPersisted).toList();
        WriteOptions.require(
                stored.stream().allMatch(Column::isPhysical), "the table has a metadata column");
        Connector connector = Connector.of(sink).orElseThrow();
        TargetTable<?> table;
        try (TemporaryClassLoaderContext ignored = TemporaryClassLoaderContext.of(job)) {
            table =
                    connector
                            .adapter(SinkAdapter.class, "sink." + connector + "SinkAdapter", sink)
                            .describe(sink, ResolvedSchema.of(stored));
        }
        table.layout()
                .fallbackReason()
                .ifPresent(
                        reason -> {
                            throw new UnsupportedTableException(reason);
                        });
        return table;
    }

    @Override
    public TableWriter.Factory<R> terminal() {
        try (TemporaryClassLoaderContext ignored = TemporaryClassLoaderContext.of(job)) {
            return new TableWriter.Factory<>(name, table, constraints);
        }
    }

    @Override
    public TypeInformation<R> recordType() {
        return table.resultType();
    }

    @Override
    public Transformation<?> commit(DataStream<R> results) {
        Transformation<?> end;
        try (TemporaryClassLoaderContext ignored = TemporaryClassLoaderContext.of(job)) {
            end = table.commit(results).getTransformation();
        }
        // Two speculative attempts at the committer could both find nothing committed yet.
        ((PhysicalTransformation<?>) end.getInputs().get(0))
                .setSupportsConcurrentExecutionAttempts(false);
        return end;
    }
}
