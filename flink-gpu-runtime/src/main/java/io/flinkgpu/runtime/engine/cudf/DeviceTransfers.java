package io.flinkgpu.runtime.engine.cudf;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * Moves batches between host and device. Both sides have the same layout, so only buffers are
 * copied, except that timestamps may be narrow on the device.
 */
final class DeviceTransfers {
    /** cuDF reads a validity mask in blocks of this size. */
    private static final long VALIDITY_BLOCK_BYTES = 64;

    private DeviceTransfers() {}

    static Batch upload(Batch hostBatch) {
        try (PinnedStaging staging = new PinnedStaging(hostBatch.byteSize())) {
            return Batch.build(
                    hostBatch.columnCount(),
                    hostBatch.rowCount(),
                    i -> uploadNarrowing((HostColumn) hostBatch.column(i), staging));
        }
    }

    private static CudfColumn uploadNarrowing(HostColumn column, PinnedStaging staging) {
        if (!column.type().is(LogicalTypeFamily.TIMESTAMP)
                || !fitsNarrow(new ColumnReader(column))) {
            return upload(column, staging);
        }
        try (Workspace work = new Workspace()) {
            return work.export(
                    column.type(),
                    work.cast(CudfColumn.vector(work.own(upload(column, staging))), DType.INT64));
        }
    }

    private static boolean fitsNarrow(ColumnReader timestamps) {
        for (int row = 0, rows = timestamps.rowCount(); row < rows; row++) {
            if (timestamps.high(row) != timestamps.low(row) >> (Long.SIZE - 1)
                    && !timestamps.isNull(row)) {
                return false;
            }
        }
        return true;
    }

    private static CudfColumn upload(HostColumn column, PinnedStaging staging) {
        try (Scope buffers = new Scope();
                Scope views = new Scope()) {
            List<DeviceMemoryBuffer> all = new ArrayList<>();
            Node root =
                    upload(
                            column,
                            staging,
                            length -> {
                                DeviceMemoryBuffer buffer =
                                        buffers.own(DeviceMemoryBuffer.allocate(length));
                                all.add(buffer);
                                return buffer;
                            });
            long[] children =
                    root.children().stream()
                            .mapToLong(child -> child.view(views).getNativeView())
                            .toArray();
            all.removeIf(
                    buffer ->
                            buffer == root.data()
                                    || buffer == root.validity()
                                    || buffer == root.offsets());
            // The vector takes the buffers over, even if its constructor fails.
            buffers.transfer();
            return CudfColumn.wrap(
                    column.type(),
                    new ColumnVector(
                            root.type(),
                            root.rows(),
                            Optional.of(root.nulls()),
                            root.data(),
                            root.validity(),
                            root.offsets(),
                            all,
                            children));
        }
    }

    /** The device buffers of a column or of one of its children. */
    private record Node(
            DType type,
            int rows,
            long nulls,
            @Nullable DeviceMemoryBuffer validity,
            @Nullable DeviceMemoryBuffer offsets,
            @Nullable DeviceMemoryBuffer data,
            List<Node> children) {
        ColumnView view(Scope owner) {
            if (children.isEmpty()) {
                return owner.own(
                        new ColumnView(type, rows, Optional.of(nulls), data, validity, offsets));
            }
            ColumnView[] views =
                    children.stream().map(child -> child.view(owner)).toArray(ColumnView[]::new);
            return owner.own(
                    new ColumnView(type, rows, Optional.of(nulls), validity, offsets, views));
        }
    }

    private static Node upload(
            HostColumn column, PinnedStaging staging, LongFunction<DeviceMemoryBuffer> allocator) {
        int rows = column.rowCount();
        ArrowBuf hostValidity = column.validity();
        long nulls = hostValidity == null ? 0 : countNulls(hostValidity, rows);
        DeviceMemoryBuffer validity = null;
        if (hostValidity != null && nulls > 0) {
            long length = validityBytes(rows);
            long blocks = (length + VALIDITY_BLOCK_BYTES - 1) / VALIDITY_BLOCK_BYTES;
            validity = allocator.apply(blocks * VALIDITY_BLOCK_BYTES);
            staging.toDevice(hostValidity, validity, length);
        }
        DeviceMemoryBuffer offsets = null;
        if (column.physicalType().hasOffsets() && rows > 0) {
            offsets = allocator.apply(offsetBytes(rows));
            staging.toDevice(column.offsets(), offsets, offsets.getLength());
        }
        DeviceMemoryBuffer data = null;
        if (rows > 0 && column.dataLength() > 0) {
            data = allocator.apply(column.dataLength());
            staging.toDevice(column.data(), data, data.getLength());
        }
        List<Node> children =
                column.children().stream().map(child -> upload(child, staging, allocator)).toList();
        return new Node(
                CudfTypes.of(column.type()), rows, nulls, validity, offsets, data, children);
    }

    private static long countNulls(ArrowBuf validity, int rows) {
        long values = 0;
        int words = rows / Long.SIZE;
        for (long word = 0; word < words; word++) {
            values += Long.bitCount(validity.getLong(word * Long.BYTES));
        }
        for (int row = words * Long.SIZE; row < rows; row++) {
            values += (validity.getByte(row / Byte.SIZE) >> (row % Byte.SIZE)) & 1;
        }
        return rows - values;
    }

    static Batch download(Batch batch, BufferAllocator allocator) {
        try (PinnedStaging staging = new PinnedStaging(batch.byteSize());
                Batch copy =
                        Batch.build(
                                batch.columnCount(),
                                batch.rowCount(),
                                i ->
                                        download(
                                                batch.column(i).type(),
                                                CudfColumn.vector(batch.column(i)),
                                                allocator,
                                                staging))) {
            staging.flush();
            return copy.retain();
        }
    }

    private static HostColumn download(
            LogicalType type, ColumnView vector, BufferAllocator allocator, PinnedStaging staging) {
        int rows = (int) vector.getRowCount();
        try (Scope buffers = new Scope()) {
            ArrowBuf validity = null;
            if (vector.getNullCount() > 0) {
                validity = buffers.own(allocator.buffer(validityBytes(rows)));
                staging.toHost(vector.getValid(), validity, validityBytes(rows));
            }
            ArrowBuf offsets = null;
            if (PhysicalType.of(type).hasOffsets()) {
                offsets = buffers.own(allocator.buffer(offsetBytes(rows)));
                if (rows == 0) {
                    offsets.setInt(0, 0);
                } else {
                    staging.toHost(vector.getOffsets(), offsets, offsetBytes(rows));
                }
            }
            List<HostColumn> children = new ArrayList<>();
            for (LogicalType childType : PhysicalType.childTypes(type)) {
                try (ColumnView child = vector.getChildColumnView(children.size())) {
                    children.add(buffers.own(download(childType, child, allocator, staging)));
                }
            }
            HostColumn result;
            if (rows > 0 && CudfColumn.isNarrow(type, vector)) {
                ArrowBuf data = buffers.own(allocator.buffer(2L * Long.BYTES * rows));
                downloadWidening(vector.getData(), data, rows, staging);
                result = new HostColumn(type, rows, validity, null, data);
            } else if (children.isEmpty()) {
                BaseDeviceMemoryBuffer deviceData = vector.getData();
                ArrowBuf data =
                        buffers.own(
                                allocator.buffer(deviceData == null ? 0 : deviceData.getLength()));
                if (deviceData != null) {
                    staging.toHost(deviceData, data, deviceData.getLength());
                }
                result = new HostColumn(type, rows, validity, offsets, data);
            } else if (offsets == null) {
                result = HostColumn.struct(type, rows, validity, children);
            } else {
                staging.flush(); // The column checks its offsets against its elements.
                result = HostColumn.list(type, rows, validity, offsets, children.get(0));
            }
            buffers.transfer();
            return result;
        }
    }

    /**
     * Widens on the host, in place, since a download that spills may not allocate on the device.
     */
    private static void downloadWidening(
            BaseDeviceMemoryBuffer narrow, ArrowBuf target, int rows, PinnedStaging staging) {
        long half = (long) Long.BYTES * rows;
        staging.toHost(narrow, target.slice(half, half), half);
        staging.flush();
        RawBuffer words = RawBuffer.borrow(target);
        for (long row = 0; row < rows; row++) {
            long value = words.getLong(rows + row);
            words.putLong(2 * row, value);
            words.putLong(2 * row + 1, value >> (Long.SIZE - 1));
        }
    }

    private static long validityBytes(int rows) {
        return (rows + 7L) / Byte.SIZE;
    }

    private static long offsetBytes(int rows) {
        return (rows + 1L) * Integer.BYTES;
    }
}
