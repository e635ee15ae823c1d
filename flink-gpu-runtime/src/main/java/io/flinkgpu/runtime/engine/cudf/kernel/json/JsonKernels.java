package io.flinkgpu.runtime.engine.cudf.kernel.json;

import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import io.flinkgpu.runtime.engine.cudf.kernel.text.StringKernels;
import io.flinkgpu.runtime.signature.JsonSignature;
import io.flinkgpu.runtime.signature.Signature;
import io.flinkgpu.runtime.signature.pattern.JsonPath;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;

/** The GPU kernels for the JSON functions. */
@Internal
public final class JsonKernels {
    private static final JsonPath ROOT = new JsonPath(false, List.of());

    public static final Map<Signature, Kernel> KERNELS =
            Map.ofEntries(
                    Kernel.strict(JsonSignature.VALUE, JsonKernels::value),
                    Kernel.strict(JsonSignature.QUERY, JsonKernels::query),
                    Kernel.strict(JsonSignature.QUERY_ARRAY, JsonKernels::queryArray),
                    Kernel.strict(JsonSignature.EXISTS, JsonKernels::exists),
                    test(
                            JsonSignature.IS_VALUE,
                            root -> root.frame().isPresent(root.first().value())),
                    test(JsonSignature.IS_OBJECT, root -> root.is(JsonToken.OPEN_OBJECT)),
                    test(JsonSignature.IS_ARRAY, root -> root.is(JsonToken.OPEN_ARRAY)),
                    test(
                            JsonSignature.IS_SCALAR,
                            root -> root.frame().or(root.isScalar(), root.is(JsonToken.NULL))),
                    Kernel.strict(JsonSignature.PARSE, JsonKernels::parse),
                    StringKernels.text(JsonSignature.UNQUOTE, JsonKernels::unquote),
                    StringKernels.text(
                            JsonSignature.QUOTE,
                            frame ->
                                    Text.ascii(frame, frame.argument(0))
                                            .replace(JsonStrings.SHORT_ESCAPES)
                                            .enclosedIn("\"", "\"")),
                    Map.entry(JsonSignature.OBJECT, JsonWriter::object),
                    Map.entry(JsonSignature.ARRAY, JsonWriter::array),
                    Kernel.strict(JsonSignature.STRING, frame -> JsonWriter.argument(frame, 0)));

    private JsonKernels() {}

    /** NULL is not JSON. */
    private static Map.Entry<Signature, Kernel> test(
            Signature signature, Function<JsonSelection, Value> test) {
        return Map.entry(
                signature,
                frame -> {
                    Value holds =
                            frame.argument(0).isNull()
                                    ? Value.constant(false)
                                    : test.apply(JsonSelection.at(frame, ROOT));
                    return frame.call().function().startsWith("IS NOT") ? frame.not(holds) : holds;
                });
    }

    private static JsonPath path(CallFrame frame) {
        return JsonPath.parse(frame.literal(1)).orElseThrow();
    }

    /**
     * A call's result in the rows that have no answer. In strict mode each is an error. In lax mode
     * each is empty, even if it is not JSON, but for the document {@code null}.
     *
     * @param result NULL in those rows
     * @param onEmpty nothing where Flink raises an error
     */
    private static Value settle(
            CallFrame frame,
            Value answered,
            Value result,
            DType type,
            Optional<Value> onEmpty,
            Optional<Value> onError) {
        if (onEmpty.filter(Value::isNull).isPresent()
                && onError.filter(Value::isNull).isPresent()) {
            return result;
        }
        Value open = frame.and(frame.isPresent(frame.argument(0)), frame.not(answered));
        Value errors = path(frame).lax() ? JsonSelection.at(frame, ROOT).is(JsonToken.NULL) : open;
        Value filled = fill(frame, result, type, errors, onError);
        return fill(frame, filled, type, frame.and(open, frame.not(errors)), onEmpty);
    }

    private static Value fill(
            CallFrame frame, Value result, DType type, Value rows, Optional<Value> replacement) {
        if (replacement.isEmpty()) {
            frame.declineIf(rows, "Flink raises an error for a missing JSON value");
            return result;
        }
        return frame.ifElse(rows, replacement.get(), result, type);
    }

    private static Value value(CallFrame frame) {
        JsonSelection values = JsonSelection.at(frame, path(frame));
        Value result =
                switch (frame.resultType().getTypeRoot()) {
                    case BOOLEAN -> values.asBoolean();
                    case INTEGER -> values.asInteger();
                    case DOUBLE -> values.asDouble();
                    default -> values.asText();
                };
        return settle(
                frame,
                values.isScalar(),
                result,
                CudfTypes.of(frame.resultType()),
                JsonSignature.fallback(frame.call(), "EMPTY").map(frame::evaluate),
                JsonSignature.fallback(frame.call(), "ERROR").map(frame::evaluate));
    }

    private static Value query(CallFrame frame) {
        JsonSelection values = JsonSelection.at(frame, path(frame));
        String wrapper = frame.literal(2);
        boolean bare = wrapper.equals("WITHOUT_ARRAY");
        Value answered = bare ? values.documents().isContainer(values.first()) : values.exists();
        Text json = Text.raw(frame, values.onlyIf(answered).asJson());
        if (!bare) {
            Text wrapped = json.enclosedIn("[", "]");
            json =
                    wrapper.equals("WITH_CONDITIONAL_ARRAY")
                            ? wrapped.replaceWhere(values.is(JsonToken.OPEN_ARRAY), json.value())
                            : wrapped;
        }
        return settle(
                frame,
                answered,
                json.value(),
                DType.STRING,
                emptyJson(frame.literal(3)),
                emptyJson(frame.literal(4)));
    }

    private static Optional<Value> emptyJson(String behavior) {
        return switch (behavior) {
            case "NULL" -> Optional.of(Value.NULL);
            case "EMPTY_ARRAY" -> Optional.of(Value.constant("[]"));
            case "EMPTY_OBJECT" -> Optional.of(Value.constant("{}"));
            default -> Optional.empty();
        };
    }

    /** An object is an error even in lax mode. */
    private static Value queryArray(CallFrame frame) {
        JsonSelection values = JsonSelection.at(frame, path(frame));
        Optional<Value> onError = emptySize(frame.literal(4));
        Value sizes =
                settle(
                        frame,
                        values.documents().isContainer(values.first()),
                        Value.NULL,
                        DType.INT32,
                        emptySize(frame.literal(3)),
                        onError);
        return values.onlyIf(values.is(JsonToken.OPEN_ARRAY))
                .asArray(
                        fill(frame, sizes, DType.INT32, values.is(JsonToken.OPEN_OBJECT), onError));
    }

    private static Optional<Value> emptySize(String behavior) {
        return switch (behavior) {
            case "NULL" -> Optional.of(Value.NULL);
            case "EMPTY_ARRAY" -> Optional.of(Value.constant(0));
            default -> Optional.empty();
        };
    }

    private static Value exists(CallFrame frame) {
        Value exists = JsonSelection.at(frame, path(frame)).exists();
        Optional<Value> onError =
                switch (frame.argumentCount() > 2 ? frame.literal(2) : "FALSE") {
                    case "TRUE" -> Optional.of(Value.constant(true));
                    case "FALSE" -> Optional.of(Value.constant(false));
                    case "UNKNOWN" -> Optional.of(Value.NULL);
                    default -> Optional.empty();
                };
        return settle(
                frame,
                exists,
                frame.onlyIf(exists, exists, DType.BOOL8),
                DType.BOOL8,
                Optional.of(Value.constant(false)),
                onError);
    }

    private static Value parse(CallFrame frame) {
        JsonSelection roots = JsonSelection.at(frame, ROOT);
        frame.declineIf(
                frame.and(
                        frame.isPresent(frame.argument(0)),
                        frame.not(frame.isPresent(roots.first().value()))),
                "a text is not JSON");
        return roots.asJson();
    }

    /** Anything but one string with no space around it stays as it is. */
    private static Text unquote(CallFrame frame) {
        JsonSelection roots = JsonSelection.at(frame, ROOT);
        Text text = Text.raw(frame, frame.argument(0));
        Value quoted =
                frame.and(
                        roots.is(JsonToken.STRING),
                        frame.and(text.startsWith("\""), text.endsWith("\"")));
        return text.replaceWhere(quoted, roots.onlyIf(quoted).asText());
    }
}
