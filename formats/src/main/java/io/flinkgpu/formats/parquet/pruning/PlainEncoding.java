package io.flinkgpu.formats.parquet.pruning;

import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.signature.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Encodes a literal as the bytes that a Parquet file would store for it, so that it can be looked
 * up in a Bloom filter.
 */
final class PlainEncoding {
    private static final char REPLACEMENT_CHARACTER = 0xFFFD;

    private PlainEncoding() {}

    /**
     * The plain encoding, without a length, of the only stored value that equals a literal. There
     * is none for floats, where two zeros are equal and a comparison may round; for timestamps,
     * which move with the zone; and for decimals of variable length, which a writer may pad.
     *
     * @param declared the type of a column that Flink reads as it is stored
     */
    static Optional<byte[]> equalTo(Literal literal, LogicalType declared, PrimitiveType stored) {
        if (literal.value() instanceof String text) {
            // A join's key has that character where its bytes are not UTF-8.
            boolean exact =
                    Types.isText(declared)
                            && text.indexOf(REPLACEMENT_CHARACTER) < 0
                            && StandardCharsets.UTF_8.newEncoder().canEncode(text);
            return exact ? Optional.of(text.getBytes(StandardCharsets.UTF_8)) : Optional.empty();
        }
        return unscaled(literal, declared)
                .flatMap(
                        value ->
                                switch (stored.getPrimitiveTypeName()) {
                                    case INT32 -> bytes(value, Integer.BYTES, false);
                                    case INT64 -> bytes(value, Long.BYTES, false);
                                    case FIXED_LEN_BYTE_ARRAY ->
                                            bytes(value, stored.getTypeLength(), true);
                                    default -> Optional.empty();
                                });
    }

    /** Flink takes a decimal's stored digits at the declared scale, whatever the file says. */
    private static Optional<BigInteger> unscaled(Literal literal, LogicalType declared) {
        boolean comparable =
                Types.isExact(declared)
                        ? Types.isExact(literal.type())
                        : (Types.isDate(declared) || Types.isTime(declared))
                                && literal.type().is(declared.getTypeRoot());
        if (!comparable || literal.value() == null) {
            return Optional.empty();
        }
        BigDecimal digits =
                new BigDecimal(literal.value().toString())
                        .scaleByPowerOfTen(Types.scale(declared) - Types.scale(literal.type()));
        return digits.stripTrailingZeros().scale() <= 0
                ? Optional.of(digits.toBigIntegerExact())
                : Optional.empty();
    }

    private static Optional<byte[]> bytes(BigInteger value, int length, boolean bigEndian) {
        if (value.bitLength() >= length * Byte.SIZE) {
            return Optional.empty();
        }
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[bigEndian ? length - 1 - i : i] = value.shiftRight(i * Byte.SIZE).byteValue();
        }
        return Optional.of(bytes);
    }
}
