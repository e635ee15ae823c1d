package io.flinkgpu.formats.text;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.FallbackFiles;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.formats.text.cudf.CudfTextDecoder;
import io.flinkgpu.formats.text.json.JsonLoad;
import io.flinkgpu.formats.text.load.CompressedFile;
import io.flinkgpu.formats.text.syntax.CellCheck;
import io.flinkgpu.formats.text.syntax.TextFormat;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.step.StepContext;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Scans CSV files or JSON lines. It divides the files among tasks, and opens a reader for each
 * task.
 */
@Internal
public record TextScan(FlinkFormatScan stock, TextFormat format) implements FileScan {
    /** The parts of a file that tasks can share. */
    static final long BLOCK_BYTES = 32 << 20;

    /** Only for the choice of parallelism, and for reports. */
    public static final int GUESSED_LINE_BYTES = 100;

    /** Whether a decoder can read a column of this type from CSV, or else from JSON lines. */
    public static boolean supports(LogicalType type, boolean csv) {
        return csv ? CellCheck.supports(type) : JsonLoad.supports(type);
    }

    @Override
    public List<FilePart> listParts() {
        List<FilePart> parts = new ArrayList<>();
        for (DataFile file : stock.table().list()) {
            int blocks = (int) Math.max(1, (file.length() + BLOCK_BYTES - 1) / BLOCK_BYTES);
            boolean shared =
                    format instanceof TextFormat.Json && CompressedFile.of(file, format).isEmpty();
            int step = shared ? 1 : blocks;
            for (int block = 0; block < blocks; block += step) {
                long bytes = Math.min(file.length() - block * BLOCK_BYTES, step * BLOCK_BYTES);
                parts.add(
                        new FilePart(
                                file, block, block + step, bytes / GUESSED_LINE_BYTES + 1, bytes));
            }
        }
        return parts;
    }

    @Override
    public FallbackFiles fallbackFiles() {
        return FallbackFiles.of(
                stock.table().list(),
                files ->
                        format.fallbackReason(stock.parsedFields()).stream()
                                .flatMap(
                                        reason ->
                                                files.stream()
                                                        .map(
                                                                file ->
                                                                        new FallbackFiles.Finding(
                                                                                file, reason))));
    }

    /** The checks run on threads that all tasks share. */
    @Override
    public Sharing sharing() {
        return Sharing.FEW_TASKS;
    }

    @Override
    public Reader open(StepContext context) {
        if (context.engine().kind() == EngineKind.CUDF) {
            List<String> names = stock.stored().stream().map(ScanColumn::name).toList();
            return new TextSplitReader(
                    this,
                    context,
                    CudfTextDecoder.create(context, format, stock.fileType(), names));
        }
        return new Reader() {
            @Override
            public List<BatchReader> plan(ScanSplit split) {
                return split.parts().stream()
                        .map(
                                part ->
                                        stock.read(
                                                context,
                                                part.file(),
                                                start(part),
                                                end(part) - start(part)))
                        .toList();
            }

            @Override
            public void close() {}
        };
    }

    static long start(FilePart part) {
        return part.firstBlock() * BLOCK_BYTES;
    }

    static long end(FilePart part) {
        return Math.min(part.file().length(), part.endBlock() * BLOCK_BYTES);
    }
}
