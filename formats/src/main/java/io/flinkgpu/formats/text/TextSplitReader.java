package io.flinkgpu.formats.text;

import io.flinkgpu.formats.loader.Format;
import io.flinkgpu.formats.loader.Load;
import io.flinkgpu.formats.loader.Loader;
import io.flinkgpu.formats.loader.Loading;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.formats.scan.ScanWork;
import io.flinkgpu.formats.scan.StockScan;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Gives the text of a task's splits to the loader, after expanding what is compressed. */
final class TextSplitReader implements FileScan.Reader, Format<TextRange, TextBlock> {
    private final TextScan scan;
    private final StepContext context;
    private final TextSizes sizes;
    private final Loader<TextRange, TextBlock> loader;
    private final BiFunction<List<TextRange>, Loading, Load<TextBlock>> loads;
    private final Optional<String> fallbackReason;

    TextSplitReader(TextScan scan, StepContext context, TextDecoder decoder) {
        StockScan stock = scan.stock();
        this.scan = scan;
        this.context = context;
        this.sizes = TextSizes.forBatches(context.memory().targetBatchBytes());
        this.loader = new Loader<>(context, this, decoder);
        RowType fileType = stock.fileType();
        List<RowType.RowField> parsed =
                stock.parsed().stream()
                        .map(name -> fileType.getFields().get(fileType.getFieldIndex(name)))
                        .toList();
        this.fallbackReason = scan.format().fallbackReason(parsed);
        if (scan.format() instanceof TextFormat.Csv csv) {
            CsvLoad.Task task =
                    new CsvLoad.Task(
                            context,
                            stock,
                            csv,
                            new CsvCheck(csv, stock.fileType(), stock.parsed(), sizes),
                            decoder,
                            loader::countHostDecoded,
                            new HashMap<>());
            this.loads = (pieces, loading) -> new CsvLoad(task, pieces, loading);
        } else {
            Map<String, LogicalType> used =
                    stock.stored().stream()
                            .collect(Collectors.toMap(ScanColumn::name, ScanColumn::usedType));
            JsonCheck check =
                    new JsonCheck(
                            (TextFormat.Json) scan.format(),
                            JsonColumn.of(parsed, used, scan.format().timeSeparator()));
            JsonLoad.Task task = new JsonLoad.Task(context, stock, check, decoder);
            this.loads = (pieces, loading) -> new JsonLoad(task, pieces, loading);
        }
    }

    @Override
    public List<ScanWork> plan(ScanSplit split) {
        List<TextRange> pieces = new ArrayList<>();
        List<CompressedFile> compressed = new ArrayList<>();
        for (FilePart part : split.parts()) {
            CompressedFile.of(part.file(), scan.format())
                    .filter(file -> fallbackReason.isEmpty())
                    .ifPresentOrElse(compressed::add, () -> addPieces(part, pieces));
        }
        List<ScanWork> work = new ArrayList<>(loader.plan(pieces));
        if (!compressed.isEmpty()) {
            // One thread expands a file, so every task should take some.
            context.expectHostWork();
            work.add(new ExpandedRows(context, loader, sizes, compressed));
        }
        return work;
    }

    private void addPieces(FilePart part, List<TextRange> pieces) {
        new TextRange(
                        new StoredText(part.file()),
                        TextScan.start(part),
                        TextScan.end(part),
                        sizes,
                        fallbackReason)
                .pieces()
                .forEach(pieces::add);
    }

    @Override
    public Load<TextBlock> start(List<TextRange> pieces, Loading loading) {
        return loads.apply(pieces, loading);
    }

    @Override
    public ScanWork readWithFlink(TextRange piece) {
        return scan.stock().read(context, piece.file(), piece.from(), piece.to() - piece.from());
    }

    @Override
    public void close() {}
}
