package io.flinkgpu.formats.parquet;

import io.flinkgpu.formats.loader.Format;
import io.flinkgpu.formats.loader.Load;
import io.flinkgpu.formats.loader.Loader;
import io.flinkgpu.formats.loader.Loading;
import io.flinkgpu.formats.scan.CountedRows;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.formats.scan.ScanWork;
import io.flinkgpu.formats.scan.WantedKeys;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.jspecify.annotations.Nullable;

/** Turns the splits of one task into row groups for the loader. */
final class ParquetSplitReader implements FileScan.Reader {
    private final ParquetScan scan;
    private final StepContext context;
    private final @Nullable Loader<RowGroupPiece, RowGroupPiece> loader;
    private final PagePruner pagePruner;
    private final PageDecompressor decompressor = new PageDecompressor();

    /**
     * @param decoder null to leave everything to Flink's reader
     */
    ParquetSplitReader(ParquetScan scan, StepContext context, @Nullable ImageDecoder decoder) {
        this.scan = scan;
        this.context = context;
        this.loader =
                decoder == null ? null : new Loader<>(context, new RowGroups(decoder), decoder);
        this.pagePruner = new PagePruner(this::filters, scan.utcTimestamps());
    }

    private List<RowGroupFilter> filters() {
        WantedKeys keys = new WantedKeys(scan.table(), scan.columns(), context.wantedKeys());
        context.memory().releasePermit();
        return List.of(scan.filter(), new RowGroupFilter(scan.columns(), keys.onStoredColumns()));
    }

    @Override
    public List<ScanWork> plan(ScanSplit split) {
        if (scan.columns().stream()
                .noneMatch(column -> column.origin() == ScanColumn.Origin.FILE)) {
            return count(split);
        }
        context.memory().releasePermit();
        List<ParquetMetadata> footers =
                ParquetFooters.readAll(split.parts().stream().map(FilePart::file).toList());
        List<ScanWork> work = new ArrayList<>();
        List<RowGroupPiece> pieces = new ArrayList<>();
        for (int i = 0; i < footers.size(); i++) {
            FilePart part = split.parts().get(i);
            ParquetFile file = ParquetFile.bind(scan, part.file(), footers.get(i));
            Stream<RowGroup> groups =
                    IntStream.range(part.firstBlock(), part.endBlock()).mapToObj(file::rowGroup);
            if (file.stored().isEmpty()) {
                work.add(new CountedRows(context.memory(), file.constants(), part.rows()));
            } else if (loader == null) {
                groups.map(this::flinkRows).forEach(work::add);
            } else {
                ImageSchema schema = ImageSchema.of(file);
                groups.map(
                                group ->
                                        RowGroupPiece.whole(
                                                group, schema, ExactDecoding.obstacle(group)))
                        .forEach(pieces::add);
            }
        }
        if (loader != null) {
            work.addAll(loader.plan(pagePruner.prune(pieces)));
        }
        return work;
    }

    private List<ScanWork> count(ScanSplit split) {
        Map<Map<Integer, Literal>, Long> rows = new LinkedHashMap<>();
        for (FilePart part : split.parts()) {
            Map<Integer, Literal> constants = new HashMap<>();
            for (int i = 0; i < scan.columns().size(); i++) {
                constants.put(i, scan.columns().get(i).constant(scan.table(), part.file()));
            }
            rows.merge(constants, part.rows(), Long::sum);
        }
        return rows.entrySet().stream()
                .<ScanWork>map(
                        entry ->
                                new CountedRows(context.memory(), entry.getKey(), entry.getValue()))
                .toList();
    }

    private ScanWork flinkRows(RowGroup group) {
        return new FlinkRows(context, group, scan.utcTimestamps(), decompressor);
    }

    @Override
    public void close() {
        decompressor.close();
    }

    private final class RowGroups implements Format<RowGroupPiece, RowGroupPiece> {
        private final ImageDecoder decoder;

        RowGroups(ImageDecoder decoder) {
            this.decoder = decoder;
        }

        @Override
        public Load<RowGroupPiece> start(List<RowGroupPiece> pieces, Loading loading) {
            return new RowGroupLoad(context, decoder, this::readWithFlink, pieces, loading);
        }

        @Override
        public ScanWork readWithFlink(RowGroupPiece piece) {
            return flinkRows(piece.group());
        }
    }
}
