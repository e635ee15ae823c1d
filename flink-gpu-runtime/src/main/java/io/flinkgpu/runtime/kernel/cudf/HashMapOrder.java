package io.flinkgpu.runtime.kernel.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.ListColumn;
import io.flinkgpu.runtime.engine.cudf.Workspace;
import java.util.stream.Stream;

/**
 * The order in which a {@link java.util.HashMap} lists its keys, which is that of a map from
 * Flink's STR_TO_MAP: by bucket, and within one as they were put.
 */
final class HashMapOrder {
    private static final int MAX_KEY_BYTES = 1024;
    private static final int MAX_KEYS = 4096;

    /** A bucket with more keys makes the map grow, or becomes a tree. */
    private static final int MAX_CHAIN = 8;

    private static final Lookup POWERS =
            new Lookup(
                    MAX_KEY_BYTES,
                    DType.INT32,
                    exponent -> ("\1" + "\0".repeat(exponent)).hashCode());

    /** One less than the buckets of a map that Flink makes for so many keys. */
    private static final Lookup BUCKET_MASKS =
            new Lookup(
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
    static ColumnView of(Frame frame, ListColumn lists) {
        Workspace work = frame.work();
        Frame each = frame.withRows(lists.elementCount());
        Text keys = new Text(each, lists.elements());
        Codes sizes = new Codes(work, lists.spread(work.replaceNulls(lists.sizes(), 0)));
        Codes hashes = hashCodes(keys);
        Codes buckets =
                hashes.apply(BinaryOp.SHIFT_RIGHT_UNSIGNED, Short.SIZE)
                        .apply(BinaryOp.BITWISE_XOR, hashes)
                        .apply(
                                BinaryOp.BITWISE_AND,
                                sizes.apply(BinaryOp.MOD, MAX_KEYS).map(BUCKET_MASKS));
        Codes chains =
                new Codes(work, lists.owners())
                        .plus(1)
                        .followedBy(buckets, 2 * MAX_KEYS, DType.INT64);
        Codes order = chains.sortOrder(work.rowNumbers(lists.elementCount()));
        Codes sorted = chains.at(order);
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
                                                        sorted.earlier(MAX_CHAIN),
                                                        DType.BOOL8)
                                                .column()))
                        .reduce(each::or)
                        .orElseThrow();
        frame.declineIf(
                Codes.mask(each, odd).anyInRows(new Codes(work, lists.offsets())),
                "a map's keys are repeated, or their order is not known");
        return order.column();
    }

    /** As {@link String#hashCode}, for ASCII that is not too long. */
    private static Codes hashCodes(Text keys) {
        Workspace work = keys.frame().work();
        Utf8 all = keys.utf8();
        int count = keys.frame().rowCount();
        if (all.size() == 0) {
            return new Codes(work, work.repeat(DType.INT32, 0, count));
        }
        Codes ends = all.offsets().part(1, count);
        Codes exponents =
                ends.plus(-1)
                        .repeated(new Codes(work, keys.byteCount().column()))
                        .apply(BinaryOp.SUB, new Codes(work, work.rowNumbers(all.size())))
                        .apply(BinaryOp.MOD, MAX_KEY_BYTES);
        Codes terms = exponents.map(POWERS).apply(BinaryOp.MUL, all.bytes());
        Codes sums = terms.append(0).earlier(1).runningSum().at(all.offsets());
        return sums.part(1, count).apply(BinaryOp.SUB, sums.part(0, count));
    }
}
