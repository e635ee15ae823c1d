package io.flinkgpu.formats.parquet;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What row groups must share to be decoded together, whichever files they come from.
 *
 * @param constantPositions the scan's columns that the files do not store
 */
record DecoderSchema(List<DecoderColumn> columns, Set<Integer> constantPositions) {
    static DecoderSchema of(ParquetFile file) {
        return new DecoderSchema(
                IntStream.range(0, file.stored().size())
                        .mapToObj(index -> DecoderColumn.of("c" + index, file.stored().get(index)))
                        .toList(),
                file.constants().keySet());
    }
}
