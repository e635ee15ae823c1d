package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.statistics.ParquetStatistics;
import io.flinkgpu.formats.statistics.TableStatistics;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.flink.annotation.Internal;

/** Estimates what a connector's scan gives, for ordering joins and choosing their build sides. */
@Internal
public final class TableEstimates {
    private TableEstimates() {}

    /**
     * The rows come from the table's metadata, for the files that the pushed filters leave, and all
     * else from the footers of those that are Parquet.
     */
    public static TableStatistics of(List<ConnectorSplit> splits) {
        List<TableFile> files = splits.stream().flatMap(split -> split.files().stream()).toList();
        // Planning lists the files in any order, and the statistics are cached by the list.
        SortedMap<String, DataFile> parquet = new TreeMap<>();
        files.stream()
                .filter(file -> file.format().equals("parquet"))
                .forEach(file -> parquet.put(file.source().path().toString(), file.source()));
        return new TableStatistics(
                files.stream().mapToLong(TableFile::rowCount).sum(),
                ParquetStatistics.of(List.copyOf(parquet.values()))
                        .map(TableStatistics::columns)
                        .orElse(Map.of()));
    }
}
