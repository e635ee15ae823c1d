package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.FallbackFiles;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.table.SharedResult;
import io.flinkgpu.lakehouse.connector.Shipped;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.step.StepContext;
import java.io.IOException;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.TemporaryClassLoaderContext;

/**
 * A scan of a Paimon or Iceberg table. The connector plans the splits, and the stage reads them.
 *
 * @param splits shared by the copies of one scan of Flink's, so that they read one snapshot
 * @param fields those of the connector's rows, with the types of Flink's plan
 * @param columns those of the batches, each of which has one of these fields
 * @param filters over the columns; rows that fail them may still be read
 * @param keepsOrder whether one task has to give the rows of each of the connector's splits in
 *     order
 * @param readShare about how much of a file's bytes the columns take
 */
@Internal
public record TableScan(
        Shipped<ConnectorScan> connector,
        SharedResult<List<ConnectorSplit>> splits,
        List<ProjectedField> fields,
        List<WantedColumn> columns,
        List<Expression> filters,
        boolean keepsOrder,
        double readShare)
        implements FileScan {
    /** The job's accumulator of the splits that the connector's own reader has read. */
    public static final String CONNECTOR_SPLITS = "flink-gpu.connectorSplits";

    @Override
    public List<FilePart> listParts() {
        try (TemporaryClassLoaderContext ignored = connector.asJob()) {
            List<FilePart> parts = new ArrayList<>();
            List<ConnectorSplit> whole = splits.get(connector.get()::plan);
            for (ConnectorSplit split :
                    keepsOrder ? whole : whole.stream().flatMap(ConnectorSplit::divide).toList()) {
                List<TableFile> files = split.files();
                parts.add(
                        new FilePart(
                                new DataFile(
                                        files.isEmpty()
                                                ? connector.get().location()
                                                : files.get(0).source().path(),
                                        0,
                                        0),
                                0,
                                1,
                                files.stream().mapToLong(TableFile::rowCount).sum(),
                                (long)
                                        (readShare
                                                * files.stream()
                                                        .mapToLong(TableFile::length)
                                                        .sum()),
                                ByteBuffer.wrap(split.serialize())));
            }
            return parts;
        } catch (IOException | RuntimeException e) {
            throw new FileReadException(
                    connector.get().location(), "its connector fails to plan the scan", e);
        }
    }

    @Override
    public FallbackFiles fallbackFiles() {
        try (TemporaryClassLoaderContext ignored = connector.asJob()) {
            return FallbackFiles.of(
                    connector.get().plan(), some -> some.stream().flatMap(this::fallbackFiles));
        }
    }

    private Stream<FallbackFiles.Finding> fallbackFiles(ConnectorSplit split) {
        try {
            return split.groups().stream()
                    .flatMap(
                            group ->
                                    new MappedGroup(group, columns, MappedFile::outline)
                                            .fallbackFiles())
                    .toList()
                    .stream();
        } catch (DeclinedException e) {
            return split.files().stream()
                    .map(
                            file ->
                                    new FallbackFiles.Finding(
                                            file.source(), Objects.requireNonNull(e.getMessage())));
        }
    }

    @Override
    public Sharing sharing() {
        return Sharing.FEW_TASKS;
    }

    @Override
    public FileScan ordered() {
        return new TableScan(connector, splits, fields, columns, filters, true, readShare);
    }

    @Override
    public Reader open(StepContext context) {
        return new TableSplitReader(this, context);
    }
}
