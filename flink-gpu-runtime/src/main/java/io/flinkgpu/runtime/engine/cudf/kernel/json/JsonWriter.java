package io.flinkgpu.runtime.engine.cudf.kernel.json;

import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.ListColumn;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.cast.ConversionKernels;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import io.flinkgpu.runtime.engine.cudf.kernel.text.Base64Codec;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.signature.JsonSignature;
import io.flinkgpu.runtime.signature.Types;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/** Writes values as JSON, as Flink does: without white space, and with members in order of name. */
final class JsonWriter {
    /** Java writes a decimal with an exponent if more zeros than this follow its point. */
    private static final int MAX_PLAIN_PLACES = 6;

    private JsonWriter() {}

    static Value object(CallFrame frame) {
        SortedMap<String, Value> members = new TreeMap<>();
        for (int i = 1; i < frame.argumentCount(); i += 2) {
            members.put(frame.literal(i), item(frame, i + 1));
        }
        return object(frame, members).value();
    }

    static Value array(CallFrame frame) {
        List<Value> elements =
                IntStream.range(1, frame.argumentCount()).mapToObj(i -> item(frame, i)).toList();
        return Text.join(frame, ",", elements).enclosedIn("[", "]").value();
    }

    /** NULL if it is to be left out. */
    private static Value item(CallFrame frame, int index) {
        Value json = argument(frame, index);
        return frame.literal(0).equals("ABSENT_ON_NULL") ? json : orNull(frame, json);
    }

    private static Value orNull(CallFrame frame, Value json) {
        return Text.raw(frame, json).orElse("null").value();
    }

    /** NULL for NULL. */
    static Value argument(CallFrame frame, int index) {
        Value value = frame.argument(index);
        if (value.isNull() || JsonSignature.isJson(frame.call().arguments().get(index))) {
            return value;
        }
        if (!Types.isTimestamp(frame.type(index))) {
            return write(frame, value, frame.type(index));
        }
        LogicalType text = VarCharType.STRING_TYPE;
        Expression formatted =
                new Expression.Call(
                        "DATE_FORMAT",
                        List.of(
                                frame.call().arguments().get(index),
                                new Expression.Literal("yyyy-MM-dd'T'HH:mm:ss.SSSSSSSSS", text)),
                        text);
        Text digits = Text.raw(frame, frame.evaluate(formatted));
        return digits.map(column -> column.rstrip(digits.scalar("0")))
                .map(column -> column.rstrip(digits.scalar(".")))
                .enclosedIn("\"", "\"")
                .value();
    }

    private static Value write(CallFrame outer, Value value, LogicalType type) {
        if (!value.isConstant() && value.column().getNullCount() == outer.rowCount()) {
            return Value.NULL;
        }
        return outer.scoped(
                frame -> {
                    Text json =
                            switch (type.getTypeRoot()) {
                                case CHAR, VARCHAR ->
                                        JsonStrings.quoted(Text.validUtf8(frame, value));
                                case BINARY, VARBINARY ->
                                        Base64Codec.encode(Text.raw(frame, value))
                                                .enclosedIn("\"", "\"");
                                case BOOLEAN ->
                                        Text.raw(frame, Value.constant("false"))
                                                .replaceWhere(value, Value.constant("true"))
                                                .wherePresent(value);
                                case ARRAY -> list(frame, value, type.getChildren().get(0));
                                case ROW -> row(frame, value, (RowType) type);
                                default -> number(frame, value, type);
                            };
                    return json.value();
                });
    }

    private static Text number(CallFrame frame, Value value, LogicalType type) {
        int scale = Types.scale(type);
        if (scale > MAX_PLAIN_PLACES) {
            BigInteger least = BigInteger.TEN.pow(scale - MAX_PLAIN_PLACES);
            Numbers unscaled = Numbers.of(frame, value, Workspace.INT128);
            frame.declineIf(
                    frame.and(unscaled.isBelow(least), unscaled.isAbove(least.negate())),
                    "a decimal is written with an exponent");
        }
        return ConversionKernels.exactToText(frame, value, type);
    }

    private static Text list(CallFrame frame, Value value, LogicalType elementType) {
        Workspace work = frame.work();
        ListColumn lists = new ListColumn(work, value.column());
        if (lists.elementCount() == 0) {
            return Text.raw(frame, Value.constant("[]")).wherePresent(value);
        }
        CallFrame each = frame.withRows(lists.elementCount());
        Value json =
                orNull(each, write(each, Value.of(work.unscaled(lists.elements())), elementType));
        return Text.raw(
                        frame,
                        frame.own(
                                lists.withElements(json.column())
                                        .column()
                                        .stringConcatenateListElements(
                                                work.scalar(DType.STRING, ","),
                                                work.scalar(DType.STRING, ""),
                                                true,
                                                true)))
                .enclosedIn("[", "]");
    }

    private static Text row(CallFrame frame, Value value, RowType type) {
        Workspace work = frame.work();
        SortedMap<String, Value> members = new TreeMap<>();
        for (int i = 0; i < type.getFieldCount(); i++) {
            Value field = Value.of(work.unscaled(work.child(value.column(), i)));
            members.put(
                    type.getFieldNames().get(i),
                    orNull(frame, write(frame, field, type.getTypeAt(i))));
        }
        return object(frame, members).wherePresent(value);
    }

    /** Leaves out the members that are NULL. */
    private static Text object(CallFrame frame, SortedMap<String, Value> members) {
        List<Value> written = new ArrayList<>();
        members.forEach(
                (name, json) ->
                        written.add(
                                Text.raw(frame, Value.constant(JsonStrings.quoted(name) + ":"))
                                        .append(json)
                                        .value()));
        return Text.join(frame, ",", written).enclosedIn("{", "}");
    }
}
