package io.flinkgpu.runtime.engine;

import io.flinkgpu.runtime.kernel.NestedSignature;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.binary.BinaryArrayData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * How arrays, multisets or maps become a row for each element, as in Flink's UNNEST. An element
 * that is a NULL row gives no row.
 *
 * @param elementTypes an element, its fields if it is a row, or a key and a value; then any
 *     ordinality
 * @param keepsEmpty whether a collection that gives no row gives one of NULLs
 */
@Internal
public record Unnesting(
        LogicalType collectionType,
        List<LogicalType> elementTypes,
        boolean withOrdinality,
        boolean keepsEmpty)
        implements Serializable {

    /** The number of a row's collection, and then the element types. */
    public List<LogicalType> resultTypes() {
        return Stream.concat(Stream.of(new IntType()), elementTypes.stream()).toList();
    }

    /** The most elements that collections of so many bytes can have. A multiset repeats its own. */
    public long mostElementsIn(long bytes) {
        return bytes
                / collectionType.getChildren().stream()
                        .mapToInt(BinaryArrayData::calculateFixLengthPartSize)
                        .sum();
    }

    /** Why every batch goes to the CPU, if it does. */
    public Optional<String> hostReason() {
        if (collectionType.is(LogicalTypeRoot.MULTISET)) {
            return Optional.of("no kernel unnests a multiset");
        }
        return elementTypes.stream()
                .filter(type -> !NestedSignature.canCopyOut(type))
                .findFirst()
                .map(type -> "kernels do not give the type " + type.asSummaryString());
    }
}
