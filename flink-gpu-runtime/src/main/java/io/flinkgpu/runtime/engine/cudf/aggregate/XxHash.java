package io.flinkgpu.runtime.engine.cudf.aggregate;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.OrderByArg;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.engine.HyperLogLog;
import io.flinkgpu.runtime.engine.cudf.column.BinarySearches;
import io.flinkgpu.runtime.engine.cudf.column.FloatKeys;
import io.flinkgpu.runtime.engine.cudf.column.WordColumn;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.runtime.functions.aggregate.hyperloglog.XXH64;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Computes on the GPU the xxHash that APPROX_COUNT_DISTINCT uses ({@link HyperLogLog#hash}), for a
 * column that has rows and no NULLs. cuDF's Java API has no xxHash, so each of its operations is
 * one pass over a column of words.
 */
final class XxHash {
    private static final long PRIME_1 = 0x9E37_79B1_85EB_CA87L;
    private static final long PRIME_2 = 0xC2B2_AE3D_27D4_EB4FL;
    private static final long PRIME_3 = 0x1656_67B1_9E37_79F9L;
    private static final long PRIME_4 = 0x85EB_CA77_C2B2_AE63L;
    private static final long PRIME_5 = 0x27D4_EB2F_1656_67C5L;
    private static final long SEED = XXH64.DEFAULT_SEED;

    @SuppressWarnings("ConstantOverflow") // The hash wraps.
    private static final long[] LANE_SEEDS = {
        SEED + PRIME_1 + PRIME_2, SEED + PRIME_2, SEED, SEED - PRIME_1
    };

    private static final int[] LANE_ROTATIONS = {1, 7, 12, 18};
    private static final int STRIPE_BYTES = 32;
    private static final int WIDE_BYTES = 16;

    /**
     * Each further stripe takes a hundred passes, however few strings have it. So beyond this many
     * bytes, the CPU hashes the {@link #FEW_STRINGS} longest.
     */
    private static final int SHORT_STRING = 256;

    private static final int FEW_STRINGS = 10_000;

    private final Workspace work;

    /** The bytes of all values as words, and then zeros for the reads that pass their end. */
    private final Table words;

    private XxHash(Workspace work, ColumnView content) {
        this.work = work;
        BaseDeviceMemoryBuffer bytes = content.getData();
        long size = bytes == null ? 0 : bytes.getLength();
        ColumnVector padded = work.repeat(DType.INT64, 0, (int) (size / Long.BYTES) + 6);
        if (size > 0) {
            padded.getData()
                    .copyFromDeviceBufferAsync(
                            0, requireNonNull(bytes), 0, size, Cuda.DEFAULT_STREAM);
        }
        this.words = work.table(List.of(padded));
    }

    /** The caller closes the result. */
    static WordColumn of(ColumnView values, LogicalType type) {
        try (Workspace work = new Workspace()) {
            return new WordColumn(hash(work, values, type));
        }
    }

    private static ColumnView hash(Workspace work, ColumnView values, LogicalType type) {
        return switch (type.getTypeRoot()) {
            case TINYINT, SMALLINT, INTEGER -> ofNumbers(work, values, Integer.BYTES);
            case BIGINT, DATE, TIME_WITHOUT_TIME_ZONE -> ofNumbers(work, values, Long.BYTES);
            case FLOAT, DOUBLE ->
                    ofNumbers(
                            work,
                            FloatKeys.bits(
                                    work,
                                    FloatKeys.withOneNan(
                                            work, work.apply(BinaryOp.ADD, values, 0))),
                            values.getType().getSizeInBytes());
            case DECIMAL ->
                    values.getType().getSizeInBytes() == Long.BYTES
                            ? ofNumbers(work, work.unscaled(values), Long.BYTES)
                            : ofWideDecimals(work, work.unscaled(values));
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    ofNumbers(work, milliseconds(work, values), Long.BYTES);
            case CHAR, VARCHAR -> ofStrings(work, values);
            default -> throw new IllegalArgumentException("Flink has no hash of " + type);
        };
    }

    private static ColumnView milliseconds(Workspace work, ColumnView nanoseconds) {
        long unit = TimeUnit.MILLISECONDS.toNanos(1);
        ColumnView truncated = work.apply(BinaryOp.DIV, nanoseconds, unit);
        ColumnView roundedUp =
                work.binary(
                        BinaryOp.GREATER,
                        work.apply(BinaryOp.MUL, truncated, unit),
                        nanoseconds,
                        DType.BOOL8);
        return work.binary(
                BinaryOp.SUB,
                work.cast(truncated, DType.INT64),
                work.cast(roundedUp, DType.INT64),
                DType.INT64);
    }

    private static ColumnView ofNumbers(Workspace work, ColumnView integers, int width) {
        WordColumn hash = work.own(new WordColumn(integers));
        scramble(hash, width).apply(BinaryOp.BITWISE_XOR, SEED + PRIME_5 + width);
        return avalanche(stir(hash, width)).column();
    }

    /** Prepares the first 8, 4 or 1 bytes of each word for being mixed into a hash. */
    private static WordColumn scramble(WordColumn input, int width) {
        return switch (width) {
            case Long.BYTES -> round(input.times(PRIME_2));
            case Integer.BYTES -> input.and(0xFFFF_FFFFL).times(PRIME_1);
            default -> input.and(0xFF).times(PRIME_5);
        };
    }

    /** What follows the mixing in of so many bytes. */
    private static WordColumn stir(WordColumn hash, int width) {
        return switch (width) {
            case Long.BYTES -> hash.rotateLeft(27).times(PRIME_1).plus(PRIME_4);
            case Integer.BYTES -> hash.rotateLeft(23).times(PRIME_2).plus(PRIME_3);
            default -> hash.rotateLeft(11).times(PRIME_1);
        };
    }

    private static WordColumn round(WordColumn lane) {
        return lane.rotateLeft(31).times(PRIME_1);
    }

    private static WordColumn avalanche(WordColumn hash) {
        return hash.xorShifted(33).times(PRIME_2).xorShifted(29).times(PRIME_3).xorShifted(32);
    }

    /** Flink hashes the fewest bytes that hold the number and its sign, the highest first. */
    private static ColumnView ofWideDecimals(Workspace work, ColumnView unscaled) {
        int rowCount = (int) unscaled.getRowCount();
        ColumnView halves =
                work.own(
                        ColumnView.fromDeviceBuffer(
                                unscaled.getData(), 0, DType.INT64, 2 * rowCount));
        WordColumn bigEndian = work.own(new WordColumn(work.rowNumbers(2 * rowCount)));
        bigEndian.apply(BinaryOp.BITWISE_XOR, 1).lookUp(work.table(List.of(halves))).reverseBytes();

        // The length changes at each of these, and is 1 between the two in the middle.
        BigInteger[] bounds =
                IntStream.range(1, WIDE_BYTES)
                        .mapToObj(bytes -> BigInteger.ONE.shiftLeft(Byte.SIZE * bytes - 1))
                        .flatMap(bound -> Stream.of(bound, bound.negate()))
                        .sorted()
                        .toArray(BigInteger[]::new);
        ColumnView passed =
                BinarySearches.countUpTo(
                        work, work.own(ColumnVector.decimalFromBigInt(0, bounds)), unscaled);
        ColumnView lengths =
                work.apply(
                        BinaryOp.ADD,
                        work.own(work.apply(BinaryOp.SUB, passed, bounds.length / 2).abs()),
                        1);
        WordColumn starts = work.own(new WordColumn(work.rowNumbers(rowCount)));
        starts.plus(1).times(WIDE_BYTES).apply(BinaryOp.SUB, work.cast(lengths, DType.INT64));
        return new XxHash(work, bigEndian.column()).ofRanges(starts.column(), lengths, WIDE_BYTES);
    }

    private static ColumnView ofStrings(Workspace work, ColumnView views) {
        ColumnVector strings = work.vector(views);
        int rowCount = (int) strings.getRowCount();
        ColumnView lengths = work.own(strings.getByteCount());
        int longest = work.greatest(lengths).intValueExact();
        ColumnView starts =
                work.own(
                        ColumnView.fromDeviceBuffer(
                                strings.getOffsets(), 0, DType.INT32, rowCount));
        XxHash hasher = new XxHash(work, strings);
        int limit = longest <= SHORT_STRING ? longest : longestOnDevice(work, lengths);
        if (longest <= limit) {
            return hasher.ofRanges(starts, lengths, longest);
        }
        ColumnView isLong = work.compare(BinaryOp.GREATER, lengths, limit);
        ColumnView others = work.replace(lengths, isLong, 0);
        Table longOnes =
                work.own(work.table(List.of(strings, work.rowNumbers(rowCount))).filter(isLong));
        HostColumnVector onHost = work.own(longOnes.getColumn(0).copyToHost());
        long[] hashes = new long[(int) onHost.getRowCount()];
        Arrays.setAll(hashes, row -> HyperLogLog.hashBytes(onHost.getUTF8(row)));
        return scatter(
                work,
                work.own(ColumnVector.fromLongs(hashes)),
                longOnes.getColumn(1),
                hasher.ofRanges(starts, others, work.greatest(others).intValueExact()));
    }

    private static int longestOnDevice(Workspace work, ColumnView lengths) {
        Table longOnes =
                work.own(
                        work.table(List.of(lengths))
                                .filter(work.compare(BinaryOp.GREATER, lengths, SHORT_STRING)));
        if (longOnes.getRowCount() <= FEW_STRINGS) {
            return SHORT_STRING;
        }
        ColumnVector sorted = work.own(longOnes.orderBy(OrderByArg.desc(0))).getColumn(0);
        return work.own(sorted.getScalarElement(FEW_STRINGS)).getInt();
    }

    private static ColumnVector scatter(
            Workspace work, ColumnView values, ColumnView rows, ColumnView target) {
        return work.own(work.table(List.of(values)).scatter(rows, work.table(List.of(target))))
                .getColumn(0);
    }

    /** Mixes in whole stripes, then up to three words, half a word, and up to three bytes. */
    private ColumnView ofRanges(ColumnView starts, ColumnView lengths, int longest) {
        WordColumn hash =
                work.own(
                        new WordColumn(
                                work.repeat(
                                        DType.INT64, SEED + PRIME_5, (int) lengths.getRowCount())));
        if (longest >= STRIPE_BYTES) {
            mixStripes(hash, starts, lengths, longest / STRIPE_BYTES);
        }
        ColumnView wideLengths = work.cast(lengths, DType.INT64);
        hash.apply(BinaryOp.ADD, wideLengths);
        WordColumn position = work.own(new WordColumn(wideLengths));
        position.and(-STRIPE_BYTES).apply(BinaryOp.ADD, work.cast(starts, DType.INT64));
        WordColumn left = work.own(new WordColumn(wideLengths)).and(STRIPE_BYTES - 1);
        for (int width : new int[] {8, 8, 8, 4, 1, 1, 1}) {
            try (Workspace pass = new Workspace()) {
                ColumnView takes = pass.compare(BinaryOp.GREATER_EQUAL, left.column(), width);
                if (pass.any(takes)) {
                    WordColumn mixed = pass.own(wordsAt(position.column()));
                    stir(scramble(mixed, width).xor(hash), width);
                    hash.replaceWith(takes.ifElse(mixed.column(), hash.column()));
                    ColumnView taken = pass.own(new WordColumn(takes)).times(width).column();
                    position.apply(BinaryOp.ADD, taken);
                    left.apply(BinaryOp.SUB, taken);
                }
            }
        }
        return avalanche(hash).column();
    }

    /**
     * Sets the hash of the values that have a stripe. They are sorted by their number of stripes,
     * so that each pass works on only the last of them, which have one more.
     */
    private void mixStripes(
            WordColumn hash, ColumnView starts, ColumnView lengths, int mostStripes) {
        ColumnView stripes = work.apply(BinaryOp.DIV, lengths, STRIPE_BYTES);
        ColumnVector order = work.own(work.table(List.of(stripes)).sortOrder(OrderByArg.asc(0)));
        HostColumnVector finishedAfter =
                work.own(
                        BinarySearches.countUpTo(
                                        work,
                                        work.gather(stripes, order),
                                        work.rowNumbers(mostStripes + 1))
                                .copyToHost());
        int[] finished = IntStream.rangeClosed(0, mostStripes).map(finishedAfter::getInt).toArray();
        ColumnView rows = work.own(order.subVector(finished[0]));
        ColumnView firstBytes = work.gather(starts, rows);

        List<WordColumn> lanes = new ArrayList<>();
        WordColumn merged =
                work.own(new WordColumn(work.repeat(DType.INT64, 0, (int) rows.getRowCount())));
        for (int i = 0; i < LANE_SEEDS.length; i++) {
            lanes.add(work.own(lane(i, firstBytes, finished)));
            try (WordColumn rotated = new WordColumn(lanes.get(i).column())) {
                merged.apply(BinaryOp.ADD, rotated.rotateLeft(LANE_ROTATIONS[i]).column());
            }
        }
        for (WordColumn lane : lanes) {
            merged.xor(scramble(lane, Long.BYTES)).times(PRIME_1).plus(PRIME_4);
        }
        hash.replaceWith(scatter(work, merged.column(), rows, hash.column()).incRefCount());
    }

    /**
     * Accumulates one word of every stripe. The caller closes the result.
     *
     * @param finished for each number of stripes, how many values have no more than that
     */
    private WordColumn lane(int lane, ColumnView starts, int[] finished) {
        try (Workspace scratch = new Workspace()) {
            WordColumn position =
                    scratch.own(new WordColumn(starts)).plus((long) lane * Long.BYTES);
            WordColumn state = scratch.own(new WordColumn(starts)).and(0).plus(LANE_SEEDS[lane]);
            List<ColumnView> parts = new ArrayList<>();
            for (int stripe = 1; stripe < finished.length; stripe++) {
                try (WordColumn input = wordsAt(position.column())) {
                    round(state.apply(BinaryOp.ADD, input.times(PRIME_2).column()));
                }
                position.plus(STRIPE_BYTES);
                int ending = finished[stripe] - finished[stripe - 1];
                if (ending > 0 && stripe < finished.length - 1) {
                    parts.add(scratch.own(state.column().subVector(0, ending)));
                    state.replaceWith(state.column().subVector(ending));
                    position.replaceWith(position.column().subVector(ending));
                }
            }
            parts.add(state.column());
            return new WordColumn(
                    parts.size() == 1
                            ? state.column()
                            : scratch.own(
                                    ColumnVector.concatenate(parts.toArray(ColumnView[]::new))));
        }
    }

    /** The eight bytes from each position on, out of two aligned words. The caller closes them. */
    private WordColumn wordsAt(ColumnView positions) {
        try (WordColumn low = new WordColumn(positions);
                WordColumn shift = new WordColumn(positions);
                WordColumn high = new WordColumn(low.shiftRight(3).column())) {
            shift.and(Long.BYTES - 1).times(Byte.SIZE);
            low.lookUp(words).apply(BinaryOp.SHIFT_RIGHT_UNSIGNED, shift.column());
            // A shift by all 64 bits is undefined, so this one is made in two parts.
            shift.apply(BinaryOp.BITWISE_XOR, Long.SIZE - 1);
            high.plus(1).lookUp(words).times(2).apply(BinaryOp.SHIFT_LEFT, shift.column());
            return new WordColumn(low.xor(high).column());
        }
    }
}
