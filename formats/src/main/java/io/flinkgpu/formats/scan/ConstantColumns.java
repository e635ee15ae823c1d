package io.flinkgpu.formats.scan;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.annotation.Internal;

/**
 * Adds to a decoded batch the columns that its files do not store, such as partition keys. Each has
 * one value for all the rows of a file.
 */
@Internal
public final class ConstantColumns {
    private final List<Run> runs = new ArrayList<>();

    /**
     * Describes the next rows. Every call has the same keys.
     *
     * @param values by their position in the finished batch
     */
    public ConstantColumns add(Map<Integer, Literal> values, int rows) {
        int last = runs.size() - 1;
        if (last >= 0 && runs.get(last).values().equals(values)) {
            runs.set(last, new Run(values, runs.get(last).rows() + rows));
        } else {
            runs.add(new Run(values, rows));
        }
        return this;
    }

    /** A new batch with the constants in their places, and the stored columns in the others. */
    public Batch addTo(Batch stored, Engine engine) {
        Set<Integer> positions = runs.get(0).values().keySet();
        Iterator<Column> decoded = stored.columns().iterator();
        return Batch.build(
                stored.columnCount() + positions.size(),
                stored.rowCount(),
                position ->
                        positions.contains(position)
                                ? column(position, engine)
                                : decoded.next().retain());
    }

    private Column column(int position, Engine engine) {
        try (Scope scope = new Scope()) {
            List<Batch> pieces = new ArrayList<>();
            for (Run run : runs) {
                Literal value = Objects.requireNonNull(run.values().get(position));
                pieces.add(scope.own(Batch.of(engine.constant(value, run.rows()))));
            }
            Batch whole =
                    pieces.size() == 1 ? pieces.get(0) : scope.own(engine.concatenate(pieces));
            return whole.column(0).retain();
        }
    }

    /**
     * The values of the columns that never come from a file, by their position in a batch. The
     * caller may change the map.
     */
    public static Map<Integer, Literal> valuesOf(
            ScanTable table, DataFile file, List<ScanColumn> columns) {
        Map<Integer, Literal> values = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            if (columns.get(i).origin() != ScanColumn.Origin.FILE) {
                values.put(i, table.constant(file, columns.get(i)));
            }
        }
        return values;
    }

    /** About how many bytes the values take in each row. */
    public static long rowBytes(Map<Integer, Literal> values) {
        long bytes = 0;
        for (Literal literal : values.values()) {
            bytes += Math.max(Integer.BYTES, PhysicalType.of(literal.type()).width());
            if (literal.value() instanceof String text) {
                bytes += text.length();
            }
        }
        return bytes;
    }

    private record Run(Map<Integer, Literal> values, int rows) {}
}
