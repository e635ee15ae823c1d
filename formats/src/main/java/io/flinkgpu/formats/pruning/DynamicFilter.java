package io.flinkgpu.formats.pruning;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanTable;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.step.StepContext;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * Conditions on a scan's columns that become known only while the job runs, from the keys of a
 * join's build side. The scan skips the files and blocks that cannot pass them.
 *
 * @param columns what the column references of the conditions mean
 * @param conditions see {@link StepContext#dynamicFilters}
 */
@Internal
public record DynamicFilter(
        ScanTable table, List<ScanColumn> columns, List<Expression> conditions) {
    public DynamicFilter {
        conditions = table.usable(conditions);
    }

    /** Leaves out files by the values of their partition folders, without opening them. */
    public List<FilePart> inWantedFolders(List<FilePart> parts) {
        return parts.stream()
                .filter(
                        part ->
                                ValueSummary.mayPass(
                                        conditions,
                                        position -> summarize(columns.get(position), part.file())))
                .toList();
    }

    private ValueSummary summarize(ScanColumn column, DataFile file) {
        return column.origin() == ScanColumn.Origin.PARTITION
                ? ValueSummary.of(table.constant(file, column))
                : ValueSummary.UNKNOWN;
    }

    /** The conditions for which it is worth reading a file's statistics. */
    public List<Expression> onStoredColumns() {
        return conditions.stream().filter(this::readsAStoredColumn).toList();
    }

    private boolean readsAStoredColumn(Expression condition) {
        return condition instanceof Expression.ColumnReference column
                        && columns.get(column.index()).origin() == ScanColumn.Origin.FILE
                || condition instanceof Expression.Call call
                        && call.arguments().stream().anyMatch(this::readsAStoredColumn);
    }
}
