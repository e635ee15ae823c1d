package io.flinkgpu.runtime.calc;

import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.host.column.ColumnBuilder;
import io.flinkgpu.runtime.expression.Expression;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * Computes the SHA-2 functions over a column on the CPU, since cuDF's Java API lacks them. It
 * writes the digits straight into a column, where Flink's code would create a string and a row for
 * each hash.
 */
@Internal
public final class Sha2Loops {
    private static final Set<String> FUNCTIONS = Set.of("SHA224", "SHA256", "SHA384", "SHA512");

    /** The two hexadecimal digits of each byte, the first lowest. */
    private static final int[] DIGITS =
            IntStream.range(0, 1 << Byte.SIZE)
                    .map(
                            value ->
                                    HexFormat.of().toHighHexDigit(value)
                                            | (HexFormat.of().toLowHexDigit(value) << Byte.SIZE))
                    .toArray();

    private Sha2Loops() {}

    /** Whether there is a loop for a call whose arguments are columns and literals. */
    public static boolean supports(Expression.Call call) {
        return algorithm(call).isPresent()
                && call.arguments().get(0) instanceof Expression.ColumnReference text
                && text.type().is(LogicalTypeFamily.CHARACTER_STRING);
    }

    private static Optional<String> algorithm(Expression.Call call) {
        List<Expression> arguments = call.arguments();
        String name = arguments.size() == 1 ? call.function() : "";
        if (call.function().equals("SHA2")
                && arguments.size() == 2
                && arguments.get(1) instanceof Expression.Literal bits) {
            name = "SHA" + bits.value();
        }
        return Optional.of(name).filter(FUNCTIONS::contains).map(sha -> sha.replace("SHA", "SHA-"));
    }

    /** A column for the rows of the run, which the caller closes. */
    static Column evaluate(
            Expression.Call call,
            HostArguments arguments,
            HostArguments.Run run,
            BufferAllocator allocator) {
        MessageDigest digest = digest(algorithm(call).orElseThrow());
        int index = ((Expression.ColumnReference) call.arguments().get(0)).index();
        ColumnReader texts = new ColumnReader(arguments.values().column(index));
        IntPredicate selected = arguments.selection();
        try (ColumnBuilder column = new ColumnBuilder(allocator, call.type(), run.rowCount())) {
            RawBuffer offsets = column.allocateOffsets();
            RawBuffer digits =
                    column.allocateStrings(2L * digest.getDigestLength() * run.valueCount());
            int value = run.firstValue();
            int pairs = 0;
            for (int row = 0; row < run.rowCount(); row++) {
                boolean called = selected.test(run.from() + row);
                if (called && !texts.isNull(value)) {
                    byte[] text = texts.data().toArray(texts.start(value), texts.length(value));
                    for (byte part : digest.digest(text)) {
                        digits.putShort(pairs++, (short) DIGITS[Byte.toUnsignedInt(part)]);
                    }
                } else {
                    column.setNull(row);
                }
                offsets.putInt(row + 1L, 2 * pairs);
                value += called ? 1 : 0;
            }
            return column.build();
        }
    }

    private static MessageDigest digest(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("This JVM's security providers lack " + algorithm, e);
        }
    }
}
