package io.flinkgpu.formats.orc.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.HostMemoryBuffer;
import ai.rapids.cudf.ORCOptions;
import ai.rapids.cudf.Table;
import io.flinkgpu.formats.scan.ByteDecoder;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.cudf.PinnedDecoder;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.cudf.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.DecodeWatchdog;
import io.flinkgpu.runtime.engine.cudf.Workspace;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** Decodes images with cuDF's ORC reader. */
@Internal
public final class CudfOrcDecoder extends PinnedDecoder {
    /** Up to this many milliseconds after 1970, nanoseconds fit 64 bits. */
    private static final long NANOSECOND_REACH = Long.MAX_VALUE / 1_000_000 - 1;

    private CudfOrcDecoder(Engine engine) {
        super(engine);
    }

    public static ByteDecoder create(Engine engine) {
        return new CudfOrcDecoder(engine);
    }

    @Override
    protected Table read(HostMemoryBuffer image, List<LogicalType> types, Workspace work) {
        String[] timestamps =
                IntStream.range(0, types.size())
                        .filter(i -> types.get(i).is(LogicalTypeFamily.TIMESTAMP))
                        .mapToObj(i -> "c" + i)
                        .toArray(String[]::new);
        if (timestamps.length > 0) {
            checkRange(image, timestamps);
        }
        return work.own(readTable(image, options(DType.TIMESTAMP_NANOSECONDS).build()));
    }

    private static Table readTable(HostMemoryBuffer image, ORCOptions options) {
        return DecodeWatchdog.read(
                () -> Table.readORC(options, image, 0, image.getLength()), image);
    }

    /**
     * Nanoseconds overflow silently, and readers disagree about fractions of a second before 1970.
     */
    private static void checkRange(HostMemoryBuffer image, String[] timestamps) {
        try (Workspace work = new Workspace()) {
            ORCOptions.Builder options = options(DType.TIMESTAMP_MILLISECONDS);
            options.includeColumn(timestamps);
            Table table = work.own(readTable(image, options.build()));
            for (int i = 0; i < table.getNumberOfColumns(); i++) {
                ColumnView ticks = work.reinterpret(table.getColumn(i), DType.INT64);
                if (work.any(work.compare(BinaryOp.LESS, ticks, 0))
                        || work.any(work.compare(BinaryOp.GREATER, ticks, NANOSECOND_REACH))) {
                    throw new DeclinedException(
                            "a timestamp lies outside the years 1970 to 2261", null);
                }
            }
        }
    }

    private static ORCOptions.Builder options(DType unit) {
        return ORCOptions.builder()
                .withNumPyTypes(false)
                .withTimeUnit(unit)
                .ignoreTimezoneInStripeFooter();
    }

    @Override
    protected ColumnView convert(ColumnView column, LogicalType type, Workspace work) {
        DType read = column.getType();
        if (read.equals(DType.TIMESTAMP_NANOSECONDS) && type.is(LogicalTypeFamily.TIMESTAMP)) {
            return work.cast(work.reinterpret(column, CudfTypes.decimal64(0)), Workspace.INT128);
        }
        if (read.equals(DType.TIMESTAMP_DAYS)) {
            return work.reinterpret(column, DType.INT32);
        }
        if (read.isTimestampType()) {
            throw new DeclinedException("cuDF gives " + type + " as " + read, null);
        }
        return work.cast(column, CudfTypes.of(type));
    }
}
