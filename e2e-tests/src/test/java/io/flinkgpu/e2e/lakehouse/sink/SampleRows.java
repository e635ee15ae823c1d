package io.flinkgpu.e2e.lakehouse.sink;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;

/**
 * Rows of any type whose values rise with their ids, from below zero and before 1970, so that a
 * file's bounds say something. Every tenth row has NULL wherever it can, but for its id.
 */
final class SampleRows {
    static final int COUNT = 2000;

    private SampleRows() {}

    static List<Row> of(RowType type) {
        return IntStream.range(0, COUNT).mapToObj(id -> row(type, id)).toList();
    }

    private static Row row(RowType type, int id) {
        return Row.of(
                type.getFields().stream()
                        .map(field -> field(field.getName(), field.getType(), id))
                        .toArray());
    }

    /** Some names ask for particular values. */
    private static Object field(String name, LogicalType type, int id) {
        if (id % 10 == 9 && type.isNullable() && !name.equals("id")) {
            return null;
        }
        return switch (name) {
            case "id" -> id;
            case "k" -> "k/" + id * 7 % 3;
            case "nothing" -> null;
            case "nan" -> id == COUNT - 2 ? Double.NaN : id;
            case "from_zero" -> (double) id;
            case "zero" -> id == 1 ? -0.0 : id;
            default -> value(type, id);
        };
    }

    private static Object value(LogicalType type, int id) {
        int n = id - COUNT / 3;
        List<LogicalType> children = type.getChildren();
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> n > 0;
            case TINYINT -> (byte) (n / 12);
            case SMALLINT -> (short) (n * 20);
            case INTEGER -> n * 1_000_003;
            case BIGINT -> n * 0x9e3779b97f4a7L;
            case FLOAT -> n + 0.5f;
            case DOUBLE -> n + 0.1;
            case CHAR, VARCHAR ->
                    String.format(Locale.ROOT, "%05d ß and more than 16 characters", id);
            case VARBINARY -> new byte[] {(byte) (id / 8), (byte) id};
            case DECIMAL -> decimal((DecimalType) type, n);
            case DATE -> LocalDate.ofEpochDay(n);
            case TIME_WITHOUT_TIME_ZONE -> LocalTime.ofSecondOfDay(id * 40L);
            case TIMESTAMP_WITHOUT_TIME_ZONE ->
                    LocalDateTime.ofInstant(instant(type, n), ZoneOffset.UTC);
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> instant(type, n);
            case ROW -> row((RowType) type, id + id % 2 * 8);
            case ARRAY -> array(children.get(0), id);
            case MAP ->
                    Collections.singletonMap(
                            value(children.get(0), id), field("value", children.get(1), id + 1));
            default -> throw new IllegalArgumentException(type.toString());
        };
    }

    private static BigDecimal decimal(DecimalType type, int n) {
        BigInteger step =
                BigInteger.TEN.pow(type.getPrecision()).divide(BigInteger.valueOf(COUNT + 1));
        return new BigDecimal(step.multiply(BigInteger.valueOf(n)), type.getScale());
    }

    /** INT96, which Paimon takes for over six digits, is left to the CPU for other fractions. */
    private static Instant instant(LogicalType type, int n) {
        int digits = LogicalTypeChecks.getPrecision(type);
        long nanos = digits <= 3 ? 7_000_000 : digits > 6 && n <= 0 ? 0 : 7_007_000;
        return Instant.ofEpochSecond(n * 100L, nanos);
    }

    private static Object[] array(LogicalType element, int id) {
        Class<?> external =
                TypeConversions.fromLogicalToDataType(element.copy(true)).getConversionClass();
        Object[] values = (Object[]) java.lang.reflect.Array.newInstance(external, id % 3);
        for (int i = 0; i < values.length; i++) {
            values[i] = field("element", element, id + i);
        }
        return values;
    }
}
