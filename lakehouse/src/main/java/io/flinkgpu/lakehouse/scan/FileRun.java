package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.orc.OrcScan;
import io.flinkgpu.formats.orc.StripeFilter;
import io.flinkgpu.formats.parquet.ParquetScan;
import io.flinkgpu.formats.parquet.pruning.RowGroupFilter;
import io.flinkgpu.formats.pruning.ValueSummary;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.DeletedRows;
import io.flinkgpu.formats.scan.FallbackFiles;
import io.flinkgpu.formats.scan.FileOutline;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.formats.scan.ScanTable;
import io.flinkgpu.formats.scan.SchemaField;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Presents neighbouring files of a lakehouse split that are alike as one {@link ScanTable}, so that
 * the loader reads them together. It is never serialized.
 */
final class FileRun implements ScanTable {
    private static final long serialVersionUID = 1L;

    private final transient Projection projection;
    private final transient Map<DataFile, MappedFile> files = new LinkedHashMap<>();
    private final transient Map<DataFile, DeletedRows> deleted = new HashMap<>();
    private final transient MappedFile first;

    /**
     * What is read of the files.
     *
     * @param filters over the columns. They only serve to skip blocks.
     * @param skippable the columns by whose values rows may be skipped
     */
    record Projection(
            List<WantedColumn> columns, List<Expression> filters, IntPredicate skippable) {
        List<Expression> usable(List<Expression> conditions) {
            return conditions.stream()
                    .filter(
                            condition ->
                                    ValueSummary.columns(List.of(condition)).allMatch(skippable))
                    .toList();
        }
    }

    private FileRun(List<MappedFile> alike, Projection projection) {
        this.projection = projection;
        this.first = alike.get(0);
        alike.forEach(mapped -> files.put(mapped.file().source(), mapped));
    }

    /**
     * Finds the wanted columns in a file.
     *
     * @throws DeclinedException if only the connector can read them
     */
    static MappedFile map(TableFile file, FileOutline outline, List<WantedColumn> columns) {
        MappedFile mapped =
                new MappedFile(file, outline, new ColumnMapping(columns, file, outline));
        if (!MappedFile.isOrc(file)) {
            try {
                new FileRun(List.of(mapped), new Projection(columns, List.of(), column -> false))
                        .scan()
                        .listParts();
            } catch (FileReadException e) {
                throw new DeclinedException(
                        "Flink's column readers refuse it: " + e.getMessage(), e);
            }
        }
        return mapped;
    }

    /**
     * The rows of the files. Those of each file keep their order, but the loader puts files next to
     * each other that it can decode together, such as ORC files with the same codec.
     */
    static BatchReader read(List<MappedFile> files, Projection projection, StepContext context) {
        return new ReaderSequence(
                runs(files, MappedFile::isLike).stream()
                        .map(alike -> new FileRun(alike, projection).read(context))
                        .toList());
    }

    static Stream<FallbackFiles.Finding> fallbackFiles(
            List<MappedFile> files, Projection projection) {
        return runs(files, MappedFile::isLike).stream()
                .flatMap(
                        alike ->
                                new FileRun(alike, projection)
                                        .scan().fallbackFiles().findings().stream());
    }

    /** Cuts a list wherever an item does not go with the one before. */
    static <T> List<List<T>> runs(List<T> items, BiPredicate<T, T> goTogether) {
        List<List<T>> runs = new ArrayList<>();
        int from = 0;
        for (int end = 1; end <= items.size(); end++) {
            if (end == items.size() || !goTogether.test(items.get(end - 1), items.get(end))) {
                runs.add(items.subList(from, end));
                from = end;
            }
        }
        return runs;
    }

    private BatchReader read(StepContext context) {
        FileScan scan = scan();
        UnaryOperator<List<FilePart>> pruner = scan.pruner(context::dynamicFilters);
        context.memory().releasePermit();
        List<FilePart> inRange =
                scan.listParts().stream()
                        .filter(part -> mapped(part.file()).holds(part.firstBlock()))
                        .toList();
        ScanSplit split = new ScanSplit(0, pruner.apply(FilePart.joinNeighbours(inRange)));
        FileScan.Reader reader = scan.open(context);
        return ColumnConversion.after(
                new ReaderSequence(reader.plan(split)).owning(reader),
                first.mapping().columns(),
                projection.columns,
                context.memory());
    }

    private FileScan scan() {
        List<ScanColumn> columns = first.mapping().columns();
        List<Expression> filters = projection.usable(projection.filters);
        if (!MappedFile.isOrc(first.file())) {
            return new ParquetScan(this, columns, new RowGroupFilter(columns, filters), true);
        }
        return new OrcScan(
                connectorsOrcReader(columns), Map.of(), new StripeFilter(columns, filters), true);
    }

    /** Several wanted fields may lie in one column, which the connector then gives once. */
    private FlinkFormatScan connectorsOrcReader(List<ScanColumn> columns) {
        Map<String, Integer> stored = new LinkedHashMap<>();
        IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).origin() == ScanColumn.Origin.FILE)
                .forEach(i -> stored.putIfAbsent(columns.get(i).name(), i));
        List<SchemaField> fields =
                stored.values().stream()
                        .map(i -> projection.columns.get(i).field().column())
                        .toList();
        return ConnectorFormat.scan(
                this,
                columns,
                stored.values().stream().map(columns::get).toList(),
                range -> {
                    MappedFile mapped =
                            files.values().stream()
                                    .filter(one -> one.file().source().path().equals(range.path()))
                                    .findFirst()
                                    .orElseThrow();
                    return mapped.file()
                            .readStripes(fields, mapped.stripes(range.offset(), range.length()));
                });
    }

    private MappedFile mapped(DataFile file) {
        return Objects.requireNonNull(files.get(file));
    }

    @Override
    public List<DataFile> list() {
        return List.copyOf(files.keySet());
    }

    @Override
    public Literal constant(DataFile file, ScanColumn column) {
        return mapped(file).mapping().constant(column);
    }

    @Override
    public DeletedRows deletedRows(DataFile file) {
        return deleted.computeIfAbsent(file, unused -> mapped(file).deletedRows());
    }

    @Override
    public List<Expression> usable(List<Expression> dynamicFilters) {
        return projection.usable(dynamicFilters);
    }
}
