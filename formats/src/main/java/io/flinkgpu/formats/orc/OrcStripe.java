package io.flinkgpu.formats.orc;

import io.flinkgpu.formats.scan.ConstantColumns;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.orc.OrcProto;

/**
 * A stripe as one scan sees it.
 *
 * @param columns the file's numbers of the scan's columns that it stores, in the scan's order
 * @param constants the values of the others, by their position in the scan
 */
record OrcStripe(
        OrcFile file,
        int index,
        OrcProto.StripeFooter footer,
        List<Integer> columns,
        Map<Integer, Literal> constants) {
    private static final int GUESSED_STRING_BYTES = 32;

    /** What stripes must share to be decoded together, whichever files they come from. */
    record Shape(
            OrcCompression compression,
            List<String> types,
            Set<Integer> constantPositions,
            String writerZone) {}

    Shape shape() {
        return new Shape(
                file.compression(),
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
    String writerZone() {
        return types().stream().anyMatch(type -> type.getKind() == OrcProto.Type.Kind.TIMESTAMP)
                ? footer.getWriterTimezone()
                : "";
    }

    OrcProto.StripeInformation place() {
        return file.footer().getStripes(index);
    }

    long rows() {
        return place().getNumberOfRows();
    }

    List<OrcProto.Type> types() {
        return columns.stream().map(file.footer()::getTypes).toList();
    }

    /** About how many bytes the rows take in a batch. */
    long batchBytes(List<LogicalType> declared) {
        long rowBytes = ConstantColumns.rowBytes(constants);
        for (int i = 0; i < declared.size(); i++) {
            int width = PhysicalType.of(declared.get(i)).width();
            rowBytes += width > 0 ? width : Integer.BYTES + stringBytes(columns.get(i));
        }
        return rows() * rowBytes;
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
