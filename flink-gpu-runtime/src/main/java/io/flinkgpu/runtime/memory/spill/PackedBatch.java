package io.flinkgpu.runtime.memory.spill;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.CompositeBytes;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.WireFormat;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * A spilled batch, in host memory or in a file. It is not thread-safe, so its owner has to lock it.
 */
@Internal
public interface PackedBatch extends AutoCloseable {
    /**
     * What the function makes of the host columns, which it borrows, all together or one by one.
     * The caller closes the result.
     */
    Batch unpack(List<LogicalType> types, BufferAllocator allocator, UnaryOperator<Batch> copy);

    /** Whether keeping it costs no host memory. */
    default boolean isOnDisk() {
        return false;
    }

    /** Whether something else has deleted a file of it. */
    default boolean isLost() {
        return false;
    }

    @Override
    void close();

    /** A batch in host memory. */
    interface InHost extends PackedBatch {
        /** In the wire format, and valid until this is closed. */
        CompositeBytes bytes();
    }

    /** A large batch, of which each column was spilled by itself. */
    record ByColumn(List<PackedBatch> columns) implements PackedBatch {
        @Override
        public Batch unpack(
                List<LogicalType> types, BufferAllocator allocator, UnaryOperator<Batch> copy) {
            try (Scope scope = new Scope()) {
                List<Batch> parts =
                        IntStream.range(0, types.size())
                                .mapToObj(
                                        i ->
                                                scope.own(
                                                        columns.get(i)
                                                                .unpack(
                                                                        List.of(types.get(i)),
                                                                        allocator,
                                                                        copy)))
                                .toList();
                return Batch.build(
                        parts.size(),
                        parts.get(0).rowCount(),
                        i -> parts.get(i).column(0).retain());
            }
        }

        @Override
        public boolean isOnDisk() {
            return columns.stream().allMatch(PackedBatch::isOnDisk);
        }

        @Override
        public boolean isLost() {
            return columns.stream().anyMatch(PackedBatch::isLost);
        }

        @Override
        public void close() {
            try (Scope scope = new Scope()) {
                columns.forEach(scope::own);
            }
        }
    }

    /** In host memory, as the columns that a device gave. */
    record Columns(Batch batch) implements InHost {
        @Override
        public Batch unpack(
                List<LogicalType> types, BufferAllocator allocator, UnaryOperator<Batch> copy) {
            return copy.apply(batch);
        }

        @Override
        public CompositeBytes bytes() {
            return WireFormat.view(batch);
        }

        @Override
        public void close() {
            batch.close();
        }
    }

    /** In host memory, in the wire format. */
    record InMemory(ArrowBuf buffer, long length) implements InHost {
        @Override
        public Batch unpack(
                List<LogicalType> types, BufferAllocator allocator, UnaryOperator<Batch> copy) {
            try (Batch host = WireFormat.unpack(bytes(), types, allocator)) {
                return copy.apply(host);
            }
        }

        @Override
        public CompositeBytes bytes() {
            return CompositeBytes.of(buffer, length);
        }

        @Override
        public void close() {
            buffer.close();
        }
    }

    /** On disk, in the wire format. */
    record OnDisk(SpillFile file) implements PackedBatch {
        @Override
        public Batch unpack(
                List<LogicalType> types, BufferAllocator allocator, UnaryOperator<Batch> copy) {
            try (Batch host = file.read(types, allocator)) {
                return copy.apply(host);
            }
        }

        @Override
        public boolean isOnDisk() {
            return true;
        }

        @Override
        public boolean isLost() {
            return file.isDeleted();
        }

        @Override
        public void close() {
            file.close();
        }
    }
}
