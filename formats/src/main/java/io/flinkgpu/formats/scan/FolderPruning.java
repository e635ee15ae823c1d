package io.flinkgpu.formats.scan;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileTable;
import io.flinkgpu.runtime.expression.Expression;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** Leaves out files by the values of their partition folders, without opening them. */
@Internal
public final class FolderPruning {
    private FolderPruning() {}

    /**
     * The parts that may hold a row which passes.
     *
     * @param columns what the column references of the conjuncts mean
     */
    public static List<FilePart> apply(
            List<FilePart> parts,
            FileTable table,
            List<ScanColumn> columns,
            List<Expression> conjuncts) {
        return parts.stream()
                .filter(
                        part ->
                                ValueSummary.mayPass(
                                        conjuncts,
                                        position ->
                                                summarize(
                                                        columns.get(position), table, part.file())))
                .toList();
    }

    private static ValueSummary summarize(ScanColumn column, FileTable table, DataFile file) {
        return column.origin() == ScanColumn.Origin.PARTITION
                ? ValueSummary.of(column.constant(table, file))
                : ValueSummary.UNKNOWN;
    }
}
