package io.flinkgpu.formats.text.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.PadSide;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.step.StepContext;
import java.util.stream.DoubleStream;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Converts columns of checked strings, from CSV or JSON, to their declared types on the GPU. The
 * conversions in cuDF's readers cannot be used: they know neither Flink's NULLs nor its timestamps,
 * and do not round floats correctly.
 */
final class CellConverter {
    private static final int SECONDS_BYTES = "2000-01-01 00:00:00".length();
    private static final int FRACTION_DIGITS = 9;
    private static final long NANOSECONDS_PER_SECOND = 1_000_000_000;

    /** Within this many seconds of 1970, nanoseconds fit 64 bits. */
    private static final long NARROW_SECONDS = Long.MAX_VALUE / NANOSECONDS_PER_SECOND;

    /** Every integer of this many digits is exact, and so is the power of ten that divides it. */
    private static final int DOUBLE_DIGITS = 15;

    private static final int FLOAT_DIGITS = 7;

    private final StepContext context;
    private final char timeSeparator;

    CellConverter(StepContext context, char timeSeparator) {
        this.context = context;
        this.timeSeparator = timeSeparator;
    }

    ColumnView convert(ColumnView cells, LogicalType type, Workspace work) {
        DType target = CudfTypes.of(type);
        if (cells.getNullCount() == cells.getRowCount()) {
            return work.repeat(target, null, (int) cells.getRowCount());
        }
        return switch (type.getTypeRoot()) {
            case BOOLEAN ->
                    work.compare(BinaryOp.EQUAL, work.own(cells.getByteCount()), "true".length());
            case DATE -> work.reinterpret(work.own(cells.asTimestampDays("%Y-%m-%d")), target);
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    timestamps(cells, work);
            case FLOAT, DOUBLE -> floats(cells, target, work);
            default -> work.cast(cells, target);
        };
    }

    private ColumnView timestamps(ColumnView cells, Workspace work) {
        ColumnView seconds =
                work.own(
                        work.own(cells.substring(0, SECONDS_BYTES))
                                .asTimestampSeconds("%Y-%m-%d" + timeSeparator + "%H:%M:%S"));
        ColumnView digits =
                work.own(
                        work.own(cells.substring(SECONDS_BYTES + 1))
                                .rstrip(work.scalar(DType.STRING, "Z")));
        ColumnView nanoseconds =
                work.cast(work.own(digits.pad(FRACTION_DIGITS, PadSide.RIGHT, "0")), DType.INT64);
        ColumnView counts = work.reinterpret(seconds, DType.INT64);
        boolean narrow = work.magnitude(counts).longValueExact() < NARROW_SECONDS;
        DType type = narrow ? DType.INT64 : Workspace.INT128;
        ColumnView whole =
                work.apply(BinaryOp.MUL, work.cast(counts, type), NANOSECONDS_PER_SECOND);
        return work.binary(BinaryOp.ADD, whole, work.cast(nanoseconds, type), type);
    }

    /**
     * One division of two exact numbers is rounded correctly. Longer numbers are parsed on the CPU.
     */
    private ColumnView floats(ColumnView cells, DType target, Workspace work) {
        Scalar point = work.scalar(DType.STRING, ".");
        ColumnView digits = work.own(cells.stringReplace(point, work.scalar(DType.STRING, "")));
        ColumnView length = work.own(digits.getByteCount());
        if (work.own(length.max()).getInt()
                        > (target.equals(DType.FLOAT32) ? FLOAT_DIGITS : DOUBLE_DIGITS)
                || contains(cells, "e", work)
                || contains(cells, "E", work)) {
            return floatsOnHost(cells, target, work);
        }
        ColumnView pointAt = work.own(cells.stringLocate(point));
        ColumnView places =
                work.replace(
                        work.binary(BinaryOp.SUB, length, pointAt, DType.INT32),
                        work.compare(BinaryOp.LESS, pointAt, 0),
                        0);
        ColumnVector powers =
                work.own(
                        ColumnVector.fromDoubles(
                                DoubleStream.iterate(1, power -> power * 10)
                                        .limit(DOUBLE_DIGITS + 1)
                                        .toArray()));
        Table divisors = work.own(work.own(new Table(powers)).gather(work.replaceNulls(places, 0)));
        // The sign is applied to a float, which keeps that of -0.
        ColumnView magnitude =
                work.own(work.cast(work.cast(digits, DType.INT64), DType.FLOAT64).abs());
        ColumnView sign =
                work.own(
                        work.own(cells.startsWith(work.scalar(DType.STRING, "-")))
                                .ifElse(
                                        work.scalar(DType.FLOAT64, -1),
                                        work.scalar(DType.FLOAT64, 1)));
        return work.cast(
                work.binary(
                        BinaryOp.MUL,
                        work.binary(BinaryOp.DIV, magnitude, divisors.getColumn(0), DType.FLOAT64),
                        sign,
                        DType.FLOAT64),
                target);
    }

    private static boolean contains(ColumnView cells, String letter, Workspace work) {
        return work.any(work.own(cells.stringContains(work.scalar(DType.STRING, letter))));
    }

    private ColumnView floatsOnHost(ColumnView cells, DType target, Workspace work) {
        HostColumnVector text = work.own(cells.copyToHost());
        int rows = (int) text.getRowCount();
        boolean narrow = target.equals(DType.FLOAT32);
        ColumnView parsed =
                work.own(
                        ColumnVector.build(
                                target,
                                rows,
                                column -> {
                                    for (int row = 0; row < rows; row++) {
                                        if (text.isNull(row)) {
                                            column.appendNull();
                                        } else if (narrow) {
                                            column.append(
                                                    Float.parseFloat(text.getJavaString(row)));
                                        } else {
                                            column.append(
                                                    Double.parseDouble(text.getJavaString(row)));
                                        }
                                    }
                                }));
        context.countHostEvaluated(rows);
        return parsed;
    }
}
