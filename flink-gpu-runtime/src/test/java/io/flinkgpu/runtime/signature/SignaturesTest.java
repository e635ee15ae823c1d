package io.flinkgpu.runtime.signature;

import static io.flinkgpu.runtime.signature.Calls.BIGINT;
import static io.flinkgpu.runtime.signature.Calls.BOOLEAN;
import static io.flinkgpu.runtime.signature.Calls.DATE;
import static io.flinkgpu.runtime.signature.Calls.DOUBLE;
import static io.flinkgpu.runtime.signature.Calls.FLOAT;
import static io.flinkgpu.runtime.signature.Calls.INT;
import static io.flinkgpu.runtime.signature.Calls.INTERVAL;
import static io.flinkgpu.runtime.signature.Calls.STRING;
import static io.flinkgpu.runtime.signature.Calls.TIME;
import static io.flinkgpu.runtime.signature.Calls.TIMESTAMP;
import static io.flinkgpu.runtime.signature.Calls.call;
import static io.flinkgpu.runtime.signature.Calls.cast;
import static io.flinkgpu.runtime.signature.Calls.decimal;
import static io.flinkgpu.runtime.signature.Calls.integer;
import static io.flinkgpu.runtime.signature.Calls.nullOf;
import static io.flinkgpu.runtime.signature.Calls.symbol;
import static io.flinkgpu.runtime.signature.Calls.test;
import static io.flinkgpu.runtime.signature.Calls.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.expression.Expression;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.CharType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SignaturesTest {
    private static Expression column(LogicalType type) {
        return new Expression.ColumnReference(0, type);
    }

    @Test
    void tellsTheFormsOfOneOperatorApart() {
        assertThat(Signatures.find(call("-", INT, column(INT), integer(1))))
                .contains(ArithmeticSignature.SUBTRACT);
        assertThat(Signatures.find(call("-", INT, column(INT))))
                .contains(ArithmeticSignature.NEGATE);
        assertThat(Signatures.find(call("-", DATE, column(DATE), column(INTERVAL))))
                .contains(TimeSignature.SUBTRACT_INTERVAL);
        assertThat(Signatures.unsupportedReason(call("-", INT, column(INT)))).isEmpty();
    }

    @Test
    void namesAnUnknownFunction() {
        assertThat(Signatures.unsupportedReason(call("UNHEX", STRING, column(STRING))))
                .contains("UNHEX has no kernel");
    }

    @Test
    void saysWhatAKnownFunctionTakes() {
        assertThat(Signatures.unsupportedReason(test("SIMILAR TO", column(STRING), column(STRING))))
                .contains(
                        "SIMILAR TO has no kernel from (STRING) to BOOLEAN: it takes text and a literal pattern");
    }

    @Test
    void ignoresCallsAmongTheArguments() {
        assertThat(
                        Signatures.unsupportedReason(
                                test("IS NULL", call("UNHEX", STRING, column(STRING)))))
                .isEmpty();
    }

    static Stream<Expression.Call> inexactCalls() {
        return Stream.of(
                cast(column(DOUBLE), new DecimalType(38, 18)),
                cast(column(DOUBLE), STRING),
                cast(column(STRING), FLOAT),
                cast(column(TIME), STRING),
                call("POWER", DOUBLE, column(DOUBLE), integer(3)),
                call("ROUND", DOUBLE, column(DOUBLE), column(INT)),
                call("LTRIM", STRING, column(STRING), text(" a")),
                call("REGEXP_REPLACE", STRING, column(STRING), text("a*"), text("")),
                call("DATE_FORMAT", STRING, column(TIMESTAMP), text("dd MMM")),
                call("TO_DATE", DATE, column(STRING), text("d/M/yyyy")),
                call("TO_DATE", DATE, column(STRING), text("yy-yy-MM-dd")),
                call("FROM_UNIXTIME", STRING, column(INT), text("ss.S")),
                call("JSON_VALUE", STRING, column(STRING), text("$.a[*]")),
                call("CASE", new CharType(2), column(BOOLEAN), text("a"), text("bb")),
                test("=", column(FLOAT), column(DOUBLE)),
                test("<", column(TIMESTAMP), column(new LocalZonedTimestampType(9))),
                test("=", column(DATE), text("2020-01-01")),
                test("IN", column(DOUBLE), integer(1)),
                test("IN", column(INT), nullOf(INT)),
                test("IN", column(new DecimalType(38, 0)), decimal("0.5")),
                test("<", column(new ArrayType(INT)), column(new ArrayType(INT))),
                call("ARRAY_MAX", new VarBinaryType(), column(new ArrayType(new VarBinaryType()))),
                call("ITEM", INT, column(new MapType(INT, INT)), column(BIGINT)),
                test("LIKE", column(STRING), text("a!b"), text("!")),
                call("EXTRACT", BIGINT, symbol("HOUR"), column(DATE)));
    }

    @ParameterizedTest
    @MethodSource("inexactCalls")
    void refusesWhatNoKernelDoesExactly(Expression.Call call) {
        assertThat(Signatures.unsupportedReason(call))
                .get()
                .asString()
                .startsWith(call.function() + " has no kernel from");
    }
}
