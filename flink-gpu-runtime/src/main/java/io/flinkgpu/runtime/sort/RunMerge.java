package io.flinkgpu.runtime.sort;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.row.BatchRow;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Merges sorted runs with nothing but the engine's sort, so the order is exactly that of a sort in
 * memory.
 *
 * <p>It reads the pieces of all runs in the order of their first rows. No unread row precedes the
 * first row of the next piece, the fence. Each round sorts some pieces with the fence, gives what
 * comes before it, and carries the rest over. Rows that tie with the fence are given too, so at
 * most one piece of each run is carried, however many keys are equal.
 */
final class RunMerge implements AutoCloseable {
    private final List<SortKey> keys;
    private final TaskMemory memory;
    private final Deque<SpillableBatch> unread = new ArrayDeque<>();
    private final BatchQueue carried = new BatchQueue();
    private long roundBytes;

    private record Round(Batch given, Batch rest) {}

    /**
     * Empties the runs.
     *
     * @param roundBytes how much to read in each round
     */
    RunMerge(List<SortedRun> runs, List<SortKey> keys, long roundBytes, TaskMemory memory) {
        this.keys = keys;
        this.roundBytes = roundBytes;
        this.memory = memory;
        int[] order;
        try (BatchQueue heads = new BatchQueue()) {
            runs.forEach(run -> run.heads().moveTo(heads));
            order =
                    heads.isEmpty()
                            ? new int[0]
                            : memory.retryWithHost(
                                    () -> heads.consumeAll(memory, this::orderOfHeads));
        }
        List<SpillableBatch> pieces = new ArrayList<>();
        for (SortedRun run : runs) {
            while (!run.pieces().isEmpty()) {
                pieces.add(run.pieces().removeFirst());
            }
        }
        Arrays.stream(order).mapToObj(pieces::get).forEach(unread::add);
    }

    private int[] orderOfHeads(Batch heads) {
        List<SortKey> headKeys =
                IntStream.range(0, keys.size())
                        .mapToObj(
                                i ->
                                        new SortKey(
                                                i,
                                                keys.get(i).ascending(),
                                                keys.get(i).nullsFirst()))
                        .toList();
        try (Batch order = Batch.of(memory.engine().sortOrder(heads, headKeys));
                Batch host = memory.engine().download(order)) {
            BatchRow row = new BatchRow(host);
            int[] numbers = new int[host.rowCount()];
            for (int i = 0; i < numbers.length; i++) {
                row.moveTo(i);
                numbers[i] = row.getInt(0);
            }
            return numbers;
        }
    }

    /** The next rows in order, or null after the last. */
    @Nullable Batch next() {
        while (!unread.isEmpty()) {
            int count = piecesForRound();
            Round round;
            try {
                round =
                        count > 1
                                ? memory.retry(() -> round(count))
                                : memory.retryWithHost(() -> round(1));
            } catch (BatchTooLargeException e) {
                if (count == 1) {
                    throw e;
                }
                roundBytes =
                        unread.stream().limit(count).mapToLong(SpillableBatch::byteSize).sum() / 2;
                continue;
            }
            try (Batch given = round.given();
                    Batch rest = round.rest()) {
                for (int i = 0; i < count; i++) {
                    unread.remove().close();
                }
                carried.close();
                if (rest.rowCount() > 0) {
                    carried.add(memory.hold(rest.retain()));
                }
                if (given.rowCount() > 0) {
                    return given.retain();
                }
            }
        }
        return null;
    }

    private int piecesForRound() {
        int count = 0;
        long bytes = 0;
        for (SpillableBatch piece : unread) {
            bytes += piece.byteSize();
            if (bytes > roundBytes) {
                break;
            }
            count++;
        }
        return Math.max(1, count);
    }

    private Round round(int count) {
        Engine engine = memory.engine();
        try (Scope scope = new Scope();
                Scope results = new Scope()) {
            Batch all = scope.own(read(count));
            int rows = all.rowCount();
            Batch order;
            int fence;
            if (count == unread.size()) {
                order = scope.own(Batch.of(engine.sortOrder(all, keys)));
                fence = rows;
            } else {
                Batch isFence = scope.own(lastRowMarked(rows));
                List<SortKey> fenceLast = new ArrayList<>(keys);
                fenceLast.add(new SortKey(all.columnCount(), true, true));
                order =
                        scope.own(
                                Batch.of(
                                        engine.sortOrder(
                                                scope.own(all.withColumnsOf(isFence)), fenceLast)));
                fence = markedRow(scope.own(engine.gather(isFence, order.column(0))));
            }
            Round round =
                    new Round(
                            results.own(gather(all, order, 0, fence)),
                            results.own(gather(all, order, Math.min(fence + 1, rows), rows)));
            results.transfer();
            return round;
        }
    }

    /** The carried rows, the next pieces, and last the fence, if any piece remains. */
    private Batch read(int count) {
        try (Scope scope = new Scope()) {
            List<Batch> batches = new ArrayList<>();
            if (!carried.isEmpty()) {
                batches.add(scope.own(carried.first().lease(memory)).batch());
            }
            Iterator<SpillableBatch> pieces = unread.iterator();
            for (int i = 0; i < count; i++) {
                batches.add(scope.own(pieces.next().lease(memory)).batch());
            }
            if (pieces.hasNext()) {
                Batch following = scope.own(pieces.next().lease(memory)).batch();
                batches.add(scope.own(memory.engine().slice(following, 0, 1)));
            }
            return memory.engine().concatenate(batches);
        }
    }

    private Batch lastRowMarked(int rows) {
        Engine engine = memory.engine();
        try (Batch others = Batch.of(engine.constant(Expression.Literal.of(false), rows - 1));
                Batch last = Batch.of(engine.constant(Expression.Literal.of(true), 1))) {
            return engine.concatenate(List.of(others, last));
        }
    }

    private int markedRow(Batch marks) {
        try (Batch host = memory.engine().download(marks)) {
            BatchRow row = new BatchRow(host);
            int position = host.rowCount();
            do {
                row.moveTo(--position);
            } while (!row.getBoolean(0));
            return position;
        }
    }

    private Batch gather(Batch all, Batch order, int from, int to) {
        try (Batch numbers = memory.engine().slice(order, from, to)) {
            return memory.engine().gather(all, numbers.column(0));
        }
    }

    @Override
    public void close() {
        carried.close();
        unread.forEach(SpillableBatch::close);
        unread.clear();
    }
}
