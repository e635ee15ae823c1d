package io.flinkgpu.runtime.engine.cudf.kernel.text;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.RegexProgram;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.cudf.column.ListColumn;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.IntSequence;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import io.flinkgpu.runtime.signature.Signature;
import io.flinkgpu.runtime.signature.SplitSignature;
import io.flinkgpu.runtime.signature.pattern.Regex;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** The GPU kernels that split text into an array or a map. */
@Internal
public final class SplitKernels {
    public static final Map<Signature, Kernel> KERNELS =
            Map.ofEntries(
                    Kernel.strict(SplitSignature.SPLIT, SplitKernels::split),
                    Kernel.strict(SplitSignature.MATCHES, SplitKernels::matches),
                    Kernel.strict(SplitSignature.TO_MAP, SplitKernels::toMap));

    private SplitKernels() {}

    private static ListColumn split(Text text, String delimiter, int limit) {
        Workspace work = text.frame().work();
        return new ListColumn(work, work.own(text.column().stringSplitRecord(delimiter, limit)));
    }

    /** The empty text has no parts. */
    private static Value split(CallFrame frame) {
        Text text = Text.firstArgument(frame);
        return emptyIfMissing(
                text,
                split(text.replaceWhere(text.isEmpty(), Value.NULL), frame.literal(1), -1)
                        .column());
    }

    /** Makes empty lists of the NULL ones, where the text is not NULL. */
    private static Value emptyIfMissing(Text text, ColumnView found) {
        CallFrame frame = text.frame();
        Workspace work = frame.work();
        ColumnView sizes = work.repeat(DType.INT32, 0, frame.rowCount());
        ColumnView elements = work.repeat(DType.STRING, "", 0);
        // cuDF gives a column without rows if nothing matches.
        if (found.getRowCount() > 0) {
            ListColumn lists = new ListColumn(work, found);
            sizes = work.replaceNulls(lists.sizes(), 0);
            elements = lists.elements();
        }
        Numbers kept = Numbers.ints(frame, Value.of(sizes)).onlyIf(frame.isPresent(text.value()));
        return Value.of(ListColumn.ofSizes(work, kept.column(), elements).column());
    }

    private static Value matches(CallFrame frame) {
        int group = frame.integerLiteral(2, 1);
        Regex regex = SplitSignature.regex(frame.literal(1), group).orElseThrow();
        Text text = PatternKernels.subject(frame, regex);
        RegexProgram program = Text.program(group == 0 ? regex.preferringAsJava() : regex);
        return emptyIfMissing(
                text, frame.work().own(text.column().extractAllRecord(program, group)));
    }

    /** As {@link String#split}, this drops the empty pairs at the end. */
    private static Value toMap(CallFrame frame) {
        Workspace work = frame.work();
        boolean given = frame.argumentCount() > 1;
        String betweenPairs = given ? SplitSignature.plain(frame.literal(1)) : ",";
        String withinPair = given ? SplitSignature.plain(frame.literal(2)) : "=";
        ListColumn pairs =
                withoutEmptyTail(frame, split(Text.firstArgument(frame), betweenPairs, -1));
        if (pairs.elementCount() == 0) {
            LogicalType entry = PhysicalType.childTypes(frame.resultType()).get(0);
            return Value.of(pairs.withElements(work.nulls(entry, 0)).column());
        }
        CallFrame each = frame.withRows(pairs.elementCount());
        ColumnView halves = split(new Text(each, pairs.elements()), withinPair, 2).column();
        Text keys = new Text(each, work.own(halves.extractListElement(0))).orElse("");
        ColumnView values = work.own(halves.extractListElement(1));
        ColumnView order = HashMapOrder.of(frame, pairs.withElements(keys.column()));
        ColumnView entries =
                work.struct(List.of(work.gather(keys.column(), order), work.gather(values, order)));
        return Value.of(pairs.withElements(entries).column());
    }

    private static ListColumn withoutEmptyTail(CallFrame frame, ListColumn parts) {
        Workspace work = frame.work();
        if (parts.elementCount() == 0) {
            return parts;
        }
        Text all = new Text(frame.withRows(parts.elementCount()), parts.elements());
        ColumnView filled = IntSequence.mask(all.frame(), all.byteCount().isAbove(0)).column();
        Value last =
                frame.own(
                        parts.withElements(filled)
                                .column()
                                .listIndexOf(
                                        work.scalar(DType.BOOL8, true),
                                        ColumnView.FindOptions.FIND_LAST));
        return parts.slice(
                work.repeat(DType.INT32, 0, frame.rowCount()),
                Numbers.ints(frame, last).plus(1).column());
    }
}
