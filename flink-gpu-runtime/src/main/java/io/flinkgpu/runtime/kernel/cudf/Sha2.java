package io.flinkgpu.runtime.kernel.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Scalar;
import io.flinkgpu.runtime.engine.cudf.Workspace;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The SHA-2 hashes of FIPS 180-4, which cuDF's Java API lacks. Each step of the algorithm is one of
 * cuDF's operations on a word of every row.
 */
final class Sha2 {
    /** Each block costs thousands of operations, however few rows have it. */
    private static final int MAX_BLOCKS = 4;

    private static final int STATE_WORDS = 8;
    private static final int BLOCK_WORDS = 16;
    private static final long[] ROUND_CONSTANTS = fractionsOfRoots(3, 80);
    private static final long[] INITIAL_WORDS = fractionsOfRoots(2, 2 * STATE_WORDS);

    /** The distances of the rotations for a, for e, and for the two words of the schedule. */
    private static final int[][] NARROW = {{2, 13, 22}, {6, 11, 25}, {7, 18, 3}, {17, 19, 10}};

    private static final int[][] WIDE = {{28, 34, 39}, {14, 18, 41}, {1, 8, 7}, {19, 61, 6}};

    private static final Lookup HEXADECIMAL =
            new Lookup(
                    Lookup.BYTE_VALUES,
                    DType.UINT16,
                    code ->
                            HexFormat.of().toHighHexDigit(code)
                                    | (HexFormat.of().toLowHexDigit(code) << Byte.SIZE));

    private final int digestBits;
    private final boolean wide;
    private final int wordBits;
    private final DType word;

    /**
     * @param digestBits 224, 256, 384 or 512
     */
    Sha2(int digestBits) {
        this.digestBits = digestBits;
        wide = digestBits > STATE_WORDS * Integer.SIZE;
        wordBits = wide ? Long.SIZE : Integer.SIZE;
        word = wide ? DType.UINT64 : DType.UINT32;
    }

    /** In small hexadecimal digits. */
    Text hash(Frame frame) {
        Workspace work = frame.work();
        int rows = frame.rowCount();
        int blockBytes = BLOCK_WORDS * word.getSizeInBytes();
        Text whole = Text.raw(frame, frame.argument(0)).orElse("");
        Value huge = whole.byteCount().isAbove(MAX_BLOCKS * blockBytes - leastPadding());
        Text text = whole.declining(huge, "a text is too long");
        Utf8.requireRoom(text.utf8().size() + 2L * blockBytes * rows);
        Utf8 padded = padded(text, blockBytes).utf8();
        Codes words = padded.bytes().regrouped(word).withBytesSwapped();
        Codes offsets = padded.offsets().apply(BinaryOp.DIV, word.getSizeInBytes());
        Codes ends = offsets.part(1, rows);
        words =
                words.with(
                        ends.plus(-1),
                        new Codes(work, text.byteCount().column())
                                .apply(BinaryOp.MUL, Byte.SIZE, word));

        List<Codes> state = initialState(work, rows);
        Codes next = offsets.part(0, rows);
        for (int block = 0; block < MAX_BLOCKS; block++) {
            Codes active = next.apply(BinaryOp.LESS, ends, DType.BOOL8).places();
            if (active.size() == 0) {
                break;
            }
            state = absorb(state, words, next.at(active), active);
            next = next.plus(BLOCK_WORDS);
        }
        Codes digits =
                Codes.interleave(state.subList(0, digestBits / wordBits))
                        .briefly(
                                all ->
                                        all.withBytesSwapped()
                                                .regrouped(DType.UINT8)
                                                .map(HEXADECIMAL))
                        .regrouped(DType.UINT8);
        Codes starts =
                new Codes(work, work.rowNumbers(rows + 1)).apply(BinaryOp.MUL, digestBits / 4);
        return new Text(frame, digits.asStrings(starts)).wherePresent(frame.argument(0));
    }

    /** A byte with one bit set, and two words for the length. */
    private int leastPadding() {
        return 1 + 2 * word.getSizeInBytes();
    }

    /** Whole blocks, in which the length is still 0. */
    private Text padded(Text text, int blockBytes) {
        byte[][] paddings = new byte[blockBytes][];
        for (int rest = 0; rest < blockBytes; rest++) {
            paddings[rest] =
                    new byte[leastPadding() + Math.floorMod(-rest - leastPadding(), blockBytes)];
            paddings[rest][0] = Byte.MIN_VALUE;
        }
        return text.append(
                text.frame()
                        .lookUp(
                                ColumnVector.fromUTF8Strings(paddings),
                                text.byteCount().remainder(blockBytes).value()));
    }

    private List<Codes> initialState(Workspace work, int rows) {
        boolean cut = digestBits < STATE_WORDS * wordBits;
        return IntStream.range(0, STATE_WORDS)
                .mapToLong(i -> cut ? INITIAL_WORDS[STATE_WORDS + i] : upperWord(INITIAL_WORDS[i]))
                .mapToObj(
                        value ->
                                new Codes(
                                                work,
                                                work.repeat(
                                                        wide ? DType.INT64 : DType.INT32,
                                                        value,
                                                        rows))
                                        .regrouped(word)
                                        .keptIn(work))
                .toList();
    }

    private long upperWord(long bits) {
        return bits >>> (Long.SIZE - wordBits);
    }

    /** Mixes a block into the state of some rows. */
    private List<Codes> absorb(List<Codes> state, Codes words, Codes starts, Codes rows) {
        Workspace owner = words.work();
        try (Workspace work = new Workspace()) {
            List<Codes> before = state.stream().map(each -> each.in(work).at(rows)).toList();
            List<Codes> registers = new ArrayList<>(before);
            for (int i = 0; i < BLOCK_WORDS; i++) {
                registers.add(words.in(work).at(starts.in(work).plus(i)));
            }
            List<Codes> after = new Rounds(work, rows.size()).run(registers);
            return IntStream.range(0, STATE_WORDS)
                    .mapToObj(
                            i ->
                                    state.get(i)
                                            .in(work)
                                            .with(rows, before.get(i).plus(after.get(i)))
                                            .keptIn(owner))
                    .toList();
        }
    }

    /** The rounds for one block. The registers are a to h, and the schedule's next 16 words. */
    private final class Rounds {
        private final Workspace lasting;
        private final int rows;
        private final int count = wide ? ROUND_CONSTANTS.length : Long.SIZE;
        private final int[][] distances = wide ? WIDE : NARROW;

        /** cuDF waits for the device in an operation with a scalar, so these are columns. */
        private final Map<Integer, Codes> shifts = new HashMap<>();

        private final Codes twice;

        Rounds(Workspace lasting, int rows) {
            this.lasting = lasting;
            this.rows = rows;
            twice = new Codes(lasting, lasting.repeat(DType.INT64, (1L << Integer.SIZE) + 1, rows));
        }

        /** Only one round's temporaries exist at a time. */
        List<Codes> run(List<Codes> first) {
            Workspace current = new Workspace();
            try {
                List<Codes> registers = keptIn(first, current);
                for (int i = 0; i < count; i++) {
                    try (Workspace previous = current) {
                        current = new Workspace();
                        registers = keptIn(round(previous, registers, i), current);
                    }
                }
                return keptIn(registers.subList(0, STATE_WORDS), lasting);
            } finally {
                current.close();
            }
        }

        private List<Codes> keptIn(List<Codes> registers, Workspace owner) {
            return registers.stream().map(register -> register.keptIn(owner)).toList();
        }

        private List<Codes> round(Workspace work, List<Codes> registers, int number) {
            Codes a = registers.get(0);
            Codes b = registers.get(1);
            Codes c = registers.get(2);
            Codes e = registers.get(4);
            Codes g = registers.get(6);
            List<Codes> schedule = registers.subList(STATE_WORDS, registers.size());
            Codes choice = xor(g, e.apply(BinaryOp.BITWISE_AND, xor(registers.get(5), g)));
            Codes majority = xor(b, xor(a, b).apply(BinaryOp.BITWISE_AND, xor(b, c)));
            Scalar constant = work.scalar(DType.INT64, upperWord(ROUND_CONSTANTS[number]));
            Codes sum =
                    new Codes(work, work.binary(BinaryOp.ADD, choice.column(), constant, word))
                            .plus(mix(e, distances[1], false))
                            .plus(registers.get(7))
                            .plus(schedule.get(0));
            List<Codes> next = new ArrayList<>(registers.subList(0, STATE_WORDS - 1));
            next.add(0, sum.plus(mix(a, distances[0], false)).plus(majority));
            next.set(4, sum.plus(registers.get(3)));
            next.addAll(schedule.subList(1, schedule.size()));
            if (number + BLOCK_WORDS < count) {
                next.add(
                        schedule.get(0)
                                .plus(mix(schedule.get(1), distances[2], true))
                                .plus(schedule.get(9))
                                .plus(mix(schedule.get(14), distances[3], true)));
            }
            return next;
        }

        /** Three rotations to the right, of which the last may be a shift, combined by XOR. */
        private Codes mix(Codes x, int[] by, boolean shiftsLast) {
            // A word that is written twice in one of double the width rotates with one shift.
            Codes source = wide ? x : x.apply(BinaryOp.MUL, twice, DType.INT64);
            return xor(
                    xor(rotate(source, by[0]), rotate(source, by[1])),
                    shiftsLast ? shift(x, BinaryOp.SHIFT_RIGHT, by[2]) : rotate(source, by[2]));
        }

        private Codes rotate(Codes source, int distance) {
            Codes lower = shift(source, BinaryOp.SHIFT_RIGHT, distance);
            return wide
                    ? xor(lower, shift(source, BinaryOp.SHIFT_LEFT, Long.SIZE - distance))
                    : lower;
        }

        private Codes shift(Codes x, BinaryOp direction, int distance) {
            return x.apply(
                    direction,
                    shifts.computeIfAbsent(
                            distance,
                            by -> new Codes(lasting, lasting.repeat(DType.INT8, by, rows))),
                    word);
        }

        private Codes xor(Codes x, Codes y) {
            return x.apply(BinaryOp.BITWISE_XOR, y);
        }
    }

    /** The first 64 bits after the point of a root of each of the first primes. */
    private static long[] fractionsOfRoots(int degree, int count) {
        return Stream.iterate(BigInteger.TWO, BigInteger::nextProbablePrime)
                .limit(count)
                .mapToLong(
                        prime -> {
                            BigInteger scaled = prime.shiftLeft(degree * Long.SIZE);
                            BigInteger root = BigInteger.ZERO;
                            for (int bit = Long.SIZE + Byte.SIZE; bit >= 0; bit--) {
                                if (root.setBit(bit).pow(degree).compareTo(scaled) <= 0) {
                                    root = root.setBit(bit);
                                }
                            }
                            return root.longValue();
                        })
                .toArray();
    }
}
