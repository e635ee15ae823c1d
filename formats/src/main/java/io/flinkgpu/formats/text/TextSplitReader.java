package io.flinkgpu.formats.text;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.loader.BatchLoad;
import io.flinkgpu.formats.loader.Format;
import io.flinkgpu.formats.loader.LoadResources;
import io.flinkgpu.formats.loader.Loader;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.formats.text.csv.CsvLoad;
import io.flinkgpu.formats.text.json.JsonLoad;
import io.flinkgpu.formats.text.load.CompressedFile;
import io.flinkgpu.formats.text.load.CompressedTextReader;
import io.flinkgpu.formats.text.load.PlainFileText;
import io.flinkgpu.formats.text.load.TextBlock;
import io.flinkgpu.formats.text.load.TextDecoder;
import io.flinkgpu.formats.text.load.TextLoads;
import io.flinkgpu.formats.text.load.TextRange;
import io.flinkgpu.formats.text.load.TextSizes;
import io.flinkgpu.formats.text.syntax.TextFormat;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Reads the text splits of one task through the loader. Compressed files are decompressed first.
 */
final class TextSplitReader implements FileScan.Reader {
    private final TextScan scan;
    private final StepContext context;
    private final TextSizes sizes;
    private final Loader<TextRange, ?> loader;
    private final Optional<String> fallbackReason;

    TextSplitReader(TextScan scan, StepContext context, TextDecoder decoder) {
        FlinkFormatScan stock = scan.stock();
        this.scan = scan;
        this.context = context;
        this.sizes = TextSizes.forBatches(context.memory().targetBatchBytes());
        this.fallbackReason = scan.format().fallbackReason(stock.parsedFields());
        this.loader =
                scan.format() instanceof TextFormat.Csv csv
                        ? newLoader(
                                CsvLoad.forTask(
                                        context,
                                        stock,
                                        csv,
                                        sizes,
                                        decoder,
                                        this::countHostDecoded),
                                decoder)
                        : newLoader(
                                JsonLoad.forTask(
                                        context, stock, (TextFormat.Json) scan.format(), decoder),
                                decoder);
    }

    private <F> Loader<TextRange, ?> newLoader(TextLoads<F> loads, TextDecoder decoder) {
        return new Loader<>(context, new Ranges<>(loads), decoder);
    }

    private void countHostDecoded(DataFile file, String reason) {
        loader.countHostDecoded(file, reason);
    }

    @Override
    public List<BatchReader> plan(ScanSplit split) {
        List<TextRange> pieces = new ArrayList<>();
        List<CompressedFile> compressed = new ArrayList<>();
        for (FilePart part : split.parts()) {
            CompressedFile.of(part.file(), scan.format())
                    .filter(file -> fallbackReason.isEmpty())
                    .ifPresentOrElse(compressed::add, () -> addPieces(part, pieces));
        }
        List<BatchReader> readers = new ArrayList<>(loader.plan(pieces));
        if (!compressed.isEmpty()) {
            // One thread expands a file, so every task should take some.
            context.expectHostWork();
            readers.add(new CompressedTextReader(context, loader, sizes, compressed));
        }
        return readers;
    }

    private void addPieces(FilePart part, List<TextRange> pieces) {
        new TextRange(
                        new PlainFileText(part.file()),
                        TextScan.start(part),
                        TextScan.end(part),
                        sizes,
                        fallbackReason)
                .pieces()
                .forEach(pieces::add);
    }

    @Override
    public void close() {}

    private final class Ranges<F> implements Format<TextRange, TextBlock<F>> {
        private final TextLoads<F> loads;

        Ranges(TextLoads<F> loads) {
            this.loads = loads;
        }

        @Override
        public BatchLoad<TextBlock<F>> start(List<TextRange> pieces, LoadResources resources) {
            return loads.start(pieces, resources);
        }

        @Override
        public BatchReader readWithFlink(TextRange piece) {
            return scan.stock()
                    .read(context, piece.file(), piece.from(), piece.to() - piece.from());
        }
    }
}
