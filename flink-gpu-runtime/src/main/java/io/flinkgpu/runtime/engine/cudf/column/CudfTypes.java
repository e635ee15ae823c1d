package io.flinkgpu.runtime.engine.cudf.column;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.HostColumnVector;
import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Maps Flink's types to the cuDF types that hold them. The cuDF type follows from the {@link
 * PhysicalType} and the decimal scale, booleans aside: a DATE is an INT32, a timestamp is a
 * DECIMAL128 of scale 0 that counts nanoseconds, and a binary string is a STRING. A map is a LIST
 * of STRUCTs.
 */
@Internal
public final class CudfTypes {
    public static final LogicalType ROW_NUMBER = new IntType(false);

    private CudfTypes() {}

    public static DType of(LogicalType type) {
        int scale = type instanceof DecimalType decimal ? decimal.getScale() : 0;
        return switch (PhysicalType.of(type)) {
            case INT8 -> type.is(LogicalTypeRoot.BOOLEAN) ? DType.BOOL8 : DType.INT8;
            case INT16 -> DType.INT16;
            case INT32 -> DType.INT32;
            case INT64 -> type.is(LogicalTypeRoot.DECIMAL) ? decimal64(scale) : DType.INT64;
            case INT128 -> decimal128(scale);
            case FLOAT32 -> DType.FLOAT32;
            case FLOAT64 -> DType.FLOAT64;
            case BYTES -> DType.STRING;
            case LIST -> DType.LIST;
            case STRUCT -> DType.STRUCT;
        };
    }

    /** The type with those of its children, all nullable. */
    public static HostColumnVector.DataType tree(LogicalType type) {
        List<HostColumnVector.DataType> children =
                PhysicalType.childTypes(type).stream().map(CudfTypes::tree).toList();
        return switch (PhysicalType.of(type)) {
            case LIST -> new HostColumnVector.ListType(true, children.get(0));
            case STRUCT -> new HostColumnVector.StructType(true, children);
            default -> new HostColumnVector.BasicType(true, of(type));
        };
    }

    /** Whether a column and all its children have the types that hold this one. */
    public static boolean holds(ColumnView column, LogicalType type) {
        List<LogicalType> children = PhysicalType.childTypes(type);
        if (!column.getType().equals(of(type)) || column.getNumChildren() != children.size()) {
            return false;
        }
        for (int i = 0; i < children.size(); i++) {
            try (ColumnView child = column.getChildColumnView(i)) {
                if (!holds(child, children.get(i))) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Takes SQL's scale, of which cuDF's is the negative. */
    public static DType decimal64(int scale) {
        return DType.create(DType.DTypeEnum.DECIMAL64, -scale);
    }

    /** Takes SQL's scale, of which cuDF's is the negative. */
    public static DType decimal128(int scale) {
        return DType.create(DType.DTypeEnum.DECIMAL128, -scale);
    }
}
