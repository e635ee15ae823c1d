package io.flinkgpu.runtime.engine.cudf;

import static org.apache.flink.util.Preconditions.checkArgument;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.ContiguousTable;
import ai.rapids.cudf.PartitionedTable;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.cudf.column.ColumnCopies;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.column.FloatKeys;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Splits a batch on the GPU by the hash of its keys. Each part gets an allocation of its own, so
 * that it can be freed by itself.
 */
final class HashPartitioner {
    private HashPartitioner() {}

    static List<Batch> partition(Batch batch, int[] keys, int count) {
        checkArgument(count > 0, "A batch cannot be split into %s parts", count);
        List<LogicalType> types = batch.types();
        if (count == 1 || keys.length == 0 || batch.rowCount() == 0) {
            return collect(count, part -> part == 0 ? batch.retain() : ColumnCopies.empty(types));
        }
        try (Workspace work = new Workspace()) {
            PartitionedTable grouped = work.own(groupByHash(batch, keys, count));
            int[] splits = Arrays.copyOfRange(grouped.getPartitions(), 1, count);
            ContiguousTable[] parts =
                    work.table(
                                    IntStream.range(0, types.size())
                                            .mapToObj(grouped::getColumn)
                                            .toList())
                            .contiguousSplit(splits);
            Arrays.stream(parts).forEach(work::own);
            return collect(count, part -> work.export(types, parts[part].getTable()));
        }
    }

    /**
     * The result has the batch's columns, then the numbers that stand for any keys that are floats,
     * nested or narrow.
     */
    private static PartitionedTable groupByHash(Batch batch, int[] keys, int count) {
        try (Workspace work = new Workspace()) {
            List<ColumnView> columns =
                    new ArrayList<>(batch.columns().stream().map(CudfColumn::vector).toList());
            int[] hashed = keys.clone();
            for (int i = 0; i < keys.length; i++) {
                ColumnView key = work.wide(batch.column(keys[i]));
                ColumnView number =
                        key.getType().isNestedType()
                                ? NestedDigests.of(work, key)
                                : FloatKeys.bits(work, key);
                if (!number.equals(columns.get(keys[i]))) {
                    hashed[i] = columns.size();
                    columns.add(number);
                }
            }
            return work.table(columns).onColumns(hashed).hashPartition(count);
        }
    }

    private static List<Batch> collect(int count, IntFunction<Batch> maker) {
        try (Scope made = new Scope()) {
            List<Batch> parts = new ArrayList<>(count);
            for (int part = 0; part < count; part++) {
                parts.add(made.own(maker.apply(part)));
            }
            made.transfer();
            return parts;
        }
    }
}
