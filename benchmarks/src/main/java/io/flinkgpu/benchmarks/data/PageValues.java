package io.flinkgpu.benchmarks.data;

import org.apache.parquet.column.statistics.Statistics;

/**
 * The part of {@link ColumnChunkEncoder} that depends on the column's type: it holds the values of
 * the Parquet page that is being filled, and the dictionary of its column chunk.
 */
interface PageValues {
    /** About the size of {@link #plain}. */
    int plainBytes();

    /** The page's values in Parquet's plain encoding. */
    byte[] plain();

    /** Finds or adds the entry of each of the page's values, and returns the number of entries. */
    int intern(int[] ids);

    long dictionaryBytes();

    /** The first entries in the plain encoding. */
    byte[] dictionary(int entries);

    /** The page has a value. */
    void addBoundsTo(Statistics<?> statistics);

    /** Starts the next page. */
    void clear();
}
