package io.flinkgpu.adapter.arrow;

import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Maps Flink's types to the Arrow types in which the plugin gives them out. */
@Internal
public final class ArrowTypes {
    private ArrowTypes() {}

    /**
     * @throws ValidationException if a column has a type with no Arrow vector here
     */
    public static Schema schema(RowType row) {
        return new Schema(
                row.getFields().stream()
                        .map(column -> field(column.getName(), column.getType(), column))
                        .toList());
    }

    /** The parts of lists and maps have the names that Arrow's own libraries give them. */
    private static Field field(String name, LogicalType type, RowType.RowField column) {
        List<Field> children = new ArrayList<>();
        ArrowType stored = of(type, column);
        if (type instanceof RowType row) {
            // The fields of a NULL row are NULL.
            for (RowType.RowField part : row.getFields()) {
                LogicalType declared = part.getType();
                children.add(
                        field(
                                part.getName(),
                                declared.copy(declared.isNullable() || row.isNullable()),
                                column));
            }
        } else if (type instanceof ArrayType array) {
            children.add(field("item", array.getElementType(), column));
        } else if (stored instanceof ArrowType.Map) {
            List<LogicalType> entry = PhysicalType.partTypes(type);
            children.add(
                    new Field(
                            "entries",
                            FieldType.notNullable(ArrowType.Struct.INSTANCE),
                            List.of(
                                    field("key", entry.get(0).copy(false), column),
                                    field("value", entry.get(1), column))));
        }
        return new Field(name, new FieldType(type.isNullable(), stored, null), children);
    }

    private static ArrowType of(LogicalType type, RowType.RowField column) {
        if (PhysicalType.isNested(type)) {
            return switch (type.getTypeRoot()) {
                case ROW -> ArrowType.Struct.INSTANCE;
                case ARRAY -> ArrowType.List.INSTANCE;
                default -> new ArrowType.Map(false);
            };
        }
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> ArrowType.Bool.INSTANCE;
            case TINYINT, SMALLINT, INTEGER, BIGINT ->
                    new ArrowType.Int(PhysicalType.of(type).width() * Byte.SIZE, true);
            case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
            case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
            case DECIMAL ->
                    new ArrowType.Decimal(
                            LogicalTypeChecks.getPrecision(type),
                            LogicalTypeChecks.getScale(type),
                            128);
            case CHAR, VARCHAR -> ArrowType.Utf8.INSTANCE;
            case BINARY, VARBINARY -> ArrowType.Binary.INSTANCE;
            case DATE -> new ArrowType.Date(DateUnit.DAY);
            case TIME_WITHOUT_TIME_ZONE -> new ArrowType.Time(TimeUnit.MILLISECOND, Integer.SIZE);
            case TIMESTAMP_WITHOUT_TIME_ZONE -> new ArrowType.Timestamp(unit(type), null);
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> new ArrowType.Timestamp(unit(type), "UTC");
            default ->
                    throw new ValidationException(
                            "The column %s has the type %s, which flink-gpu does not convert to or from Arrow. Cast it, or leave it out."
                                    .formatted(
                                            column.getName(), column.getType().asSummaryString()));
        };
    }

    private static TimeUnit unit(LogicalType timestamp) {
        int digits = LogicalTypeChecks.getPrecision(timestamp);
        return digits <= 3
                ? TimeUnit.MILLISECOND
                : digits <= 6 ? TimeUnit.MICROSECOND : TimeUnit.NANOSECOND;
    }

    static long nanoseconds(TimeUnit unit) {
        return switch (unit) {
            case SECOND -> 1_000_000_000;
            case MILLISECOND -> 1_000_000;
            case MICROSECOND -> 1_000;
            case NANOSECOND -> 1;
        };
    }
}
