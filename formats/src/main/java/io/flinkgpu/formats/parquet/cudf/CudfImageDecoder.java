package io.flinkgpu.formats.parquet.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.ParquetOptions;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.loader.cudf.CudfReader;
import io.flinkgpu.formats.loader.cudf.PinnedBuffer;
import io.flinkgpu.formats.parquet.ImageColumn;
import io.flinkgpu.formats.parquet.ImageDecoder;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.cudf.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.CudfTypes;
import io.flinkgpu.runtime.step.StepContext;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.parquet.format.Type;

/** Decodes images from pinned memory with cuDF's Parquet reader. */
@Internal
public final class CudfImageDecoder implements ImageDecoder {
    /** Without {@code utc-timezone}, Flink reads earlier timestamps in the Julian calendar. */
    private static final long FIRST_GREGORIAN_MILLISECOND =
            Instant.parse("1582-10-15T00:00:00Z").toEpochMilli();

    private static final long NANOSECONDS_PER_MILLISECOND = 1_000_000;

    /** Within this many milliseconds of 1970, nanoseconds fit 64 bits. */
    private static final long NANOSECOND_REACH =
            Long.MAX_VALUE / NANOSECONDS_PER_MILLISECOND - Duration.ofDays(2).toMillis();

    private final CudfReader reader;
    private final boolean utcTimestamps;

    private CudfImageDecoder(StepContext context, boolean utcTimestamps) {
        this.reader = new CudfReader(context);
        this.utcTimestamps = utcTimestamps;
    }

    public static ImageDecoder create(StepContext context, boolean utcTimestamps) {
        return new CudfImageDecoder(context, utcTimestamps);
    }

    @Override
    public HostBuffer allocate(long bytes) {
        return PinnedBuffer.allocate(bytes);
    }

    @Override
    public Batch decode(List<Extent> body, byte[] footer, List<ImageColumn> columns, int rows) {
        return reader.declining(() -> read(body, footer, columns, rows));
    }

    private Batch read(List<Extent> body, byte[] footer, List<ImageColumn> columns, int rows) {
        checkInt96Range(
                body,
                footer,
                columns.stream().filter(column -> column.storedType() == Type.INT96).toList(),
                rows);
        try (Table table = readTable(body, footer, columns, rows, ParquetOptions.builder())) {
            return Batch.build(
                    columns.size(),
                    rows,
                    index ->
                            CudfColumn.wrap(
                                    columns.get(index).type(),
                                    convert(table.getColumn(index), columns.get(index))));
        }
    }

    private Table readTable(
            List<Extent> body,
            byte[] footer,
            List<ImageColumn> columns,
            int rows,
            ParquetOptions.Builder options) {
        options.includeColumn(columns.stream().map(ImageColumn::name).toArray(String[]::new));
        return reader.read(
                body,
                footer,
                source -> Table.readParquet(options.build(), source),
                columns.size(),
                rows);
    }

    /** cuDF gives INT96 as nanoseconds that overflow silently, so read milliseconds first. */
    private void checkInt96Range(
            List<Extent> body, byte[] footer, List<ImageColumn> columns, int rows) {
        if (columns.isEmpty()) {
            return;
        }
        try (Table table =
                readTable(
                        body,
                        footer,
                        columns,
                        rows,
                        ParquetOptions.builder().withTimeUnit(DType.TIMESTAMP_MILLISECONDS))) {
            for (int i = 0; i < columns.size(); i++) {
                if (!isWithin(table.getColumn(i), -NANOSECOND_REACH, NANOSECOND_REACH)) {
                    throw new DeclinedException(
                            "an INT96 timestamp lies outside the years 1678 to 2261", null);
                }
            }
        }
    }

    /** A new reference to the values, in the engine's type. */
    private ColumnVector convert(ColumnVector decoded, ImageColumn column) {
        DType target = CudfTypes.of(column.type());
        if (column.type().is(LogicalTypeFamily.TIMESTAMP)) {
            return toNanoseconds(decoded, target);
        }
        if (decoded.getType().equals(target)) {
            return decoded.incRefCount();
        }
        // Narrows integers as Java does, and changes the width of decimals but not their scale.
        return decoded.castTo(target);
    }

    private ColumnVector toNanoseconds(ColumnVector timestamps, DType target) {
        int missingDigits =
                switch (timestamps.getType().getTypeId()) {
                    case TIMESTAMP_MILLISECONDS -> 6;
                    case TIMESTAMP_MICROSECONDS -> 3;
                    case TIMESTAMP_NANOSECONDS -> 0;
                    default ->
                            throw new DeclinedException(
                                    "cuDF gives timestamps as " + timestamps.getType(), null);
                };
        // Nanoseconds do not reach back to the Julian calendar.
        if (!utcTimestamps && missingDigits > 0) {
            long earliest = FIRST_GREGORIAN_MILLISECOND * (missingDigits == 3 ? 1000 : 1);
            if (!isWithin(timestamps, earliest, Long.MAX_VALUE)) {
                throw new DeclinedException("a timestamp precedes the Gregorian calendar", null);
            }
        }
        // The cast widens first, and then multiplies to reach the target's scale.
        try (ColumnView scaled =
                timestamps.bitCastTo(
                        DType.create(
                                DType.DTypeEnum.DECIMAL64, target.getScale() + missingDigits))) {
            return scaled.castTo(target);
        }
    }

    private static boolean isWithin(ColumnVector timestamps, long lowest, long highest) {
        try (ColumnView ticks = timestamps.bitCastTo(DType.INT64);
                Scalar least = ticks.min();
                Scalar greatest = ticks.max()) {
            return !least.isValid() || (least.getLong() >= lowest && greatest.getLong() <= highest);
        }
    }
}
