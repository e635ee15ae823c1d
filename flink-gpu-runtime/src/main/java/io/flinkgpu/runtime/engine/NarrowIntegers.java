package io.flinkgpu.runtime.engine;

import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.SmallIntType;
import org.apache.flink.table.types.logical.TinyIntType;

/** Chooses the type for {@link Engine#narrow}, in the same way for both engines. */
@Internal
public final class NarrowIntegers {
    private NarrowIntegers() {}

    /**
     * The narrowest of TINYINT, SMALLINT and INT that holds a column's values, if that saves
     * anything. Only a column of 32-bit or 64-bit integers is asked for its bounds.
     */
    public static Optional<LogicalType> typeFor(
            LogicalType type, LongSupplier least, LongSupplier greatest) {
        PhysicalType stored = PhysicalType.of(type);
        if (stored != PhysicalType.INT32 && stored != PhysicalType.INT64) {
            return Optional.empty();
        }
        // A negative number needs as many bits as its complement, and all need one for the sign.
        long largest = Math.max(~least.getAsLong(), greatest.getAsLong());
        int bits = Long.SIZE - Long.numberOfLeadingZeros(largest) + 1;
        return Stream.of(new TinyIntType(), new SmallIntType(), new IntType())
                .filter(narrow -> bits <= Byte.SIZE * PhysicalType.of(narrow).width())
                .filter(narrow -> PhysicalType.of(narrow).width() < stored.width())
                .findFirst()
                .map(narrow -> narrow.copy(type.isNullable()));
    }
}
