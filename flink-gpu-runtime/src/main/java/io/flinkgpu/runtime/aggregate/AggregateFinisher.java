package io.flinkgpu.runtime.aggregate;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;

/**
 * Turns the merged state of an aggregate into its final value, such as a histogram into
 * percentiles.
 */
@Internal
public sealed interface AggregateFinisher extends Serializable {
    /** The column that it reads, among the keys and the reductions. */
    int column();

    /** Retryable work on a borrowed batch. */
    Batch of(Engine engine, Batch groups);

    /** A DOUBLE for each fraction, from a histogram. */
    record Percentiles(int column, List<Double> fractions) implements AggregateFinisher {
        /** The type of the histogram. */
        public static final LogicalType HISTOGRAM = new MapType(new DoubleType(), new BigIntType());

        @Override
        public Batch of(Engine engine, Batch groups) {
            return engine.percentiles(groups.column(column), fractions);
        }
    }

    /** Flink's estimate of the number of distinct values, as BIGINT, from their registers. */
    record DistinctCount(int column) implements AggregateFinisher {
        @Override
        public Batch of(Engine engine, Batch groups) {
            try (Batch registers = groups.select(column)) {
                return DistinctEstimates.of(engine, registers);
            }
        }
    }
}
