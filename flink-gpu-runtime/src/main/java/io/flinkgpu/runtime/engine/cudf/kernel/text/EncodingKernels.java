package io.flinkgpu.runtime.engine.cudf.kernel.text;

import static io.flinkgpu.runtime.engine.cudf.kernel.operand.LookupTable.BYTE_VALUES;
import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import io.flinkgpu.runtime.signature.EncodingSignature;
import io.flinkgpu.runtime.signature.Signature;
import io.flinkgpu.runtime.signature.pattern.Regex;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;

/** The GPU kernels for hashes, character codes, URLs and IP addresses. */
@Internal
public final class EncodingKernels {

    private static final int ADDRESS_BYTES = 4;
    private static final Regex ADDRESS = Regex.of("^\\d{1,3}(\\.\\d{1,3}){3}\\z");
    private static final Regex WELL_ESCAPED = Regex.of("^([^%]|%[0-9A-Fa-f]{2})*\\z");
    private static final Regex PLAIN_AUTHORITY =
            Regex.of("^https?://[\\w.-]+(:\\d{1,5})?([/?#]|\\z)");

    private static final Map<String, Regex> URL_PARTS =
            Map.of(
                    "PROTOCOL", Regex.of("^([a-z]+)", 1),
                    "AUTHORITY", Regex.of("^[a-z]+://([^/?#]+)", 1),
                    "HOST", Regex.of("^[a-z]+://([^:/?#]+)", 1),
                    "PATH", Regex.of("^[a-z]+://[^/?#]+([^?#]*)", 1),
                    "FILE", Regex.of("^[a-z]+://[^/?#]+([^#]*)", 1),
                    "REF", Regex.of("#(.*)", 1));

    private static final Map<String, String> BITS_OF_DIGITS =
            IntStream.range(0, 16)
                    .boxed()
                    .collect(
                            Collectors.toMap(
                                    digit -> Integer.toHexString(digit).toUpperCase(Locale.ROOT),
                                    digit -> Integer.toBinaryString(16 + digit).substring(1)));

    public static final Map<Signature, Kernel> KERNELS =
            Map.ofEntries(
                    StringKernels.text(
                            EncodingSignature.MD5, frame -> hash(frame, ColumnVector::md5Hash)),
                    StringKernels.text(
                            EncodingSignature.SHA1, frame -> hash(frame, ColumnVector::sha1Hash)),
                    StringKernels.text(
                            EncodingSignature.TO_BASE64,
                            frame -> Base64Codec.encode(Text.raw(frame, frame.argument(0)))),
                    StringKernels.text(EncodingSignature.FROM_BASE64, Base64Codec::decode),
                    StringKernels.text(
                            EncodingSignature.HEXADECIMAL,
                            frame -> withoutLeadingZeros(hexadecimal(frame))),
                    StringKernels.text(
                            EncodingSignature.BINARY,
                            frame ->
                                    withoutLeadingZeros(
                                            hexadecimal(frame).replace(BITS_OF_DIGITS))),
                    Kernel.strict(EncodingSignature.CODE, EncodingKernels::firstByte),
                    Kernel.strict(EncodingSignature.CHARACTER, EncodingKernels::character),
                    StringKernels.text(EncodingSignature.ENCODE, Text::firstArgument),
                    StringKernels.text(EncodingSignature.DECODE, Text::firstArgument),
                    StringKernels.text(
                            EncodingSignature.URL_ENCODE,
                            frame ->
                                    Text.firstArgument(frame)
                                            .map(ColumnView::urlEncode)
                                            .replace(Map.of("%20", "+", "%2A", "*", "~", "%7E"))),
                    StringKernels.text(EncodingSignature.URL_DECODE, EncodingKernels::decodeUrl),
                    StringKernels.text(EncodingSignature.URL_PART, EncodingKernels::urlPart),
                    Kernel.strict(EncodingSignature.PARSE_ADDRESS, EncodingKernels::parseAddress),
                    StringKernels.text(
                            EncodingSignature.FORMAT_ADDRESS, EncodingKernels::formatAddress));

    private EncodingKernels() {}

    /** cuDF hashes NULL like the empty text. */
    private static Text hash(CallFrame frame, Function<ColumnView, ColumnVector> algorithm) {
        return Text.raw(frame, frame.argument(0)).map(algorithm).wherePresent(frame.argument(0));
    }

    private static Text hexadecimal(CallFrame frame) {
        return Text.raw(frame, frame.own(frame.column(frame.argument(0), DType.INT64).toHex()));
    }

    private static Text withoutLeadingZeros(Text digits) {
        return digits.map(column -> column.lstrip(digits.scalar("0"))).zeroFilled(1);
    }

    /** Flink gives the byte with its sign, and 0 for the empty text. */
    private static Value firstByte(CallFrame frame) {
        Text text = Text.raw(frame, frame.argument(0));
        Numbers code =
                Numbers.ints(frame, Value.of(text.utf8().firstBytes()))
                        .replaceWhere(text.isEmpty(), 0);
        return frame.onlyIf(frame.isPresent(text.value()), code.value(), DType.INT32);
    }

    /** Flink takes the lowest byte for a Latin-1 character, and a negative number for none. */
    private static Value character(CallFrame frame) {
        Numbers code = Numbers.longs(frame, frame.argument(0));
        String[] characters =
                IntStream.rangeClosed(0, BYTE_VALUES)
                        .mapToObj(index -> index < BYTE_VALUES ? Character.toString(index) : "")
                        .toArray(String[]::new);
        Numbers index = code.remainder(BYTE_VALUES).replaceWhere(code.isBelow(0), BYTE_VALUES);
        return frame.lookUp(ColumnVector.fromStrings(characters), index.value());
    }

    private static Text decodeUrl(CallFrame frame) {
        Text encoded =
                Text.firstArgument(frame)
                        .requireShape(WELL_ESCAPED, "a percent sign lacks its digits");
        return Text.validUtf8(frame, encoded.replace("+", " ").map(ColumnView::urlDecode).value());
    }

    /** Java takes whatever follows the authority as it is, but for white space at the end. */
    private static Text urlPart(CallFrame frame) {
        Text text = Text.firstArgument(frame);
        Value odd =
                frame.or(
                        frame.not(text.contains(PLAIN_AUTHORITY)),
                        text.hasByte(code -> code <= ' '));
        Text url = text.declining(odd, "a text is not a plain URL");
        Text part =
                frame.literal(1).equals("QUERY")
                        ? query(url)
                        : url.extract(requireNonNull(URL_PARTS.get(frame.literal(1))));
        return frame.argumentCount() == 2
                ? part
                : part.extract(Regex.of("(?:&|^)" + frame.literal(2) + "=([^&]*)", 1));
    }

    private static Text query(Text url) {
        Numbers mark = url.indexOf("?", 0);
        Numbers hash = url.indexOf("#", 0);
        Numbers end = hash.replaceWhere(hash.isBelow(0), Integer.MAX_VALUE);
        return url.slice(
                mark.plus(1), end.onlyIf(url.frame().and(mark.isAbove(-1), mark.isBelow(end))));
    }

    private static Value parseAddress(CallFrame frame) {
        Text text = Text.firstArgument(frame).requireShape(ADDRESS, "a text is not four numbers");
        Numbers address = Numbers.longs(frame, Value.constant(0));
        for (int i = 0; i < ADDRESS_BYTES; i++) {
            Numbers part =
                    text.extract(Regex.of("^" + "\\d+\\.".repeat(i) + "(\\d+)", 1))
                            .parse(DType.INT64);
            address =
                    address.times(BYTE_VALUES)
                            .plus(part)
                            .replaceWhere(
                                    part.isAbove(BYTE_VALUES - 1), part.withValue(Value.NULL));
        }
        return address.value();
    }

    private static Text formatAddress(CallFrame frame) {
        Numbers address = Numbers.longs(frame, frame.argument(0));
        List<Value> parts = new ArrayList<>();
        for (int i = ADDRESS_BYTES - 1; i >= 0; i--) {
            parts.add(
                    address.dividedBy(1L << (i * Byte.SIZE))
                            .remainder(BYTE_VALUES)
                            .digits()
                            .value());
            parts.add(Value.constant("."));
        }
        return Text.concatenate(frame, parts.subList(0, parts.size() - 1))
                .onlyIf(frame.not(address.isOutside(0, (1L << Integer.SIZE) - 1)));
    }
}
