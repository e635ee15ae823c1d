package io.flinkgpu.benchmarks.shuffle;

import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.GpuOptions.EngineChoice;
import io.flinkgpu.adapter.RowsToBatches;
import io.flinkgpu.benchmarks.process.ParentChannel;
import io.flinkgpu.benchmarks.process.WorkerReport;
import io.flinkgpu.runtime.GpuRuntime;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.row.BatchRow;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.JobSettings;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.shuffle.remote.fetch.RemoteBlock;
import io.flinkgpu.shuffle.remote.protocol.BlockKey;
import io.flinkgpu.shuffle.remote.protocol.PeerAddress;
import io.flinkgpu.shuffle.remote.server.BlockSource;
import io.flinkgpu.shuffle.store.BlockNetwork;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.ObjIntConsumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.taskexecutor.TaskExecutorResourceUtils;
import org.apache.flink.runtime.taskexecutor.TaskManagerConfiguration;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * The main class of the two processes of {@link FetchRate}: one holds shuffle blocks and the other
 * fetches them. Each has a TaskManager's memory and block network, but runs no Flink tasks.
 */
@Internal
public final class FetchProcess implements BlockSource, AutoCloseable {
    static final String HOLD = "hold";
    static final String FETCH = "fetch";
    static final String REPORT = "report";

    private static final List<LogicalType> TYPES = List.of(new BigIntType(), new BigIntType());
    private static final int ROW_BYTES = 2 * Long.BYTES;
    private static final int BLOCKS = 4;

    /** How many blocks the reader has asked for and not yet used. */
    private static final int WINDOW = 8;

    private final InetAddress host = InetAddress.getLoopbackAddress();
    private final UUID token = UUID.randomUUID();
    private final List<SpillableBatch> stored = new CopyOnWriteArrayList<>();
    private final int rowCount;
    private final BlockNetwork network;
    private final TaskMemory memory;

    private FetchProcess(Configuration config, EngineKind engine, long blockBytes)
            throws IOException {
        rowCount = Math.toIntExact(Math.max(1, blockBytes / ROW_BYTES));
        network = new BlockNetwork(config, host, this);
        // As in a TaskManager, so that the worker's report finds it.
        GpuRuntime.of(new UnregisteredMetricsGroup())
                .services()
                .get(BlockNetwork.class, () -> network);
        config.set(
                GpuOptions.ENGINE,
                engine == EngineKind.CUDF ? EngineChoice.CUDF : EngineChoice.HOST);
        memory =
                GpuRuntime.openTask(
                        TaskManagerConfiguration.fromConfiguration(
                                config,
                                TaskExecutorResourceUtils.resourceSpecFromConfigForLocalExecution(
                                        config),
                                host.getHostAddress(),
                                new File(System.getProperty("java.io.tmpdir"))),
                        new JobID(),
                        JobSettings.of(config));
    }

    /** The arguments are the folder of config.yaml, the engine and the size of a block. */
    public static void main(String[] arguments) {
        ParentChannel.exitAfter(
                () -> {
                    EngineKind engine = ParentChannel.checkedEngine(arguments[1]);
                    try (FetchProcess process =
                            new FetchProcess(
                                    GlobalConfiguration.loadConfiguration(arguments[0]),
                                    engine,
                                    Long.parseLong(arguments[2]))) {
                        ParentChannel.answer(question -> process.answer(question.split(" ")));
                    }
                });
    }

    private String answer(String[] words) throws InterruptedException {
        return switch (words[0]) {
            case HOLD -> hold();
            case FETCH ->
                    fetch(
                            new PeerAddress(
                                    host.getHostAddress(),
                                    Integer.parseInt(words[1]),
                                    Integer.parseInt(words[2])),
                            UUID.fromString(words[3]),
                            Long.parseLong(words[4]));
            default -> WorkerReport.take(memory.engine().kind()).encode();
        };
    }

    /** A key that rises and a measure that jumps about, as in a table of order lines. */
    private static long value(long row, int column) {
        return column == 0 ? row : (row * 0x9E37_79B9_7F4A_7C15L) >>> 44;
    }

    /** Block i starts at row i, so that no two are alike. */
    private String hold() {
        Engine engine = memory.engine();
        try (RowsToBatches rows = new RowsToBatches(TYPES, memory, false);
                Scope scope = new Scope()) {
            for (long row = 0; row < rowCount + BLOCKS; row++) {
                rows.add(GenericRowData.of(value(row, 0), value(row, 1)));
            }
            rows.finish();
            List<Batch> parts = new ArrayList<>();
            for (Batch part = rows.next(); part != null; part = rows.next()) {
                parts.add(scope.own(part));
            }
            Batch all = scope.own(engine.concatenate(parts));
            for (int block = 0; block < BLOCKS; block++) {
                stored.add(memory.hold(engine.slice(all, block, block + rowCount)));
            }
        }
        PeerAddress self = network.address(host.getHostAddress());
        return self.tcpPort() + " " + self.ucxPort() + " " + token;
    }

    @Override
    public Optional<Loan> lend(BlockKey key) {
        return key.token().equals(token)
                ? Optional.of(new Loan(stored.get(key.index()).share(), memory.fork()))
                : Optional.empty();
    }

    /** An untimed round, which also connects and allocates, checks every value. */
    private String fetch(PeerAddress holder, UUID holdersToken, long nanoseconds) {
        IntFunction<SpillableBatch> open =
                number ->
                        network.open(
                                new RemoteBlock(
                                        holder,
                                        new BlockKey(holdersToken, number % BLOCKS),
                                        rowCount,
                                        (long) rowCount * ROW_BYTES,
                                        TYPES,
                                        this,
                                        UncheckedIOException::new),
                                memory);
        run(open, started -> started < WINDOW, this::check);
        long start = System.nanoTime();
        long blocks =
                run(
                        open,
                        started -> System.nanoTime() - start < nanoseconds,
                        (batch, number) -> checkState(batch.rowCount() == rowCount));
        return blocks * rowCount * ROW_BYTES + " " + (System.nanoTime() - start);
    }

    /** Fetches blocks while told to go on, and says how many. */
    private int run(
            IntFunction<SpillableBatch> open, IntPredicate goOn, ObjIntConsumer<Batch> use) {
        int started = 0;
        int used = 0;
        try (BatchQueue window = new BatchQueue()) {
            while (true) {
                while (window.size() < WINDOW && goOn.test(started)) {
                    SpillableBatch handle = open.apply(started++);
                    window.add(handle);
                    handle.demand();
                }
                if (window.isEmpty()) {
                    return used;
                }
                window.demandFirst(1).await(memory);
                try (Batch batch = window.takeFirst(memory)) {
                    use.accept(batch, used++);
                }
            }
        }
    }

    private void check(Batch batch, int number) {
        checkState(batch.rowCount() == rowCount, "A block has %s rows", batch.rowCount());
        try (Batch rows = memory.engine().download(batch)) {
            BatchRow row = new BatchRow(rows);
            for (int i = 0; i < rowCount; i++) {
                row.moveTo(i);
                long source = (long) i + number % BLOCKS;
                if (row.getLong(0) != value(source, 0) || row.getLong(1) != value(source, 1)) {
                    throw new IllegalStateException(
                            "Row " + i + " of fetched block " + number + " is wrong");
                }
            }
        }
    }

    @Override
    public void close() {
        try (Scope scope = new Scope()) {
            scope.own(memory);
            stored.forEach(scope::own);
            scope.own(network);
        }
    }
}
