package io.flinkgpu.formats.parquet;

import io.flinkgpu.formats.loader.BatchLoad;
import io.flinkgpu.formats.loader.Format;
import io.flinkgpu.formats.loader.LoadResources;
import io.flinkgpu.formats.loader.Loader;
import io.flinkgpu.formats.parquet.fallback.FlinkRowGroupReader;
import io.flinkgpu.formats.parquet.load.CachedChunks;
import io.flinkgpu.formats.parquet.load.DecoderSchema;
import io.flinkgpu.formats.parquet.load.ParquetDecoder;
import io.flinkgpu.formats.parquet.load.RowGroupLoad;
import io.flinkgpu.formats.parquet.load.RowGroupPiece;
import io.flinkgpu.formats.parquet.metadata.ParquetFile;
import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.formats.parquet.metadata.RowGroup;
import io.flinkgpu.formats.parquet.page.PageDecompressor;
import io.flinkgpu.formats.parquet.pruning.PagePruner;
import io.flinkgpu.formats.parquet.pruning.RowGroupFilter;
import io.flinkgpu.formats.pruning.DynamicFilter;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.ConstantBatchReader;
import io.flinkgpu.formats.scan.ConstantColumns;
import io.flinkgpu.formats.scan.DeletedRows;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Reads the Parquet splits of one task. It gives their row groups to the loader, or to Flink's
 * column readers if the task has no GPU.
 */
final class ParquetSplitReader implements FileScan.Reader {
    private final ParquetScan scan;
    private final StepContext context;
    private final @Nullable Loader<RowGroupPiece, RowGroupPiece> loader;
    private final PagePruner pagePruner;
    private final PageDecompressor decompressor = new PageDecompressor();

    /**
     * @param decoder null to leave everything to Flink's reader
     */
    ParquetSplitReader(ParquetScan scan, StepContext context, @Nullable ParquetDecoder decoder) {
        this.scan = scan;
        this.context = context;
        this.loader =
                decoder == null ? null : new Loader<>(context, new RowGroups(decoder), decoder);
        this.pagePruner = new PagePruner(this::filters, scan.utcTimestamps());
    }

    private List<RowGroupFilter> filters() {
        DynamicFilter keys =
                new DynamicFilter(scan.table(), scan.columns(), context.dynamicFilters());
        context.memory().releasePermit();
        return List.of(scan.filter(), new RowGroupFilter(scan.columns(), keys.onStoredColumns()));
    }

    @Override
    public List<BatchReader> plan(ScanSplit split) {
        context.memory().releasePermit();
        List<DeletedRows> deleted =
                split.parts().stream().map(part -> scan.table().deletedRows(part.file())).toList();
        if (scan.columns().stream().noneMatch(column -> column.origin() == ScanColumn.Origin.FILE)
                && deleted.stream().allMatch(DeletedRows::isEmpty)) {
            return count(split);
        }
        List<ParquetMetadata> footers =
                ParquetFooters.readAll(split.parts().stream().map(FilePart::file).toList());
        List<BatchReader> readers = new ArrayList<>();
        List<RowGroupPiece> pieces = new ArrayList<>();
        for (int i = 0; i < footers.size(); i++) {
            FilePart part = split.parts().get(i);
            ParquetFile file =
                    ParquetFile.bind(scan.table(), scan.columns(), part.file(), footers.get(i));
            if (file.stored().isEmpty()) {
                int gone =
                        deleted.get(i)
                                .inBlocks(part.firstBlock(), part.endBlock(), file::rowCount)
                                .count();
                readers.add(
                        new ConstantBatchReader(
                                context.memory(), file.constants(), part.rows() - gone));
                continue;
            }
            DecoderSchema schema = DecoderSchema.of(file);
            for (int index = part.firstBlock(); index < part.endBlock(); index++) {
                RowGroup group = file.rowGroup(index);
                DeletedRows gone = deleted.get(i).inBlocks(index, index + 1, file::rowCount);
                if (loader == null) {
                    readers.add(gone.dropFrom(flinkRows(group), context.memory()));
                } else {
                    pieces.add(RowGroupPiece.whole(group, schema, gone));
                }
            }
        }
        if (loader != null) {
            readers.addAll(loader.plan(pagePruner.prune(pieces)));
        }
        return readers;
    }

    private List<BatchReader> count(ScanSplit split) {
        Map<Map<Integer, Literal>, Long> rows = new LinkedHashMap<>();
        for (FilePart part : split.parts()) {
            rows.merge(
                    ConstantColumns.valuesOf(scan.table(), part.file(), scan.columns()),
                    part.rows(),
                    Long::sum);
        }
        return rows.entrySet().stream()
                .<BatchReader>map(
                        entry ->
                                new ConstantBatchReader(
                                        context.memory(), entry.getKey(), entry.getValue()))
                .toList();
    }

    private BatchReader flinkRows(RowGroup group) {
        return new FlinkRowGroupReader(context, group, scan.utcTimestamps(), decompressor);
    }

    @Override
    public void close() {
        decompressor.close();
    }

    private final class RowGroups implements Format<RowGroupPiece, RowGroupPiece> {
        private final ParquetDecoder decoder;

        RowGroups(ParquetDecoder decoder) {
            this.decoder = decoder;
        }

        @Override
        public BatchLoad<RowGroupPiece> start(List<RowGroupPiece> pieces, LoadResources resources) {
            CachedChunks cache =
                    new CachedChunks(
                            context.memory().columnCache(),
                            scan.columns(),
                            scan.utcTimestamps(),
                            pieces);
            return new RowGroupLoad(
                    context, decoder, this::readWithFlink, pieces, cache, resources);
        }

        @Override
        public BatchReader readWithFlink(RowGroupPiece piece) {
            return flinkRows(piece.group());
        }
    }
}
