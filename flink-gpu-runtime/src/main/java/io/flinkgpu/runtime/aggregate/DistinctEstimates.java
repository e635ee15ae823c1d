package io.flinkgpu.runtime.aggregate;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.row.BatchWriter;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.HyperLogLog;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.runtime.functions.aggregate.hyperloglog.HllBuffer;
import org.apache.flink.table.runtime.functions.aggregate.hyperloglog.HyperLogLogPlusPlus;
import org.apache.flink.table.types.logical.BigIntType;

/**
 * Finishes APPROX_COUNT_DISTINCT: it turns each group's HyperLogLog registers into Flink's
 * estimate. This runs on the CPU, whose logarithm gives Flink's digits. Flink's code reads all
 * 16,384 registers, so it is called only for groups that have filled about half of them, and the
 * others are looked up. The time then stays in proportion to the rows, however many groups there
 * are.
 */
final class DistinctEstimates {
    private static final double RELATIVE_DEVIATION = 0.01;
    private static final int REGISTERS = 1 << HyperLogLog.INDEX_BITS;
    private static final int BITS_PER_REGISTER = 6;
    private static final int REGISTERS_PER_WORD = Long.SIZE / BITS_PER_REGISTER;

    /** Up to this many registers, Flink's estimate follows from their number alone. */
    private static final int MOST_COUNTED_LINEARLY = 8192;

    private static final long[] LINEAR_COUNTS =
            IntStream.rangeClosed(0, MOST_COUNTED_LINEARLY)
                    .mapToDouble(reached -> REGISTERS / (double) (REGISTERS - reached))
                    .mapToLong(ratio -> Math.round(REGISTERS * Math.log(ratio)))
                    .toArray();

    private static final HyperLogLogPlusPlus FLINKS = new HyperLogLogPlusPlus(RELATIVE_DEVIATION);

    private DistinctEstimates() {}

    /** From a borrowed batch of one column of {@link HyperLogLog}. */
    static Batch of(Engine engine, Batch registers) {
        try (Batch onHost = engine.download(registers);
                BatchWriter writer =
                        new BatchWriter(
                                List.of(new BigIntType()),
                                engine.hostAllocator(),
                                registers.rowCount())) {
            ColumnReader maps = new ColumnReader(onHost.column(0));
            GenericRowData row = new GenericRowData(1);
            for (int group = 0; group < maps.rowCount(); group++) {
                row.setField(0, estimate(maps, group));
                writer.write(row);
            }
            try (Batch estimates = writer.take()) {
                return engine.upload(estimates);
            }
        }
    }

    private static long estimate(ColumnReader maps, int group) {
        if (maps.length(group) <= MOST_COUNTED_LINEARLY) {
            return LINEAR_COUNTS[maps.length(group)];
        }
        ColumnReader indexes = maps.children().get(0).children().get(0);
        ColumnReader ranks = maps.children().get(0).children().get(1);
        HllBuffer buffer = new HllBuffer();
        buffer.array = new long[FLINKS.getNumWords()];
        for (int entry = maps.start(group); entry < maps.start(group + 1); entry++) {
            int index = (int) indexes.low(entry);
            buffer.array[index / REGISTERS_PER_WORD] |=
                    ranks.low(entry) << (BITS_PER_REGISTER * (index % REGISTERS_PER_WORD));
        }
        return FLINKS.query(buffer);
    }
}
