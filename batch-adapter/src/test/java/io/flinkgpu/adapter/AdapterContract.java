package io.flinkgpu.adapter;

import static io.flinkgpu.runtime.testing.RowAssertions.assertInOrder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.Terminal;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The coalescer and the splitter on one engine, with and without copies on another thread. */
@Timeout(120)
abstract class AdapterContract {
    static final List<SampleType> ALL = List.of(SampleType.values());
    static final List<LogicalType> TYPES = SampleType.types(ALL);
    static final List<List<Object>> ROWS = SampleType.rows(ALL, 1, 3000, 500, 0.1);
    private static final long TARGET_BYTES = 32 << 10;

    private TestContext context;
    private WatchedMemory memory;

    abstract TestContext open();

    @BeforeEach
    void openContext() {
        context = open();
        memory = new WatchedMemory(context.memory(), TARGET_BYTES);
    }

    @AfterEach
    void checkLeaks() {
        if (context != null) {
            context.close();
        }
    }

    @Test
    void rowsPassThroughBothFactories() throws Exception {
        List<RowData> emitted = new ArrayList<>();
        RowDataSerializer serializer = new RowDataSerializer(TYPES.toArray(LogicalType[]::new));
        try (Step<RowData> step =
                        InstantiationUtil.clone(new RowsToBatches.Factory(TYPES)).create(context);
                Terminal terminal =
                        InstantiationUtil.clone(new BatchesToRows.Factory(TYPES))
                                .create(context, row -> emitted.add(serializer.copy(row)))) {
            drive(step, flinkRows(ROWS), terminal::write);
            terminal.finish();
        }
        assertInOrder("rows", external(emitted), ROWS);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void coalescesInOrderToTheTargetSize(boolean overlap) {
        List<Long> sizes = coalesce(overlap);
        assertThat(sizes.subList(0, sizes.size() - 1))
                .hasSizeGreaterThan(10)
                .allSatisfy(size -> assertThat(size).isBetween(TARGET_BYTES / 2, TARGET_BYTES * 2));
        assertThat(memory.backgroundCopies()).isEqualTo(overlap ? sizes.size() - 1 : 0);
    }

    @Test
    void joinsPiecesIntoALargerTarget() {
        memory = new WatchedMemory(context.memory(), 40 << 20);
        List<Integer> firstNumbers = new ArrayList<>();
        GenericRowData row = GenericRowData.of(0, new byte[(1 << 20) - 8]);
        List<LogicalType> types = List.of(new IntType(), SampleType.BYTES.type());
        Iterable<RowData> rows =
                () ->
                        IntStream.range(0, 70)
                                .<RowData>mapToObj(
                                        i -> {
                                            row.setField(0, i);
                                            return row;
                                        })
                                .iterator();
        List<Integer> counts = new ArrayList<>();
        try (RowsToBatches step = new RowsToBatches(types, memory, true)) {
            drive(
                    step,
                    rows,
                    batch -> {
                        try (batch;
                                Batch numbers = batch.select(0)) {
                            TestBatches.rows(context.engine(), numbers)
                                    .forEach(number -> firstNumbers.add((int) number.get(0)));
                            counts.add(batch.rowCount());
                        }
                    });
        }
        assertThat(firstNumbers).isEqualTo(IntStream.range(0, 70).boxed().toList());
        assertThat(counts).containsExactly(32, 38);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void coalescesRowsWithoutColumns(boolean overlap) {
        List<Integer> counts = new ArrayList<>();
        try (RowsToBatches step = new RowsToBatches(List.of(), memory, overlap)) {
            drive(
                    step,
                    Collections.nCopies(100_000, new GenericRowData(0)),
                    batch -> {
                        counts.add(batch.rowCount());
                        batch.close();
                    });
        }
        assertThat(counts).hasSizeGreaterThan(1);
        assertThat(counts.stream().mapToInt(count -> count).sum()).isEqualTo(100_000);
    }

    @Test
    void coalescesNoRowsIntoNoBatch() {
        try (RowsToBatches step = new RowsToBatches(TYPES, memory, true)) {
            step.finish();
            assertThat(step.next()).isNull();
        }
    }

    @Test
    void writesRowsWhileAnUploadIsUnderWay() {
        CompletableFuture<Void> begun = new CompletableFuture<>();
        CompletableFuture<Void> mayEnd = new CompletableFuture<>();
        memory.beforeBackgroundCopy(
                number -> {
                    begun.complete(null);
                    mayEnd.orTimeout(60, TimeUnit.SECONDS).join();
                });
        List<Integer> counts = new ArrayList<>();
        int piece = (int) TARGET_BYTES / Long.BYTES;
        try (RowsToBatches step = new RowsToBatches(List.of(new BigIntType()), memory, true)) {
            Collections.nCopies(2 * piece - 1, GenericRowData.of(1L)).forEach(step::add);
            begun.join();
            assertThat(mayEnd.complete(null)).as("the upload was still waiting").isTrue();
            drive(
                    step,
                    List.of(),
                    batch -> {
                        counts.add(batch.rowCount());
                        batch.close();
                    });
        }
        assertThat(counts).containsExactly(piece, piece - 1);
    }

    @Test
    void closingTheCoalescerEarlyFreesEverything() {
        try (RowsToBatches step = new RowsToBatches(TYPES, memory, true)) {
            flinkRows(ROWS).forEach(step::add);
        }
        assertThat(memory.backgroundCopies()).isPositive();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void splitsInOrder(boolean overlap) {
        split(overlap);
        assertThat(memory.backgroundCopies() > 10).isEqualTo(overlap);
    }

    @Test
    void emitsRowsWhileADownloadIsUnderWay() {
        CompletableFuture<Void> begun = new CompletableFuture<>();
        CompletableFuture<Void> mayEnd = new CompletableFuture<>();
        memory.beforeBackgroundCopy(
                number -> {
                    begun.complete(null);
                    mayEnd.orTimeout(60, TimeUnit.SECONDS).join();
                });
        Consumer<RowData> output =
                row -> {
                    begun.orTimeout(60, TimeUnit.SECONDS).join();
                    mayEnd.complete(null);
                };
        try (BatchesToRows terminal = new BatchesToRows(TYPES, memory, true, output)) {
            terminal.write(batch(context));
        }
        assertThat(mayEnd).isCompleted();
    }

    @Test
    void splitsBatchesWithoutRowsOrColumns() {
        List<Integer> arities = new ArrayList<>();
        try (BatchesToRows terminal =
                new BatchesToRows(List.of(), memory, true, row -> arities.add(row.getArity()))) {
            terminal.write(new Batch(List.of(), 0));
            terminal.write(new Batch(List.of(), 1500));
        }
        assertThat(arities).isEqualTo(Collections.nCopies(1500, 0));
    }

    @Test
    void cutsSmallerPiecesWhereRowsAreLarge() {
        List<List<Object>> rows =
                new ArrayList<>(Collections.nCopies(20, List.of("x".repeat(20_000))));
        rows.addAll(Collections.nCopies(2000, List.of("")));
        Batch batch = TestBatches.of(context.engine(), List.of(SampleType.STRING.type()), rows);
        List<List<Object>> found = new ArrayList<>();
        try (BatchSlicer pieces = new BatchSlicer(memory, batch, TARGET_BYTES)) {
            while (pieces.hasNext()) {
                try (Batch piece = pieces.next()) {
                    assertThat(piece.byteSize()).isLessThanOrEqualTo(2 * TARGET_BYTES);
                    found.addAll(TestBatches.rows(context.engine(), piece));
                }
            }
        }
        assertInOrder("rows", found, rows);
    }

    @Test
    void aRowAndItsValuesOutliveTheBatch() {
        int field = SampleType.STRING.ordinal();
        List<RowData> kept = new ArrayList<>();
        List<Object> strings = new ArrayList<>();
        Consumer<RowData> output =
                row -> {
                    assertThat(row.getRowKind()).isEqualTo(RowKind.INSERT);
                    row.setRowKind(RowKind.DELETE);
                    kept.add(row);
                    strings.add(row.isNullAt(field) ? null : row.getString(field));
                };
        try (BatchesToRows terminal = new BatchesToRows(TYPES, memory, true, output)) {
            terminal.write(batch(context));
        }
        assertThat(external(kept.subList(0, 1))).containsExactly(ROWS.get(ROWS.size() - 1));
        assertThat(strings.stream().map(string -> Objects.toString(string, null)).toList())
                .isEqualTo(ROWS.stream().map(row -> row.get(field)).toList());
    }

    @Test
    void aFailingConsumerLeaksNothing() {
        RuntimeException failure = new IllegalStateException("the sink failed");
        try (BatchesToRows terminal =
                new BatchesToRows(
                        TYPES,
                        memory,
                        true,
                        row -> {
                            throw failure;
                        })) {
            assertThatThrownBy(() -> terminal.write(batch(context))).isSameAs(failure);
        }
        assertThat(memory.hasPermit()).isFalse();
    }

    @Test
    void refusesABatchOfOtherTypes() {
        try (BatchesToRows terminal =
                new BatchesToRows(TYPES.subList(0, 1), memory, true, row -> {})) {
            assertThatThrownBy(() -> terminal.write(batch(context)))
                    .hasMessageContaining("cannot give rows");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void survivesFailedAllocationsOfTheTask(boolean overlap) {
        context.failAllocations(3, 0.5);
        coalesce(overlap);
        split(overlap);
        assertThat(context.totals().retries()).isPositive();
    }

    @Test
    void repeatsACopyWhoseAllocationFailedOnTheOtherThread() {
        memory.beforeBackgroundCopy(
                number -> {
                    if (number % 2 == 0) {
                        throw new OutOfMemoryException("injected");
                    }
                });
        coalesce(true);
        split(true);
        assertThat(memory.backgroundCopies()).isGreaterThan(20);
    }

    @Test
    void anyOtherFailureOfACopyReachesTheTask() {
        RuntimeException failure = new IllegalStateException("the device failed");
        memory.beforeBackgroundCopy(
                number -> {
                    throw failure;
                });
        assertThatThrownBy(() -> coalesce(true)).isSameAs(failure);
        assertThatThrownBy(() -> split(true)).isSameAs(failure);
    }

    /**
     * The GPU holds these in 64 bits and the host in 128, and no piece has just the wanted size.
     */
    @Test
    void aDownloadOfTimestampsReservesWhatItTakes() {
        List<LogicalType> types = List.of(new TimestampType(3));
        List<List<Object>> rows =
                IntStream.range(0, 11_000)
                        .mapToObj(
                                i ->
                                        List.<Object>of(
                                                LocalDateTime.of(2024, 1, 1, 0, 0).plusSeconds(i)))
                        .toList();
        AtomicInteger emitted = new AtomicInteger();
        try (BatchesToRows terminal =
                new BatchesToRows(types, memory, true, row -> emitted.incrementAndGet())) {
            terminal.write(TestBatches.of(context.engine(), types, rows));
        }
        assertThat(emitted).hasValue(rows.size());
        assertThat(memory.backgroundCopies()).isEqualTo(4);
        assertThat(memory.copiedBytes()).isPositive().isLessThanOrEqualTo(memory.reservedBytes());
    }

    @Test
    void copiesOnTheTasksThreadWithoutHostMemory() {
        memory.exhaustHostMemory();
        coalesce(true);
        split(true);
        assertThat(memory.backgroundCopies()).isZero();
    }

    static List<RowData> flinkRows(List<List<Object>> rows) {
        return SampleType.toExternal(TYPES, rows).stream().map(TestBatches.toFlink(TYPES)).toList();
    }

    static List<List<Object>> external(List<RowData> rows) {
        return SampleType.fromExternal(
                TYPES, rows.stream().map(TestBatches.fromFlink(TYPES)).toList());
    }

    static Batch batch(TestContext context) {
        return TestBatches.of(context.engine(), TYPES, SampleType.toExternal(TYPES, ROWS));
    }

    /** Calls the step as a pipeline does. The consumer takes over each batch. */
    static void drive(Step<RowData> step, Iterable<RowData> rows, Consumer<Batch> consumer) {
        for (RowData row : rows) {
            step.add(row);
            drain(step, consumer);
        }
        step.finish();
        drain(step, consumer);
    }

    private static void drain(Step<RowData> step, Consumer<Batch> consumer) {
        for (Batch batch = step.next(); batch != null; batch = step.next()) {
            consumer.accept(batch);
        }
    }

    /** Checks the rows and that no permit is held between them, and gives each batch's size. */
    private List<Long> coalesce(boolean overlap) {
        List<List<Object>> found = new ArrayList<>();
        List<Long> sizes = new ArrayList<>();
        Iterable<RowData> rows =
                () ->
                        flinkRows(ROWS).stream()
                                .peek(row -> assertThat(memory.hasPermit()).as("permit").isFalse())
                                .iterator();
        try (RowsToBatches step = new RowsToBatches(TYPES, memory, overlap)) {
            drive(
                    step,
                    rows,
                    batch -> {
                        try (batch) {
                            sizes.add(batch.byteSize());
                            found.addAll(TestBatches.rows(context.engine(), batch));
                        }
                    });
        }
        assertInOrder("coalesced", SampleType.fromExternal(TYPES, found), ROWS);
        return sizes;
    }

    /** Checks the rows, and that no permit is held while they are emitted. */
    private void split(boolean overlap) {
        List<List<Object>> found = new ArrayList<>();
        Function<RowData, List<Object>> convert = TestBatches.fromFlink(TYPES);
        Consumer<RowData> output =
                row -> {
                    assertThat(memory.hasPermit()).as("permit").isFalse();
                    found.add(convert.apply(row));
                };
        try (BatchesToRows terminal = new BatchesToRows(TYPES, memory, overlap, output)) {
            terminal.write(batch(context));
            terminal.finish();
        }
        assertInOrder("split", SampleType.fromExternal(TYPES, found), ROWS);
    }
}
