package io.flinkgpu.formats.parquet;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.formats.parquet.cudf.CudfParquetDecoder;
import io.flinkgpu.formats.parquet.metadata.ParquetFallbackReasons;
import io.flinkgpu.formats.parquet.metadata.ParquetFile;
import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.formats.parquet.metadata.RowGroup;
import io.flinkgpu.formats.parquet.pruning.RowGroupFilter;
import io.flinkgpu.formats.parquet.pruning.RowGroupPruner;
import io.flinkgpu.formats.pruning.DynamicFilter;
import io.flinkgpu.formats.scan.FallbackFiles;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanTable;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.step.StepContext;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/**
 * Scans Parquet files. It lists the row groups that may hold wanted rows, and opens a reader for
 * each task.
 *
 * @param columns the columns of the batches, possibly none
 * @param filter a hint: row groups that cannot pass it may be left out
 * @param utcTimestamps the option {@code parquet.utc-timezone}
 */
@Internal
public record ParquetScan(
        ScanTable table, List<ScanColumn> columns, RowGroupFilter filter, boolean utcTimestamps)
        implements FileScan {

    @Override
    public List<FilePart> listParts() {
        List<DataFile> files = table.list();
        List<ParquetMetadata> footers = ParquetFooters.readAll(files);
        List<FilePart> parts = new ArrayList<>();
        for (int i = 0; i < files.size(); i++) {
            ParquetFile file = ParquetFile.bind(table, columns, files.get(i), footers.get(i));
            IntPredicate mayPass = filter.bind(footers.get(i), utcTimestamps);
            for (int index = 0; index < file.rowGroupCount(); index++) {
                if (file.rowCount(index) > 0 && mayPass.test(index)) {
                    RowGroup group = file.rowGroup(index);
                    parts.add(
                            new FilePart(
                                    file.source(),
                                    index,
                                    index + 1,
                                    group.rows(),
                                    group.storedBytes()));
                }
            }
        }
        return parts;
    }

    @Override
    public FallbackFiles fallbackFiles() {
        return FallbackFiles.of(
                table.list(),
                files ->
                        ParallelReads.map(files, DataFile::path, this::fallbackFiles).stream()
                                .flatMap(Optional::stream));
    }

    private Optional<FallbackFiles.Finding> fallbackFiles(DataFile source) {
        ParquetFile file = ParquetFile.bind(table, columns, source, ParquetFooters.read(source));
        return IntStream.range(0, file.rowGroupCount())
                .filter(index -> file.rowCount(index) > 0)
                .mapToObj(index -> ParquetFallbackReasons.fallbackReason(file.rowGroup(index)))
                .flatMap(Optional::stream)
                .findFirst()
                .map(
                        reason ->
                                new FallbackFiles.Finding(
                                        source, reason + "; write the files again with an INSERT"));
    }

    @Override
    public Sharing sharing() {
        return Sharing.FEW_TASKS;
    }

    @Override
    public UnaryOperator<List<FilePart>> pruner(Supplier<List<Expression>> dynamicFilters) {
        return new RowGroupPruner(
                filter, new DynamicFilter(table, columns, dynamicFilters.get()), utcTimestamps);
    }

    @Override
    public Reader open(StepContext context) {
        return new ParquetSplitReader(
                this,
                context,
                context.engine().kind() == EngineKind.CUDF
                        ? CudfParquetDecoder.create(context, utcTimestamps)
                        : null);
    }
}
