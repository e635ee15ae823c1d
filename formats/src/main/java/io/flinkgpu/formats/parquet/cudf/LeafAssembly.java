package io.flinkgpu.formats.parquet.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.formats.parquet.load.DecoderColumn;
import io.flinkgpu.formats.parquet.load.DecoderLeaf;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.time.ReadZoneShift;
import io.flinkgpu.formats.time.cudf.DecodedTimestamps;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.parquet.format.Type;

/**
 * Rebuilds a scan's column, nested or flat, from the columns that cuDF has decoded for its leaves,
 * and converts the values to the engine's types.
 */
final class LeafAssembly {
    private final Function<DecoderLeaf, ColumnView> decoded;
    private final Function<DecoderLeaf, ColumnView> inMilliseconds;
    private final ReadZoneShift shift;
    private final Workspace work;

    /**
     * @param inMilliseconds the second decoding of a leaf of INT96
     * @param work owns the results
     */
    LeafAssembly(
            Function<DecoderLeaf, ColumnView> decoded,
            Function<DecoderLeaf, ColumnView> inMilliseconds,
            ReadZoneShift shift,
            Workspace work) {
        this.decoded = decoded;
        this.inMilliseconds = inMilliseconds;
        this.shift = shift;
        this.work = work;
    }

    ColumnView assemble(DecoderColumn node) {
        DecoderLeaf first = node.leaves().get(0);
        if (node.leaf() != null) {
            return convert(first, values(decoded, first, node.lists()));
        }
        if (PhysicalType.of(node.type()) == PhysicalType.LIST) {
            ColumnView lists = values(decoded, first, node.lists());
            return work.own(
                    lists.replaceListChild(assemble(requireNonNull(node.children().get(0)))));
        }
        ColumnView nulls = find(decoded.apply(first), first, node.lists(), node.optionals());
        int rows = (int) nulls.getRowCount();
        List<LogicalType> types = node.type().getChildren();
        ColumnView[] fields = new ColumnView[types.size()];
        for (int i = 0; i < fields.length; i++) {
            DecoderColumn field = node.children().get(i);
            fields[i] = field == null ? work.nulls(types.get(i), rows) : assemble(field);
            if (fields[i].getRowCount() != rows) {
                throw new DeclinedException(
                        "the fields of a row differ in their number of values", null);
            }
        }
        long nullCount = node.optionals() == 0 ? 0 : nulls.getNullCount();
        return work.own(
                new ColumnView(
                        DType.STRUCT,
                        rows,
                        Optional.of(nullCount),
                        nullCount == 0 ? null : nulls.getValid(),
                        null,
                        fields));
    }

    /** The list, or else the leaf, that is the last node inside so many lists. */
    private ColumnView values(
            Function<DecoderLeaf, ColumnView> columns, DecoderLeaf leaf, int lists) {
        return find(columns.apply(leaf), leaf, lists, leaf.optionals().get(lists));
    }

    /** The optional node of this number inside so many lists. For 0 it is the first node there. */
    private ColumnView find(ColumnView column, DecoderLeaf leaf, int lists, int optional) {
        int depth = Math.max(0, optional - 1);
        for (int optionals : leaf.optionals().subList(0, lists)) {
            depth += Math.max(1, optionals);
        }
        ColumnView node = column;
        for (int i = 0; i < depth; i++) {
            node = work.child(node, 0);
        }
        return node;
    }

    private ColumnView convert(DecoderLeaf leaf, ColumnView values) {
        if (leaf.storedType() == Type.INT96) {
            return new DecodedTimestamps(shift, work)
                    .convert(values(inMilliseconds, leaf, leaf.optionals().size() - 1), values);
        }
        if (leaf.type().is(LogicalTypeFamily.TIMESTAMP)) {
            return new DecodedTimestamps(shift, work).convert(values);
        }
        // Narrows integers as Java does, and changes the width of decimals but not their scale.
        return work.cast(values, CudfTypes.of(leaf.type()));
    }
}
