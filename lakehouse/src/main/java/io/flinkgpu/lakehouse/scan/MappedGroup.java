package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.FallbackFiles;
import io.flinkgpu.formats.scan.FileOutline;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.SchemaField;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.join.BuildSide;
import io.flinkgpu.runtime.join.JoinKind;
import io.flinkgpu.runtime.join.JoinOutputOrder;
import io.flinkgpu.runtime.join.JoinPlan;
import io.flinkgpu.runtime.join.JoinStep;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.sort.SortStep;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** A {@link FileGroup} whose files have all been matched with the columns that a scan wants. */
final class MappedGroup {
    private final FileGroup group;
    private final int outputs;

    /** The scan's columns, and then those that only deleting or merging needs. */
    private final List<WantedColumn> columns;

    private final List<MappedFile> files;
    private final List<Deletes> deletes = new ArrayList<>();

    private record Deletes(List<WantedColumn> keys, int[] keysInData, List<MappedFile> files) {
        List<Object> identity() {
            return List.of(
                    keys, files.stream().map(mapped -> mapped.file().source().path()).toList());
        }
    }

    /**
     * @throws DeclinedException if only the connector can read the group
     */
    MappedGroup(
            FileGroup group, List<WantedColumn> wanted, Function<TableFile, FileOutline> outlines) {
        this.group = group;
        this.outputs = wanted.size();
        this.columns = new ArrayList<>(wanted);
        if (group instanceof FileGroup.Merge merge) {
            positions(merge.keys());
            positions(merge.versions());
            positions(Stream.ofNullable(merge.rowKind()).toList());
            this.files = map(merge.files(), columns, outlines);
        } else {
            FileGroup.Single single = (FileGroup.Single) group;
            for (FileGroup.EqualityDeletes some : single.deletes()) {
                List<WantedColumn> keys = some.keys().stream().map(WantedColumn::whole).toList();
                deletes.add(
                        new Deletes(
                                keys, positions(some.keys()), map(some.files(), keys, outlines)));
            }
            this.files = map(List.of(single.file()), columns, outlines);
        }
    }

    private static List<MappedFile> map(
            List<TableFile> files,
            List<WantedColumn> columns,
            Function<TableFile, FileOutline> outlines) {
        return files.stream()
                .map(file -> FileRun.map(file, outlines.apply(file), columns))
                .toList();
    }

    /** Where the batches have these columns, which rows are compared by. It adds missing ones. */
    private int[] positions(List<SchemaField> compared) {
        int[] positions = new int[compared.size()];
        for (int i = 0; i < positions.length; i++) {
            SchemaField field = compared.get(i);
            if (!ScanColumn.isScalar(field.type())
                    || field.type().is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
                throw new DeclinedException(
                        "its rows are compared by %s, a %s"
                                .formatted(field.name(), field.type().asSummaryString()),
                        null);
            }
            positions[i] =
                    IntStream.range(0, columns.size())
                            .filter(column -> columns.get(column).is(field))
                            .findFirst()
                            .orElse(columns.size());
            if (positions[i] == columns.size()) {
                columns.add(WantedColumn.whole(field));
            }
        }
        return positions;
    }

    /** The data files of which the loader would decode some part on the CPU. */
    Stream<FallbackFiles.Finding> fallbackFiles() {
        return FileRun.fallbackFiles(
                files, new FileRun.Projection(columns, List.of(), column -> false));
    }

    /** Whether both are single files with the same deletes, which can be read as one. */
    boolean goesWith(MappedGroup other) {
        return group instanceof FileGroup.Single
                && other.group instanceof FileGroup.Single
                && deletes.stream()
                        .map(Deletes::identity)
                        .toList()
                        .equals(other.deletes.stream().map(Deletes::identity).toList());
    }

    /**
     * The rows of groups that go with each other.
     *
     * @param filters over the scan's columns. Rows that fail them may still come.
     */
    static BatchReader read(
            List<MappedGroup> groups,
            List<Expression> filters,
            boolean ordered,
            StepContext context) {
        MappedGroup first = groups.get(0);
        if (first.group instanceof FileGroup.Merge merge) {
            return first.merge(merge, filters, context);
        }
        BatchReader rows =
                FileRun.read(
                        groups.stream().flatMap(group -> group.files.stream()).toList(),
                        new FileRun.Projection(first.columns, filters, column -> true),
                        context);
        for (int i = 0; i < first.deletes.size(); i++) {
            Deletes some = first.deletes.get(i);
            int kept = i + 1 < first.deletes.size() ? first.columns.size() : first.outputs;
            rows = new StepReader(rows, () -> first.antiJoin(some, kept, ordered, context));
        }
        return rows;
    }

    /** Only a filter on the key drops all versions of a row or none. */
    private BatchReader merge(
            FileGroup.Merge merge, List<Expression> filters, StepContext context) {
        int[] keys = positions(merge.keys());
        List<SortKey> order = NewestVersions.order(keys, positions(merge.versions()));
        OptionalInt rowKind =
                Arrays.stream(positions(Stream.ofNullable(merge.rowKind()).toList())).findFirst();
        BatchReader versions =
                FileRun.read(
                        files,
                        new FileRun.Projection(
                                columns,
                                filters,
                                column -> Arrays.stream(keys).anyMatch(key -> key == column)),
                        context);
        BatchReader sorted =
                new StepReader(
                        versions,
                        () -> new SortStep.Factory(order, 0, Long.MAX_VALUE).create(context));
        return new StepReader(
                sorted, () -> new NewestVersions(keys, rowKind, outputs, context.memory()));
    }

    /**
     * @param kept how many of the first columns come out
     */
    private Step<Batch> antiJoin(Deletes some, int kept, boolean ordered, StepContext context) {
        JoinPlan plan =
                new JoinPlan(
                        JoinKind.PROBE_ANTI,
                        columns.stream().map(WantedColumn::type).toList(),
                        some.keys.stream().map(WantedColumn::type).toList(),
                        some.keysInData,
                        IntStream.range(0, some.keys.size()).toArray(),
                        true,
                        null,
                        new int[0],
                        IntStream.range(0, kept).toArray(),
                        ordered ? JoinOutputOrder.EARLIEST_PARTNER_FIRST : JoinOutputOrder.ANY);
        TaskMemory memory = context.memory();
        try (BatchQueue deleted = new BatchQueue();
                BatchReader keys =
                        FileRun.read(
                                some.files,
                                new FileRun.Projection(some.keys, List.of(), column -> false),
                                context)) {
            for (Batch batch = keys.next(); batch != null; batch = keys.next()) {
                deleted.add(memory.hold(batch));
            }
            return new JoinStep(
                    new BuildSide(plan, deleted.moveTo(new BatchQueue()), memory),
                    context.share().workBytes(),
                    context);
        }
    }
}
