package io.flinkgpu.runtime.engine.cudf.kernel.text;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.ListColumn;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.IntSequence;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.LookupTable;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Utf8;
import java.util.stream.Stream;

/**
 * Computes on the GPU the order in which a {@link java.util.HashMap} lists its keys, because that
 * is the order of a map from Flink's STR_TO_MAP. Keys come by bucket, and within a bucket as they
 * were inserted.
 */
final class HashMapOrder {
    private static final int MAX_KEY_BYTES = 1024;
    private static final int MAX_KEYS = 4096;

    /** A bucket with more keys makes the map grow, or becomes a tree. */
    private static final int MAX_CHAIN = 8;

    private static final LookupTable POWERS =
            new LookupTable(
                    MAX_KEY_BYTES,
                    DType.INT32,
                    exponent -> ("\1" + "\0".repeat(exponent)).hashCode());

    /** One less than the buckets of a map that Flink makes for so many keys. */
    private static final LookupTable BUCKET_MASKS =
            new LookupTable(
                    MAX_KEYS,
                    DType.INT32,
                    keys -> {
                        int capacity = keys <= 2 ? keys + 1 : (int) Math.ceil(keys / 0.75);
                        return Integer.highestOneBit(2 * capacity - 1) - 1;
                    });

    private HashMapOrder() {}

    /**
     * The indexes of the keys, in order within each list. There is a key. Declines the lists with a
     * key that is repeated, long or not ASCII, and those with very many.
     */
    static ColumnView of(CallFrame frame, ListColumn lists) {
        Workspace work = frame.work();
        CallFrame each = frame.withRows(lists.elementCount());
        Text keys = new Text(each, lists.elements());
        IntSequence sizes =
                new IntSequence(work, lists.spread(work.replaceNulls(lists.sizes(), 0)));
        IntSequence hashes = hashCodes(keys);
        IntSequence buckets =
                hashes.apply(BinaryOp.SHIFT_RIGHT_UNSIGNED, Short.SIZE)
                        .apply(BinaryOp.BITWISE_XOR, hashes)
                        .apply(
                                BinaryOp.BITWISE_AND,
                                sizes.apply(BinaryOp.MOD, MAX_KEYS).map(BUCKET_MASKS));
        IntSequence chains =
                new IntSequence(work, lists.parentRows())
                        .plus(1)
                        .appendDigit(buckets, 2 * MAX_KEYS, DType.INT64);
        IntSequence order = chains.sortOrder(work.rowNumbers(lists.elementCount()));
        IntSequence sorted = chains.gather(order);
        Value odd =
                Stream.of(
                                keys.isBeyondAscii(),
                                keys.byteCount().isAbove(MAX_KEY_BYTES - 1),
                                Value.of(
                                        sizes.apply(BinaryOp.GREATER_EQUAL, MAX_KEYS, DType.BOOL8)
                                                .column()),
                                each.not(Value.of(lists.isFirst())),
                                Value.of(
                                        sorted.apply(
                                                        BinaryOp.EQUAL,
                                                        sorted.shifted(MAX_CHAIN),
                                                        DType.BOOL8)
                                                .column()))
                        .reduce(each::or)
                        .orElseThrow();
        frame.declineIf(
                IntSequence.mask(each, odd).anyInRows(new IntSequence(work, lists.offsets())),
                "a map's keys are repeated, or their order is not known");
        return order.column();
    }

    /** As {@link String#hashCode}, for ASCII that is not too long. */
    private static IntSequence hashCodes(Text keys) {
        Workspace work = keys.frame().work();
        Utf8 all = keys.utf8();
        int count = keys.frame().rowCount();
        if (all.size() == 0) {
            return new IntSequence(work, work.repeat(DType.INT32, 0, count));
        }
        IntSequence ends = all.offsets().slice(1, count);
        IntSequence exponents =
                ends.plus(-1)
                        .repeated(new IntSequence(work, keys.byteCount().column()))
                        .apply(BinaryOp.SUB, new IntSequence(work, work.rowNumbers(all.size())))
                        .apply(BinaryOp.MOD, MAX_KEY_BYTES);
        IntSequence terms = exponents.map(POWERS).apply(BinaryOp.MUL, all.bytes());
        IntSequence sums = terms.append(0).shifted(1).runningSum().gather(all.offsets());
        return sums.slice(1, count).apply(BinaryOp.SUB, sums.slice(0, count));
    }
}
