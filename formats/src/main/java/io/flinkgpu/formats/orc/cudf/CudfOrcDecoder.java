package io.flinkgpu.formats.orc.cudf;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.ORCOptions;
import ai.rapids.cudf.Table;
import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.loader.cudf.CudfReader;
import io.flinkgpu.formats.loader.cudf.PinnedBuffer;
import io.flinkgpu.formats.orc.load.OrcDecoder;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.time.ReadZoneShift;
import io.flinkgpu.formats.time.cudf.DecodedTimestamps;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.column.NestedViews;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.step.StepContext;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/** Decodes in-memory files with cuDF's ORC reader. */
@Internal
public final class CudfOrcDecoder implements OrcDecoder {
    private final CudfReader reader;

    private CudfOrcDecoder(StepContext context) {
        this.reader = new CudfReader(context);
    }

    public static OrcDecoder create(StepContext context) {
        return new CudfOrcDecoder(context);
    }

    @Override
    public HostBuffer allocate(long bytes) {
        return PinnedBuffer.allocate(bytes);
    }

    @Override
    public Batch decode(
            Extent body,
            byte[] tail,
            List<LogicalType> readTypes,
            List<LogicalType> types,
            int rows,
            ReadZoneShift shift) {
        return reader.declineOnFailure(
                () -> {
                    try (Workspace tables = new Workspace()) {
                        Iterator<ColumnView> milliseconds =
                                readMilliseconds(body, tail, readTypes, rows, tables).iterator();
                        Table table =
                                tables.own(
                                        read(
                                                body,
                                                tail,
                                                options(DType.TIMESTAMP_NANOSECONDS).build(),
                                                types.size(),
                                                rows));
                        return CudfReader.convert(
                                types,
                                rows,
                                (i, work) ->
                                        NestedViews.withAllFields(
                                                convert(
                                                        table.getColumn(i),
                                                        readTypes.get(i),
                                                        milliseconds,
                                                        shift,
                                                        work),
                                                readTypes.get(i),
                                                types.get(i),
                                                work));
                    }
                });
    }

    /** The leaves that are timestamps, first to last, decoded to the millisecond. */
    private List<ColumnView> readMilliseconds(
            Extent body, byte[] tail, List<LogicalType> types, int rows, Workspace work) {
        List<List<String>> paths =
                IntStream.range(0, types.size())
                        .mapToObj(i -> timestampPaths("c" + i, types.get(i)).toList())
                        .filter(inColumn -> !inColumn.isEmpty())
                        .toList();
        if (paths.isEmpty()) {
            return List.of();
        }
        String[] all = paths.stream().flatMap(List::stream).toArray(String[]::new);
        ORCOptions options = options(DType.TIMESTAMP_MILLISECONDS).includeColumn(all).build();
        Table table = work.own(read(body, tail, options, paths.size(), rows));
        List<ColumnView> leaves =
                IntStream.range(0, paths.size())
                        .mapToObj(table::getColumn)
                        .flatMap(column -> leaves(column, work))
                        .toList();
        if (Set.copyOf(List.of(all)).size() != all.length || leaves.size() != all.length) {
            throw new DeclinedException("cuDF confuses fields whose names have dots", null);
        }
        return leaves;
    }

    /** cuDF calls an array's element 1, and a map's key and value 0 and 1. */
    private static Stream<String> timestampPaths(String path, LogicalType type) {
        if (type.is(LogicalTypeFamily.TIMESTAMP)) {
            return Stream.of(path);
        }
        List<LogicalType> children = type.getChildren();
        List<String> names =
                type instanceof RowType row
                        ? row.getFieldNames()
                        : children.size() == 1 ? List.of("1") : List.of("0", "1");
        return IntStream.range(0, children.size())
                .boxed()
                .flatMap(i -> timestampPaths(path + "." + names.get(i), children.get(i)));
    }

    private static Stream<ColumnView> leaves(ColumnView column, Workspace work) {
        return column.getType().isNestedType()
                ? NestedViews.children(column, work).stream().flatMap(child -> leaves(child, work))
                : Stream.of(column);
    }

    private Table read(Extent body, byte[] tail, ORCOptions options, int columns, int rows) {
        return reader.read(
                List.of(body), tail, source -> Table.readORC(options, source), columns, rows);
    }

    private static ORCOptions.Builder options(DType unit) {
        return ORCOptions.builder()
                .withNumPyTypes(false)
                .withTimeUnit(unit)
                .ignoreTimezoneInStripeFooter();
    }

    private static ColumnView convert(
            ColumnView column,
            LogicalType type,
            Iterator<ColumnView> milliseconds,
            ReadZoneShift shift,
            Workspace work) {
        return NestedViews.mapLeaves(
                column,
                type,
                work,
                (leaf, leafType) ->
                        leafType.is(LogicalTypeFamily.TIMESTAMP)
                                ? new DecodedTimestamps(shift, work)
                                        .convert(milliseconds.next(), leaf)
                                : convert(leaf, leafType, work));
    }

    private static ColumnView convert(ColumnView column, LogicalType type, Workspace work) {
        DType read = column.getType();
        if (read.equals(DType.TIMESTAMP_DAYS)) {
            return work.reinterpret(column, DType.INT32);
        }
        if (read.isTimestampType()) {
            throw new DeclinedException("cuDF gives " + type + " as " + read, null);
        }
        return work.cast(column, CudfTypes.of(type));
    }
}
