package io.flinkgpu.formats.orc.metadata;

import io.flinkgpu.formats.scan.ConstantColumns;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.orc.OrcProto;

/**
 * A stripe of an ORC file, with its footer and the columns that one scan reads from it.
 *
 * @param columns the scan's columns that the file stores, in the scan's order
 * @param constants the values of the others, by their position in the scan
 */
@Internal
public record OrcStripe(
        OrcFile file,
        int index,
        OrcProto.StripeFooter footer,
        List<OrcColumn> columns,
        Map<Integer, Literal> constants) {
    private static final int GUESSED_STRING_BYTES = 32;

    /** What stripes must share to be decoded together, whichever files they come from. */
    record Shape(
            OrcCompression compression,
            List<LogicalType> readTypes,
            List<String> types,
            Set<Integer> constantPositions,
            String writerZone) {}

    public Shape shape() {
        return new Shape(
                file.compression(),
                readTypes(),
                types().stream()
                        .map(
                                type ->
                                        type.getKind()
                                                + " "
                                                + type.getPrecision()
                                                + " "
                                                + type.getMaximumLength())
                        .toList(),
                constants.keySet(),
                writerZone());
    }

    /** Empty if the stripe names none, or if no wanted column depends on it. */
    public String writerZone() {
        return types().stream().anyMatch(type -> type.getKind() == OrcProto.Type.Kind.TIMESTAMP)
                ? footer.getWriterTimezone()
                : "";
    }

    public OrcProto.StripeInformation place() {
        return file.footer().getStripes(index);
    }

    public long rows() {
        return place().getNumberOfRows();
    }

    /** The columns with all their parts, in the order of an {@code InMemoryOrcFile}. */
    public List<OrcColumn> parts() {
        return columns.stream().flatMap(OrcColumn::tree).toList();
    }

    public List<LogicalType> readTypes() {
        return columns.stream().map(OrcColumn::type).toList();
    }

    private List<OrcProto.Type> types() {
        return parts().stream().map(OrcColumn::stored).toList();
    }

    /** About how many bytes the rows take in a batch. */
    public long batchBytes(List<LogicalType> declared) {
        double rowBytes = ConstantColumns.rowBytes(constants);
        for (int i = 0; i < declared.size(); i++) {
            rowBytes += rowBytes(columns.get(i), declared.get(i), 1);
        }
        return (long) (rows() * rowBytes);
    }

    /**
     * @param leastValues how many values the column has at least, for each row of the file
     */
    private double rowBytes(OrcColumn column, LogicalType declared, double leastValues) {
        double values =
                Math.max(
                        leastValues,
                        (double) file.valueCount(column.number())
                                / Math.max(1, file.footer().getNumberOfRows()));
        double bytes = values * nullBytes(declared);
        if (PhysicalType.of(declared) == PhysicalType.BYTES) {
            bytes += stringBytes(column.number());
        }
        for (int i = 0; i < column.children().size(); i++) {
            OrcColumn child = column.children().get(i);
            if (declared instanceof RowType row) {
                LogicalType field =
                        row.getTypeAt(
                                row.getFieldIndex(
                                        ((RowType) column.type()).getFieldNames().get(i)));
                bytes += rowBytes(child, field, values) - values * nullBytes(field);
            } else {
                bytes += rowBytes(child, declared.getChildren().get(i), values);
            }
        }
        return bytes;
    }

    /** What even a NULL takes, as does a field that is not read. */
    private static long nullBytes(LogicalType type) {
        return type instanceof RowType row
                ? row.getChildren().stream().mapToLong(OrcStripe::nullBytes).sum()
                : PhysicalType.of(type).hasOffsets()
                        ? Integer.BYTES
                        : PhysicalType.of(type).width();
    }

    private long stringBytes(int column) {
        OrcProto.Footer all = file.footer();
        return column < all.getStatisticsCount()
                        && all.getStatistics(column).getStringStatistics().hasSum()
                ? Math.min(
                        Integer.MAX_VALUE,
                        Math.max(
                                0,
                                all.getStatistics(column).getStringStatistics().getSum()
                                        / Math.max(1, all.getNumberOfRows())))
                : GUESSED_STRING_BYTES;
    }
}
