package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.formats.pruning.ValueSummary;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.HostDecodedFiles;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.formats.scan.ScanTable;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.step.StepContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one task's splits of a Paimon or Iceberg table. It gives a split's files to the plugin's
 * loader where it can, and otherwise has the connector's own reader read the split.
 */
final class TableSplitReader implements FileScan.Reader {

    private final TableScan scan;
    private final StepContext context;
    private final HostDecodedFiles hostDecoded;

    /** A split, with its groups if the loader can read them, and else with the reason. */
    private record Decision(
            ConnectorSplit split,
            DataFile name,
            List<MappedGroup> groups,
            @Nullable String reason) {}

    TableSplitReader(TableScan scan, StepContext context) {
        this.scan = scan;
        this.context = context;
        this.hostDecoded = new HostDecodedFiles(context);
    }

    @Override
    public List<BatchReader> plan(ScanSplit parts) {
        List<Expression> dynamicFilters = context.dynamicFilters();
        context.memory().releasePermit();
        Map<ConnectorSplit, DataFile> splits = new LinkedHashMap<>();
        for (FilePart part : parts.parts()) {
            ConnectorSplit split = deserialize(part);
            if (split.files().isEmpty()
                    || split.files().stream().anyMatch(file -> mayPass(dynamicFilters, file))) {
                splits.put(split, part.file());
            }
        }
        readFooters(splits.keySet().stream().flatMap(split -> split.files().stream()).toList());
        List<Decision> decisions =
                splits.entrySet().stream()
                        .map(split -> decide(split.getKey(), split.getValue()))
                        .toList();
        List<BatchReader> readers = new ArrayList<>();
        for (List<Decision> run :
                FileRun.runs(decisions, (one, next) -> one.reason == null && next.reason == null)) {
            if (run.get(0).reason != null) {
                readers.add(readWithConnector(run.get(0)));
            }
            List<MappedGroup> groups =
                    run.stream().flatMap(decision -> decision.groups.stream()).toList();
            for (List<MappedGroup> together :
                    FileRun.runs(groups, (one, next) -> !scan.keepsOrder() && one.goesWith(next))) {
                readers.add(MappedGroup.read(together, scan.filters(), scan.keepsOrder(), context));
            }
        }
        return readers;
    }

    private ConnectorSplit deserialize(FilePart part) {
        try {
            return scan.connector().get().deserialize(part.connectorSplit().array());
        } catch (IOException e) {
            throw new FileReadException(
                    part.file().path(), "its connector fails to restore the split", e);
        }
    }

    /** Judges a file by its partition, without opening it. */
    private boolean mayPass(List<Expression> conditions, TableFile file) {
        return ValueSummary.mayPass(
                conditions,
                position -> {
                    WantedColumn column = scan.columns().get(position);
                    Map<Integer, @Nullable Object> constants = file.constants();
                    return constants.containsKey(column.columnId())
                            ? ValueSummary.of(column.literal(constants.get(column.columnId())))
                            : ValueSummary.UNKNOWN;
                });
    }

    /**
     * Fills the cache of footers, side by side. What fails here is dealt with when it is needed.
     */
    private static void readFooters(List<TableFile> files) {
        ParallelReads.map(
                files,
                file -> file.source().path(),
                file -> {
                    try {
                        return Optional.of(MappedFile.outline(file));
                    } catch (DeclinedException e) {
                        return Optional.empty();
                    }
                });
    }

    private Decision decide(ConnectorSplit split, DataFile name) {
        try {
            return new Decision(
                    split,
                    name,
                    split.groups().stream()
                            .map(
                                    group ->
                                            new MappedGroup(
                                                    group, scan.columns(), MappedFile::outline))
                            .toList(),
                    null);
        } catch (DeclinedException e) {
            return new Decision(split, name, List.of(), e.getMessage());
        }
    }

    private BatchReader readWithConnector(Decision decision) {
        hostDecoded.add(decision.name, Objects.requireNonNull(decision.reason));
        context.runtimeContext().getLongCounter(TableScan.CONNECTOR_SPLITS).add(1);
        List<ScanColumn> given =
                IntStream.range(0, scan.fields().size())
                        .mapToObj(
                                i ->
                                        new ScanColumn(
                                                "field " + i,
                                                scan.fields().get(i).type(),
                                                ScanColumn.Origin.FILE))
                        .toList();
        List<ScanColumn> columns =
                scan.columns().stream()
                        .map(column -> given.get(scan.fields().indexOf(column.field())))
                        .toList();
        String[] temporaryFolders = context.environment().getTaskManagerInfo().getTmpDirectories();
        return ConnectorFormat.scan(
                        new NoConstants(),
                        columns,
                        given,
                        range -> decision.split.read(temporaryFolders))
                .read(context, decision.name, 0, 0);
    }

    @Override
    public void close() {}

    /** The connector's rows are complete. */
    private record NoConstants() implements ScanTable {
        @Override
        public List<DataFile> list() {
            return List.of();
        }

        @Override
        public Literal constant(DataFile file, ScanColumn column) {
            throw new IllegalArgumentException("The connector gives the column " + column.name());
        }
    }
}
