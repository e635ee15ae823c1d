package io.flinkgpu.formats.statistics;

import io.flinkgpu.compat.Caches;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.formats.storage.FileVersion;
import io.flinkgpu.formats.table.FileTable;
import io.flinkgpu.runtime.service.Services;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Estimates a Parquet table's statistics from its footers and from the dictionary page headers of
 * its largest row group. No data page is read.
 */
@Internal
public final class ParquetStatistics {
    private static final Logger LOG = LoggerFactory.getLogger(ParquetStatistics.class);
    private static final int MOST_FILES = 256;

    /** Each header is a request of its own on an object store. */
    private static final int MOST_DICTIONARIES = 64;

    /** A dictionary hides how long the values are. */
    private static final int LEAST_STRING_BYTES = 16;

    /** Weighed in files and columns. */
    private static final class Cache {
        final Map<Key, TableStatistics> entries =
                Caches.weighted(
                        1 << 16,
                        (key, statistics) -> 1 + key.files.size() + statistics.columns().size());
    }

    /** Some of a table's files, and how many times larger the table is. */
    private record Sample(List<DataFile> files, double scale) {}

    private record Key(List<FileVersion> files, double scale) {}

    private record RowGroup(DataFile file, BlockMetaData block) {}

    private ParquetStatistics() {}

    /** The statistics of the columns that some files store, or nothing if they cannot be read. */
    public static Optional<TableStatistics> of(List<DataFile> files) {
        try {
            return Optional.of(recallOrRead(sample(files)));
        } catch (FileReadException e) {
            LOG.warn("Planning without file statistics: {}", e.toString());
            return Optional.empty();
        }
    }

    /** The statistics of the files that the table lists now, or nothing if they cannot be read. */
    public static Optional<TableStatistics> of(FileTable table) {
        try {
            List<DataFile> files = table.list();
            TableStatistics stored = recallOrRead(sample(files));
            Map<String, ColumnStatistics> columns = new HashMap<>(stored.columns());
            Collection<DataFile> oneOfEachFolder =
                    files.stream()
                            .collect(
                                    Collectors.toMap(
                                            ParquetStatistics::folder,
                                            file -> file,
                                            (first, other) -> first))
                            .values();
            for (String key : table.partitionKeys()) {
                long values =
                        oneOfEachFolder.stream()
                                .map(file -> table.partitionValue(file, key))
                                .distinct()
                                .count();
                columns.put(key, new ColumnStatistics(Math.max(1, values), null, null, null, null));
            }
            return Optional.of(new TableStatistics(stored.rowCount(), columns));
        } catch (RuntimeException e) {
            LOG.warn("Planning without file statistics for {}: {}", table.root(), e.toString());
            return Optional.empty();
        }
    }

    /** {@code Path.getParent} parses a URI, which is slow for thousands of files. */
    private static String folder(DataFile file) {
        String path = file.path().getPath();
        return path.substring(0, path.lastIndexOf('/') + 1);
    }

    private static Map<Key, TableStatistics> cache() {
        return Services.ofProcess().get(Cache.class, Cache::new).entries;
    }

    private static TableStatistics recallOrRead(Sample sample) {
        Optional<Key> key = keyOf(sample);
        TableStatistics statistics = key.map(cache()::get).orElse(null);
        if (statistics == null) {
            statistics = read(sample);
            // A file may have changed while it was read.
            if (key.isPresent() && key.equals(keyOf(sample))) {
                cache().put(key.get(), statistics);
            }
        }
        return statistics;
    }

    private static Optional<Key> keyOf(Sample sample) {
        return FileVersion.ofAll(sample.files, Instant.now())
                .map(files -> new Key(files, sample.scale));
    }

    /** Evenly spaced files, the first and last among them, since those bound a sorted column. */
    private static Sample sample(List<DataFile> files) {
        if (files.size() <= MOST_FILES) {
            return new Sample(files, 1);
        }
        List<DataFile> chosen =
                IntStream.range(0, MOST_FILES)
                        .mapToObj(
                                index ->
                                        files.get(
                                                (int)
                                                        (index
                                                                * (files.size() - 1L)
                                                                / (MOST_FILES - 1))))
                        .toList();
        return new Sample(chosen, bytes(files) / Math.max(1, bytes(chosen)));
    }

    private static double bytes(List<DataFile> files) {
        return files.stream().mapToDouble(DataFile::length).sum();
    }

    private static TableStatistics read(Sample sample) {
        List<ParquetMetadata> footers = ParquetFooters.readAll(sample.files);
        List<RowGroup> groups = new ArrayList<>();
        for (int index = 0; index < footers.size(); index++) {
            for (BlockMetaData block : footers.get(index).getBlocks()) {
                groups.add(new RowGroup(sample.files.get(index), block));
            }
        }
        long rows = groups.stream().mapToLong(group -> group.block.getRowCount()).sum();
        return new TableStatistics(
                Math.round(rows * sample.scale),
                rows == 0 ? Map.of() : columns(groups, sample.scale));
    }

    private static Map<String, ColumnStatistics> columns(List<RowGroup> groups, double scale) {
        Map<String, List<ColumnChunkMetaData>> chunks = new HashMap<>();
        for (RowGroup group : groups) {
            for (ColumnChunkMetaData chunk : group.block.getColumns()) {
                if (isScalar(chunk)) {
                    chunks.computeIfAbsent(name(chunk), absent -> new ArrayList<>()).add(chunk);
                }
            }
        }
        RowGroup largest =
                Collections.max(
                        groups, Comparator.comparingLong(group -> group.block.getRowCount()));
        // A column that some files lack, or store as another type, has no one summary.
        List<ColumnChunkMetaData> uniform =
                largest.block.getColumns().stream()
                        .filter(ParquetStatistics::isScalar)
                        .filter(
                                probed -> {
                                    List<ColumnChunkMetaData> column =
                                            chunks.getOrDefault(name(probed), List.of());
                                    return column.size() == groups.size()
                                            && column.stream()
                                                    .allMatch(
                                                            chunk ->
                                                                    chunk.getPrimitiveType()
                                                                            .equals(
                                                                                    probed
                                                                                            .getPrimitiveType()));
                                })
                        .toList();
        List<ColumnChunkMetaData> encoded =
                uniform.stream()
                        .filter(
                                chunk ->
                                        chunk.getEncodings().stream()
                                                .anyMatch(Encoding::usesDictionary))
                        .limit(MOST_DICTIONARIES)
                        .toList();
        List<Optional<DictionaryHeader>> dictionaries =
                ParallelReads.map(
                        encoded,
                        chunk -> largest.file.path(),
                        chunk -> Optional.ofNullable(DictionaryHeader.read(largest.file, chunk)));
        Map<String, ColumnStatistics> columns = new HashMap<>(nestedColumns(groups));
        for (ColumnChunkMetaData probed : uniform) {
            DictionaryHeader dictionary =
                    encoded.contains(probed)
                            ? dictionaries.get(encoded.indexOf(probed)).orElse(null)
                            : null;
            columns.put(
                    name(probed),
                    new ColumnEstimator(
                                    chunks.getOrDefault(name(probed), List.of()),
                                    probed,
                                    dictionary,
                                    scale)
                            .summarize());
        }
        return Map.copyOf(columns);
    }

    /** All that is known of them is the size of a value, with all its leaves. */
    private static Map<String, ColumnStatistics> nestedColumns(List<RowGroup> groups) {
        double rows = groups.stream().mapToDouble(group -> group.block.getRowCount()).sum();
        return groups.stream()
                .flatMap(group -> group.block.getColumns().stream())
                .filter(chunk -> chunk.getPath().size() > 1 && !chunk.isEncrypted())
                .collect(
                        Collectors.groupingBy(
                                chunk -> chunk.getPath().toArray()[0],
                                Collectors.collectingAndThen(
                                        Collectors.summingDouble(ParquetStatistics::decodedBytes),
                                        bytes ->
                                                new ColumnStatistics(
                                                        null, null, null, null, bytes / rows))));
    }

    private static double decodedBytes(ColumnChunkMetaData leaf) {
        int valueBytes =
                leaf.getPrimitiveType().getPrimitiveTypeName()
                                == PrimitiveType.PrimitiveTypeName.BINARY
                        ? LEAST_STRING_BYTES
                        : Long.BYTES;
        return Math.max(
                (double) leaf.getTotalUncompressedSize(),
                (double) leaf.getValueCount() * valueBytes);
    }

    private static boolean isScalar(ColumnChunkMetaData chunk) {
        return chunk.getPath().size() == 1
                && !chunk.isEncrypted()
                && !chunk.getPrimitiveType().isRepetition(Type.Repetition.REPEATED);
    }

    private static String name(ColumnChunkMetaData chunk) {
        return chunk.getPath().toDotString();
    }
}
