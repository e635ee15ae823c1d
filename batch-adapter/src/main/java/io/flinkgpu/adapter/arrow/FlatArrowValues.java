package io.flinkgpu.adapter.arrow;

import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Copies rows of an Arrow vector of numbers, times or strings into a host column. */
final class FlatArrowValues {
    private final @Nullable FieldVector vector;
    private final LogicalType type;
    private final ArrowRows rows;
    private final BufferAllocator allocator;

    /** Takes the position in the column, and the vector's row. */
    private interface Copy {
        void copy(int to, int from);
    }

    private interface RunCopy {
        void copy(int to, int from, int length);
    }

    /**
     * @param vector null if all rows are NULL
     * @param rows have gaps for all NULLs
     */
    FlatArrowValues(
            @Nullable FieldVector vector,
            LogicalType type,
            ArrowRows rows,
            BufferAllocator allocator) {
        this.vector = vector;
        this.type = type;
        this.rows = rows;
        this.allocator = allocator;
    }

    /** Whether a column of this Flink type can take the values of this Arrow type. */
    static boolean reads(ArrowType stored, LogicalType type) {
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> stored instanceof ArrowType.Bool;
            case TINYINT, SMALLINT, INTEGER, BIGINT ->
                    stored instanceof ArrowType.Int integer
                            && integer.getBitWidth() + (integer.getIsSigned() ? 0 : 1)
                                    <= PhysicalType.of(type).width() * Byte.SIZE;
            case FLOAT -> stored.equals(new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE));
            case DOUBLE ->
                    stored.equals(new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE));
            case DECIMAL ->
                    stored instanceof ArrowType.Decimal decimal
                            && decimal.getBitWidth() == 128
                            && decimal.getScale() == LogicalTypeChecks.getScale(type)
                            && decimal.getPrecision() <= LogicalTypeChecks.getPrecision(type);
            case CHAR, VARCHAR ->
                    stored instanceof ArrowType.Utf8
                            || stored instanceof ArrowType.LargeUtf8
                            || stored instanceof ArrowType.Utf8View;
            case BINARY, VARBINARY ->
                    stored instanceof ArrowType.Binary
                            || stored instanceof ArrowType.LargeBinary
                            || stored instanceof ArrowType.BinaryView;
            case DATE -> stored.equals(new ArrowType.Date(DateUnit.DAY));
            case TIME_WITHOUT_TIME_ZONE -> stored instanceof ArrowType.Time;
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    stored instanceof ArrowType.Timestamp;
            default -> false;
        };
    }

    /** A column, which the caller closes. It takes the memory of the validity, if there is any. */
    HostColumn copy(RawBuffer validity) {
        int width = PhysicalType.of(type).width();
        int count = rows.count();
        try (Scope scope = new Scope()) {
            RawBuffer offsets =
                    scope.own(
                            width == 0
                                    ? RawBuffer.filled(allocator, (count + 1L) * Integer.BYTES, 0)
                                    : RawBuffer.empty());
            RawBuffer data;
            if (vector != null && width == 0) {
                data = scope.own(strings(vector, offsets));
            } else {
                data = scope.own(RawBuffer.filled(allocator, (long) count * width, 0));
                if (vector != null) {
                    fill(vector, data, width);
                }
            }
            return new HostColumn(
                    type, count, validity.takeIfOwned(), offsets.takeIfOwned(), data.take());
        }
    }

    private void fill(FieldVector values, RawBuffer data, int width) {
        ArrowType stored = values.getField().getType();
        RawBuffer source = RawBuffer.borrow(values.getDataBuffer());
        if (stored instanceof ArrowType.Bool) {
            each((to, from) -> data.putByte(to, (byte) (source.getBit(from) ? 1 : 0)));
        } else if (stored instanceof ArrowType.Timestamp timestamp) {
            long unit = ArrowTypes.nanoseconds(timestamp.getUnit());
            each(
                    (to, from) -> {
                        long ticks = source.getLong(from);
                        data.putLong(2L * to, ticks * unit);
                        data.putLong(2L * to + 1, Math.multiplyHigh(ticks, unit));
                    });
        } else if (stored instanceof ArrowType.Time time) {
            long unit = ArrowTypes.nanoseconds(time.getUnit());
            boolean wide = time.getBitWidth() == Long.SIZE;
            each(
                    (to, from) -> {
                        long ticks = wide ? source.getLong(from) : source.getInt(from);
                        data.putInt(to, (int) (ticks * unit / 1_000_000));
                    });
        } else if (stored instanceof ArrowType.Decimal && width == Long.BYTES) {
            each((to, from) -> data.putLong(to, source.getLong(2L * from)));
        } else if (stored instanceof ArrowType.Int integer
                && integer.getBitWidth() < width * Byte.SIZE) {
            int spare = Long.SIZE - integer.getBitWidth();
            int bytes = integer.getBitWidth() / Byte.SIZE;
            each(
                    (to, from) -> {
                        long bits = source.getWord((long) from * bytes, bytes);
                        long value = integer.getIsSigned() ? bits << spare >> spare : bits;
                        switch (width) {
                            case Short.BYTES -> data.putShort(to, (short) value);
                            case Integer.BYTES -> data.putInt(to, (int) value);
                            default -> data.putLong(to, value);
                        }
                    });
        } else {
            eachRun(
                    (to, from, length) ->
                            data.copyFrom(
                                    source,
                                    (long) from * width,
                                    (long) to * width,
                                    (long) length * width));
        }
    }

    /** A NULL string may have a length in Arrow, and must have none here. */
    private RawBuffer strings(FieldVector values, RawBuffer offsets) {
        VariableWidthFieldVector strings = (VariableWidthFieldVector) values;
        for (int i = 0; i < rows.count(); i++) {
            int length = rows.get(i) == ArrowRows.NULL ? 0 : strings.getValueLength(rows.get(i));
            checkState(length >= 0, "A string has a negative length");
            offsets.putInt(i + 1L, Math.addExact(offsets.getInt(i), length));
        }
        boolean adjacent = values instanceof BaseVariableWidthVector;
        RawBuffer starts =
                adjacent ? RawBuffer.borrow(values.getOffsetBuffer()) : RawBuffer.empty();
        RawBuffer source = adjacent ? RawBuffer.borrow(values.getDataBuffer()) : RawBuffer.empty();
        if (adjacent) {
            each(
                    (to, from) ->
                            checkState(
                                    starts.getInt(from + 1L) <= source.size(),
                                    "A string lies outside its buffer"));
        }
        try (Scope scope = new Scope()) {
            RawBuffer data = scope.own(RawBuffer.allocate(allocator, offsets.getInt(rows.count())));
            if (adjacent) {
                eachRun(
                        (to, from, length) ->
                                data.copyFrom(
                                        source,
                                        starts.getInt(from),
                                        offsets.getInt(to),
                                        offsets.getInt(to + length) - offsets.getInt(to)));
            } else {
                each(
                        (to, from) ->
                                data.copyFrom(
                                        strings.get(from),
                                        0,
                                        offsets.getInt(to),
                                        offsets.getInt(to + 1L) - offsets.getInt(to)));
            }
            scope.transfer();
            return data;
        }
    }

    /** Leaves out the NULLs. */
    private void each(Copy action) {
        for (int i = 0; i < rows.count(); i++) {
            if (rows.get(i) != ArrowRows.NULL) {
                action.copy(i, rows.get(i));
            }
        }
    }

    /** The same, for runs of rows that are neighbours in the vector. */
    private void eachRun(RunCopy action) {
        for (int first = 0, end = 1; first < rows.count(); first = end++) {
            int from = rows.get(first);
            if (from != ArrowRows.NULL) {
                while (end < rows.count() && rows.get(end) == from + end - first) {
                    end++;
                }
                action.copy(first, from, end - first);
            }
        }
    }
}
