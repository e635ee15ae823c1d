package io.flinkgpu.runtime.engine;

import io.flinkgpu.runtime.batch.PhysicalType;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Describes an UNNEST, which turns arrays, multisets or maps into a row for each element. A
 * multiset repeats its elements. An element that is a NULL row gives no row, unless there is an
 * ordinality.
 *
 * @param elementTypes an element, its fields if it is a row, or a key and a value; then any
 *     ordinality
 * @param wanted which of those columns to give
 * @param keepsEmpty whether a collection that gives no row gives one of NULLs
 */
@Internal
public record UnnestSpec(
        LogicalType collectionType,
        List<LogicalType> elementTypes,
        List<Integer> wanted,
        boolean withOrdinality,
        boolean keepsEmpty)
        implements Serializable {
    public List<LogicalType> wantedTypes() {
        return wanted.stream().map(elementTypes::get).toList();
    }

    /** Whether the elements are rows or a map's entries, each of whose fields is a column. */
    public boolean spreadsFields() {
        return collectionType.is(LogicalTypeRoot.MAP)
                || PhysicalType.of(collectionType.getChildren().get(0)) == PhysicalType.STRUCT;
    }

    public boolean dropsNullElements() {
        return spreadsFields() && !withOrdinality;
    }

    public boolean isOrdinality(int column) {
        return withOrdinality && column == elementTypes.size() - 1;
    }
}
