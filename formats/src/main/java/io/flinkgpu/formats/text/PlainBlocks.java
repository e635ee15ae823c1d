package io.flinkgpu.formats.text;

import io.flinkgpu.formats.scan.ConstantColumns;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.StockScan;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.step.StepContext;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Makes one batch of adjacent blocks that passed their check. CSV goes to the decoder as it is. Of
 * JSON it gets only the values that the check has found anyway: names are most of the text, and
 * cuDF's JSON reader would parse them all again.
 */
final class PlainBlocks {
    private final StockScan stock;
    private final boolean packed;
    private final List<LogicalType> types;
    private final StepContext context;
    private final TextDecoder decoder;
    private final long maxCellBytes;

    /**
     * @param maxCellBytes the host memory that the values of JSON lines may take as columns
     */
    PlainBlocks(TextScan scan, StepContext context, TextDecoder decoder, long maxCellBytes) {
        this.stock = scan.stock();
        this.packed = scan.format() instanceof TextFormat.Json;
        this.types = stock.storedTypes();
        this.context = context;
        this.decoder = decoder;
        this.maxCellBytes = maxCellBytes;
    }

    /**
     * @throws DeclinedException if the decoder cannot take these blocks together
     * @throws BatchTooLargeException if the device cannot
     */
    Batch decode(TextLoad load, List<TextLoad.Block> blocks) {
        int rows = TextLoad.Block.rows(blocks);
        if (types.isEmpty()) {
            return withConstants(blocks, () -> new Batch(List.of(), rows));
        }
        if (packed) {
            return convert(load, blocks);
        }
        int from = blocks.get(0).from();
        int to = blocks.get(blocks.size() - 1).to();
        return withConstants(blocks, () -> load.await().decode(from, to, types, rows));
    }

    private Batch convert(TextLoad load, List<TextLoad.Block> blocks) {
        CellColumns columns = new CellColumns(load.text(), blocks);
        long bytes = columns.byteSize();
        if (bytes > maxCellBytes) {
            throw new DeclinedException("its lines have few of very many columns", null);
        }
        context.memory().releasePermit();
        try (Scope scope = new Scope()) {
            context.memory().tryReserveHost(bytes).ifPresent(scope::own);
            Batch parsed = scope.own(columns.build(context.engine().hostAllocator()));
            Batch hostCells = scope.own(parsed.select(stock.storedAmongParsed()));
            return withConstants(
                    blocks,
                    () -> {
                        try (Batch cells = context.engine().upload(hostCells)) {
                            return decoder.convert(cells, types);
                        }
                    });
        }
    }

    private Batch withConstants(List<TextLoad.Block> blocks, Supplier<Batch> storedColumns) {
        ConstantColumns constants = new ConstantColumns();
        for (TextLoad.Block block : blocks) {
            constants.add(stock.constants(block.lines().file()), block.verdict().rows());
        }
        return context.memory()
                .retry(
                        () -> {
                            try (Batch stored = storedColumns.get()) {
                                return constants.around(stored, context.engine());
                            }
                        });
    }
}
