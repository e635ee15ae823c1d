package io.flinkgpu.formats.table;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.formats.s3.S3Store;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanTable;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.connector.file.src.enumerate.DefaultFileFilter;
import org.apache.flink.connector.file.src.enumerate.FileEnumerator;
import org.apache.flink.connector.file.src.enumerate.NonSplittingRecursiveAllDirEnumerator;
import org.apache.flink.connector.file.src.enumerate.NonSplittingRecursiveEnumerator;
import org.apache.flink.connector.file.src.enumerate.RegexFileFilter;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.utils.PartitionPathUtils;
import org.jspecify.annotations.Nullable;

/**
 * A table of Flink's filesystem connector, as a scan sees it. It lists the files in the table's
 * partitions.
 *
 * @param partitions those left by partition pruning, or null for all that exist
 * @param defaultPartitionName the folder name that stands for NULL
 * @param pathPattern the option {@code source.path.regex-pattern}
 */
@Internal
public record FileTable(
        Path root,
        List<String> partitionKeys,
        @Nullable List<Map<String, String>> partitions,
        String defaultPartitionName,
        @Nullable String pathPattern)
        implements ScanTable {
    private static final Pattern UNESCAPED = Pattern.compile("[\\w.-]*");

    /** A table with no partitions and no pattern. */
    public static FileTable of(Path root) {
        return new FileTable(root, List.of(), null, "", null);
    }

    /**
     * Lists the files that Flink's own source would read now, ordered by path.
     *
     * @throws FileReadException if a folder is missing or cannot be listed
     */
    @Override
    public List<DataFile> list() {
        List<List<DataFile>> byFolder;
        try {
            byFolder =
                    partitionKeys.isEmpty()
                            ? List.of(list(root))
                            : ParallelReads.map(
                                    List.of(folders()), Function.identity(), this::list);
        } catch (IOException e) {
            throw listingFailure(e);
        }
        return byFolder.stream()
                .flatMap(List::stream)
                .sorted(Comparator.comparing(DataFile::path, Comparator.comparing(Path::toUri)))
                .toList();
    }

    private List<DataFile> list(Path folder) {
        try {
            Optional<S3Store> s3 = S3Store.of(folder);
            if (s3.isPresent()) {
                List<DataFile> objects =
                        partitionKeys.isEmpty()
                                ? s3.get().listObjectOrFolder(folder)
                                : s3.get().listFolder(folder);
                return objects.stream().filter(visibleUnder(folder)).toList();
            }
            FileEnumerator enumerator =
                    pathPattern == null
                            ? new NonSplittingRecursiveEnumerator()
                            : new NonSplittingRecursiveAllDirEnumerator(pathPattern);
            return enumerator.enumerateSplits(new Path[] {folder}, 1).stream()
                    .map(
                            file ->
                                    new DataFile(
                                            file.path(),
                                            file.fileSize(),
                                            file.fileModificationTime()))
                    .toList();
        } catch (IOException e) {
            throw listingFailure(e);
        }
    }

    /** What Flink's enumerators would reach on their way down from the folder. */
    private Predicate<DataFile> visibleUnder(Path folder) {
        Predicate<Path> shown = new DefaultFileFilter();
        Predicate<Path> wanted = pathPattern == null ? shown : new RegexFileFilter(pathPattern);
        return file ->
                wanted.test(file.path())
                        && Stream.iterate(
                                        file.path(),
                                        path -> path != null && path.depth() >= folder.depth(),
                                        Path::getParent)
                                .allMatch(shown);
    }

    private FileReadException listingFailure(IOException cause) {
        return new FileReadException(
                root, "listing failed; check the table's 'path' option", cause);
    }

    @Override
    public Literal constant(DataFile file, ScanColumn column) {
        return PathConstants.of(this, file, column);
    }

    public static boolean isMetadataKey(String key) {
        return PathConstants.isMetadataKey(key);
    }

    /** The text of a file's partition value, or null for NULL. */
    public @Nullable String partitionValue(DataFile file, String key) {
        String value = PartitionPathUtils.extractPartitionSpecFromPath(file.path()).get(key);
        if (value == null) {
            throw new FileReadException(
                    file.path(), "it is in no folder of the partition key " + key);
        }
        return value.equals(defaultPartitionName) ? null : value;
    }

    /**
     * This table with the partitions that exist now. Flink's search takes a failure for an empty
     * table, so it has to run where Flink's own source runs it: in the client.
     */
    public FileTable withPartitionsFound() {
        return partitions != null || partitionKeys.isEmpty()
                ? this
                : new FileTable(
                        root,
                        partitionKeys,
                        List.copyOf(search().keySet()),
                        defaultPartitionName,
                        pathPattern);
    }

    private Map<Map<String, String>, Path> search() {
        try {
            Map<Map<String, String>, Path> found = new LinkedHashMap<>();
            PartitionPathUtils.searchPartSpecAndPaths(
                            root.getFileSystem(), root, partitionKeys.size())
                    .forEach(partition -> found.putIfAbsent(partition.f0, partition.f1));
            return found;
        } catch (IOException e) {
            throw listingFailure(e);
        }
    }

    private Path[] folders() throws IOException {
        List<Map<String, String>> wanted =
                Objects.requireNonNull(withPartitionsFound().partitions());
        Path[] folders = wanted.stream().map(this::folder).toArray(Path[]::new);
        Map<Map<String, String>, Path> existing = null;
        for (int i = 0; i < folders.length; i++) {
            if (mayBeEscapedOtherwise(wanted.get(i)) && !root.getFileSystem().exists(folders[i])) {
                existing = existing == null ? search() : existing;
                folders[i] = respell(wanted.get(i), existing).orElse(folders[i]);
            }
        }
        return folders;
    }

    private static boolean mayBeEscapedOtherwise(Map<String, String> partition) {
        return partition.values().stream()
                .anyMatch(value -> value != null && !UNESCAPED.matcher(value).matches());
    }

    /**
     * Finds a folder that escapes more characters than Flink does, such as {@code k=two%20words}.
     */
    private static Optional<Path> respell(
            Map<String, String> partition, Map<Map<String, String>, Path> existing) {
        Optional<Path> folder = Optional.ofNullable(existing.get(partition));
        if (folder.isPresent()
                && !StandardCharsets.US_ASCII
                        .newEncoder()
                        .canEncode(String.join("", partition.values()))) {
            throw new FileReadException(
                    folder.get(),
                    "Flink's partition pruning takes each escaped byte of the name for a character; rename the folder with the characters themselves");
        }
        return folder;
    }

    private Path folder(Map<String, String> partition) {
        LinkedHashMap<String, String> ordered = new LinkedHashMap<>();
        for (String key : partitionKeys) {
            if (!partition.containsKey(key)) {
                throw new FileReadException(
                        root,
                        "it holds a file or folder that is not under the partition key "
                                + key
                                + "; move it away, or start its name with an underscore");
            }
            ordered.put(key, Objects.requireNonNullElse(partition.get(key), defaultPartitionName));
        }
        return new Path(root, PartitionPathUtils.generatePartitionPath(ordered));
    }
}
