package io.flinkgpu.runtime.batch;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Appends fields of Flink's rows to a {@link HostColumn}. A write that fails changes nothing.
 *
 * <p>As in Flink's binary rows, a NULL is kept even where the type is NOT NULL, and a decimal
 * contributes its unscaled value whatever its own precision and scale.
 */
@Internal
public final class ColumnWriter implements AutoCloseable {
    static final int DEFAULT_ROWS = 16;
    private static final int FIRST_STRING_BYTES = 64;

    private final LogicalType type;
    private final BufferAllocator allocator;
    private final Source source;
    private final int width;
    private final int precision;
    private final int scale;
    private final @Nullable OpaqueValues opaque;

    private RawBuffer validity = RawBuffer.empty();
    private RawBuffer offsets = RawBuffer.empty();
    private RawBuffer data = RawBuffer.empty();
    private int expectedRows;
    private int expectedStringBytes = FIRST_STRING_BYTES;
    private int capacity;
    private int rowCount;
    private int stringBytes;

    /** The getter of {@link RowData} that serves a type. */
    private enum Source {
        BOOLEAN,
        BYTE,
        SHORT,
        INT,
        LONG,
        FLOAT,
        DOUBLE,
        DECIMAL,
        TIMESTAMP,
        STRING,
        BINARY,
        OPAQUE;

        static Source of(LogicalType type) {
            if (PhysicalType.isOpaque(type)) {
                return OPAQUE;
            }
            boolean decimal = type.is(LogicalTypeRoot.DECIMAL);
            return switch (PhysicalType.of(type)) {
                case INT8 -> type.is(LogicalTypeRoot.BOOLEAN) ? BOOLEAN : BYTE;
                case INT16 -> SHORT;
                case INT32 -> INT;
                case INT64 -> decimal ? DECIMAL : LONG;
                case INT128 -> decimal ? DECIMAL : TIMESTAMP;
                case FLOAT32 -> FLOAT;
                case FLOAT64 -> DOUBLE;
                case BYTES -> type.is(LogicalTypeFamily.CHARACTER_STRING) ? STRING : BINARY;
            };
        }
    }

    public ColumnWriter(LogicalType type, BufferAllocator allocator) {
        this(type, allocator, DEFAULT_ROWS);
    }

    /** Allocates nothing yet. Up to {@code expectedRows} fixed-width values are never moved. */
    public ColumnWriter(LogicalType type, BufferAllocator allocator, int expectedRows) {
        this.type = type;
        this.allocator = allocator;
        this.expectedRows = Math.max(1, expectedRows);
        this.source = Source.of(type);
        this.opaque = source == Source.OPAQUE ? new OpaqueValues(type) : null;
        this.width = PhysicalType.of(type).width();
        boolean precise = source == Source.DECIMAL || source == Source.TIMESTAMP;
        this.precision = precise ? LogicalTypeChecks.getPrecision(type) : 0;
        this.scale = type instanceof DecimalType decimal ? decimal.getScale() : 0;
    }

    public int rowCount() {
        return rowCount;
    }

    public void write(RowData row, int field) {
        if (row.isNullAt(field)) {
            writeNull();
            return;
        }
        switch (source) {
            case BOOLEAN -> writeBoolean(row.getBoolean(field));
            case BYTE -> writeByte(row.getByte(field));
            case SHORT -> writeShort(row.getShort(field));
            case INT -> writeInt(row.getInt(field));
            case LONG -> writeLong(row.getLong(field));
            case FLOAT -> writeFloat(row.getFloat(field));
            case DOUBLE -> writeDouble(row.getDouble(field));
            case DECIMAL -> writeDecimal(row.getDecimal(field, precision, scale));
            case TIMESTAMP -> writeTimestamp(row.getTimestamp(field, precision));
            case STRING -> writeString(row.getString(field));
            case BINARY -> writeBinary(row.getBinary(field));
            case OPAQUE -> writeBinary(requireNonNull(opaque).encode(row, field));
        }
    }

    /**
     * {@link #write} as a Java statement, over the variables of these names.
     *
     * @param binaryFields names the {@link BinaryFields} of a row that has them
     */
    String writeAsCode(String writer, String row, @Nullable String binaryFields, int field) {
        if (source == Source.OPAQUE) {
            return writer + ".write(" + row + ", " + field + ");";
        }
        String direct = binaryFields == null ? null : writeBinaryFieldAsCode();
        return String.format(
                Locale.ROOT,
                "if (%2$s.isNullAt(%3$d)) { %1$s.writeNull(); } else { "
                        + (direct == null ? writeValueAsCode() : direct)
                        + "; }",
                writer,
                direct == null ? row : binaryFields,
                field);
    }

    /** A format for the writer, the row and the field's number. */
    private String writeValueAsCode() {
        String kind = source.name().charAt(0) + source.name().substring(1).toLowerCase(Locale.ROOT);
        String arguments =
                switch (source) {
                    case DECIMAL -> ", " + precision + ", " + scale;
                    case TIMESTAMP -> ", " + precision;
                    default -> "";
                };
        return "%1$s.write" + kind + "(%2$s.get" + kind + "(%3$d" + arguments + "))";
    }

    /** The same with {@link BinaryFields} for the row, or null if only the row can give it. */
    private @Nullable String writeBinaryFieldAsCode() {
        String asLong = "%1$s.writeLong(%2$s.getLong(%3$d))";
        return switch (source) {
            case INT, FLOAT -> "%1$s.writeInt(%2$s.getInt(%3$d))";
            case LONG, DOUBLE -> asLong;
            case DECIMAL -> width == Long.BYTES && DecimalData.isCompact(precision) ? asLong : null;
            case TIMESTAMP ->
                    TimestampData.isCompact(precision)
                            ? "%1$s.writeMilliseconds(%2$s.getLong(%3$d))"
                            : null;
            case STRING -> "%2$s.writeString(%3$d, %1$s)";
            default -> null;
        };
    }

    public void writeNull() {
        makeRoom();
        putNull();
        rowCount++;
    }

    public void writeBoolean(boolean value) {
        writeByte((byte) (value ? 1 : 0));
    }

    public void writeByte(byte value) {
        makeRoom();
        data.putByte(rowCount, value);
        rowCount++;
    }

    public void writeShort(short value) {
        makeRoom();
        data.putShort(rowCount, value);
        rowCount++;
    }

    public void writeInt(int value) {
        makeRoom();
        data.putInt(rowCount, value);
        rowCount++;
    }

    public void writeLong(long value) {
        makeRoom();
        data.putLong(rowCount, value);
        rowCount++;
    }

    public void writeFloat(float value) {
        writeInt(Float.floatToRawIntBits(value));
    }

    public void writeDouble(double value) {
        writeLong(Double.doubleToRawLongBits(value));
    }

    public void writeDecimal(@Nullable DecimalData value) {
        makeRoom();
        putDecimal(value);
        rowCount++;
    }

    public void writeTimestamp(@Nullable TimestampData value) {
        makeRoom();
        putTimestamp(value);
        rowCount++;
    }

    /** A timestamp. */
    public void writeMilliseconds(long value) {
        makeRoom();
        putTimestamp(value, 0);
        rowCount++;
    }

    /** A string that is the lowest bytes of a word. */
    void writeWord(long word, int length) {
        makeRoom();
        reserveString(length);
        data.putWord(stringBytes, length, word);
        endString(length);
        rowCount++;
    }

    void writeBytes(MemorySegment segment, int offset, int length) {
        makeRoom();
        putBytes(segment, offset, length);
        rowCount++;
    }

    public void writeString(StringData value) {
        makeRoom();
        putString((BinaryStringData) value);
        rowCount++;
    }

    public void writeBinary(byte[] value) {
        makeRoom();
        putBytes(value);
        rowCount++;
    }

    /**
     * The values so far, which the caller closes. The writer starts again, and expects as many.
     * This allocates only if nothing was written.
     */
    public HostColumn take() {
        prepareTake();
        ArrowBuf values = data.takeIfOwned();
        HostColumn column =
                new HostColumn(
                        type,
                        rowCount,
                        validity.takeIfOwned(),
                        offsets.takeIfOwned(),
                        values == null ? allocator.getEmpty() : values);
        expectedRows = withSlack(rowCount, DEFAULT_ROWS);
        expectedStringBytes = withSlack(stringBytes, FIRST_STRING_BYTES);
        close();
        return column;
    }

    /** Drops what was written. */
    @Override
    public void close() {
        validity.close();
        offsets.close();
        data.close();
        capacity = 0;
        rowCount = 0;
        stringBytes = 0;
    }

    int width() {
        return width;
    }

    int stringBytes() {
        return stringBytes;
    }

    /** Makes sure that {@link #take} cannot fail. */
    void prepareTake() {
        if (width == 0 && offsets.size() == 0) {
            offsets = RawBuffer.filled(allocator, Integer.BYTES, 0);
        }
    }

    /** Forgets the last value. */
    void undo() {
        rowCount--;
        if (validity.size() > 0) {
            validity.setBit(rowCount);
        }
        if (width == 0) {
            stringBytes = offsets.getInt(rowCount);
        }
    }

    private void makeRoom() {
        if (rowCount == capacity) {
            growRows();
        }
    }

    private void putNull() {
        if (validity.size() == 0) {
            growValidity(capacity);
        }
        validity.clearBit(rowCount);
        if (width == 0) {
            endString(0);
        } else {
            for (int i = 0; i < width; i++) {
                data.putByte((long) rowCount * width + i, (byte) 0);
            }
        }
    }

    private void putDecimal(@Nullable DecimalData value) {
        if (value == null) {
            putNull();
        } else if (width == Long.BYTES) {
            data.putLong(rowCount, value.toUnscaledLong());
        } else if (value.isCompact()) {
            putWide(value.toUnscaledLong(), value.toUnscaledLong() >> (Long.SIZE - 1));
        } else {
            putWideDecimal(value.toBigDecimal());
        }
    }

    private void putWideDecimal(BigDecimal value) {
        if (value.precision() > precision) {
            // Flink's binary row stores such a value and reads it back as null.
            putNull();
            return;
        }
        BigInteger unscaled = value.unscaledValue();
        long low = unscaled.longValue();
        boolean narrow = unscaled.bitLength() < Long.SIZE;
        putWide(low, narrow ? low >> (Long.SIZE - 1) : unscaled.shiftRight(Long.SIZE).longValue());
    }

    private void putTimestamp(@Nullable TimestampData value) {
        if (value == null) {
            putNull();
        } else {
            putTimestamp(value.getMillisecond(), value.getNanoOfMillisecond());
        }
    }

    private void putTimestamp(long milliseconds, int nanoseconds) {
        long whole = milliseconds * WideValues.NANOS_PER_MILLISECOND;
        long low = whole + nanoseconds;
        long high = Math.multiplyHigh(milliseconds, WideValues.NANOS_PER_MILLISECOND);
        putWide(low, Long.compareUnsigned(low, whole) < 0 ? high + 1 : high);
    }

    private void putWide(long low, long high) {
        data.putLong(2L * rowCount, low);
        data.putLong(2L * rowCount + 1, high);
    }

    private void putString(BinaryStringData value) {
        if (value.getBinarySection() == null) {
            putBytes(value.toString().getBytes(StandardCharsets.UTF_8));
            return;
        }
        MemorySegment[] segments = value.getSegments();
        if (segments.length == 1) {
            putBytes(segments[0], value.getOffset(), value.getSizeInBytes());
        } else {
            putBytes(value.toBytes());
        }
    }

    private void putBytes(MemorySegment segment, int offset, int length) {
        reserveString(length);
        data.copyFrom(segment, offset, stringBytes, length);
        endString(length);
    }

    private void putBytes(byte[] bytes) {
        reserveString(bytes.length);
        data.copyFrom(bytes, 0, stringBytes, bytes.length);
        endString(bytes.length);
    }

    private void endString(int length) {
        stringBytes += length;
        offsets.putInt(rowCount + 1L, stringBytes);
    }

    private void reserveString(int length) {
        long needed = (long) stringBytes + length;
        if (needed > data.size()) {
            ColumnTooLongException.checkBytes(needed);
            long wanted = Math.max(Math.max(needed, expectedStringBytes), 2 * data.size());
            data = data.grow(allocator, Math.min(wanted, Integer.MAX_VALUE));
        }
    }

    private void growRows() {
        ColumnTooLongException.checkRows(capacity + 1L);
        int rows = (int) Math.min(Math.max(expectedRows, 2L * capacity), Integer.MAX_VALUE);
        if (validity.size() > 0) {
            growValidity(rows);
        }
        if (width == 0) {
            offsets = offsets.grow(allocator, (rows + 1L) * Integer.BYTES);
            offsets.putInt(0, 0);
        } else {
            data = data.grow(allocator, (long) rows * width);
        }
        capacity = rows;
    }

    /** Bits are set ahead of the rows, so that only a NULL touches them. */
    private void growValidity(int rows) {
        long before = validity.size();
        validity = validity.grow(allocator, (rows + 7L) / 8);
        validity.fill(before, validity.size() - before, -1);
    }

    private static int withSlack(int count, int least) {
        return (int) Math.min(Math.max(least, count + count / 8L), Integer.MAX_VALUE);
    }
}
