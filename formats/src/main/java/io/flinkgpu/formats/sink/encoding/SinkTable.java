package io.flinkgpu.formats.sink.encoding;

import io.flinkgpu.runtime.engine.SortKey;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarBinaryType;

/**
 * Describes the filesystem table that one INSERT writes: its columns, its partitions and its
 * options.
 *
 * @param staticPartitions the keys whose values the statement gives
 */
@Internal
public record SinkTable(
        ObjectIdentifier identifier,
        Configuration options,
        RowType rowType,
        List<String> partitionKeys,
        Map<String, String> staticPartitions,
        boolean overwrite)
        implements Serializable {
    /** The positions of the columns that files store. */
    public int[] storedColumns() {
        return IntStream.range(0, rowType.getFieldCount())
                .filter(i -> !partitionKeys.contains(rowType.getFieldNames().get(i)))
                .toArray();
    }

    public RowType fileType() {
        return new RowType(
                Arrays.stream(storedColumns()).mapToObj(rowType.getFields()::get).toList());
    }

    /**
     * The order that brings a partition's rows together; empty if the statement writes one folder.
     */
    public List<SortKey> partitionOrder() {
        return partitionKeys.stream()
                .filter(key -> !staticPartitions.containsKey(key))
                .map(key -> new SortKey(rowType.getFieldIndex(key), true, true))
                .toList();
    }

    /**
     * The records for Flink's output format: a row and NULL, or partition keys and a piece of a
     * file.
     */
    public RowType recordType() {
        List<RowType.RowField> fields = new ArrayList<>();
        rowType.getFields()
                .forEach(
                        field ->
                                fields.add(
                                        new RowType.RowField(
                                                field.getName(), field.getType().copy(true))));
        fields.add(
                new RowType.RowField(
                        "piece of " + String.join(", ", rowType.getFieldNames()),
                        new VarBinaryType(VarBinaryType.MAX_LENGTH)));
        return new RowType(fields);
    }
}
