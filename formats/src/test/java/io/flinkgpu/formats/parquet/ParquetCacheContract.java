package io.flinkgpu.formats.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.parquet.pruning.RowGroupFilter;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.formats.scan.TableWithDeletes;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.testing.RandomNested;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TimeZone;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Scans with the column cache give the rows of Flink's reader, whatever becomes of the files. */
abstract class ParquetCacheContract extends ParquetScanHarness {
    private static final String FIELDS =
            "required int64 id; optional binary name; optional int64 at (TIMESTAMP(MILLIS,true));"
                    + " optional group r {optional binary text; optional int32 n;}"
                    + " optional group tags (LIST) {repeated group list {optional binary element;}}";
    private static final List<String> COLUMNS =
            List.of(
                    "id BIGINT",
                    "name STRING",
                    "`at` TIMESTAMP(3)",
                    "r ROW<text STRING, n INT>",
                    "tags ARRAY<STRING>",
                    "absent INT");
    private static final String ID = "id BIGINT";
    private static final int GROUPS = 3;

    /** A file is cached only some seconds after its last change, so all are written up front. */
    @TempDir static Path tables;

    @BeforeAll
    static void writeFiles() throws Exception {
        for (String name : List.of("mixed/a", "mixed/b")) {
            new Fixture(FIELDS).writeRandom(tables.resolve(name), 250 + name.hashCode() % 7, 20);
        }
        for (String name :
                List.of(
                        "plain/a",
                        "overwritten/a",
                        "moved/a",
                        "growing/a",
                        "linked/a",
                        "appended/a",
                        "forbidden/a",
                        "swapped/a")) {
            writeIds(tables.resolve(name), 0);
        }
        writeIds(tables.resolve("spare/a"), 5000);
        writeIds(tables.resolve("spare/b"), 7000);
        new Fixture("required int64 at (TIMESTAMP(MILLIS,true));")
                .write(tables.resolve("times/a"), 100, row -> List.of(row * 3_600_000L));
        Thread.sleep(3100);
    }

    /** All these files have the same length and modification time. */
    private static void writeIds(Path file, long first) throws IOException {
        writeIds(file, first, GROUPS);
    }

    private static void writeIds(Path file, long first, int groups) throws IOException {
        Path written =
                new Fixture("required int64 id; required int64 twice;")
                        .codec(CompressionCodecName.UNCOMPRESSED)
                        .dictionaryBytes(0)
                        .checksums(false)
                        .write(
                                tables.resolve("next"),
                                groups * Fixture.GROUP_ROWS,
                                row -> List.of(first + row, 2 * (first + row)));
        Files.createDirectories(file.getParent());
        Files.write(file, Files.readAllBytes(written));
        Files.delete(written);
        Files.setLastModifiedTime(file, FileTime.fromMillis(1_000_000));
    }

    @Test
    void decodesOnlyTheColumnsThatItLacks() throws IOException {
        assertRows(scan("plain", ID), 0, GROUPS);
        assertRows(scan("plain", ID), GROUPS, 0);
        assertRows(scan("plain", "twice BIGINT, id BIGINT"), GROUPS, GROUPS);
        assertRows(scan("plain", "id BIGINT, twice BIGINT"), 2 * GROUPS, 0);
    }

    @Test
    void servesAnyColumnsOfAnyRowGroups() throws IOException {
        Random random = new Random(Long.getLong("flinkgpu.test.seed", 1));
        for (int trial = 0; trial < 25; trial++) {
            List<String> columns = new ArrayList<>(COLUMNS);
            Collections.shuffle(columns, random);
            ParquetScan scan =
                    scan("mixed", String.join(", ", columns.subList(0, 2 + random.nextInt(4))));
            List<FilePart> parts = scan.listParts();
            int from = random.nextInt(parts.size());
            int skipped = (int) parts.stream().limit(from).mapToLong(FilePart::rows).sum();
            List<List<Object>> all = stockRows(scan);

            assertThat(read(scan, parts.subList(from, parts.size()), RandomNested::plainRows))
                    .isEqualTo(all.subList(skipped, all.size()));
            if (random.nextInt(8) == 0) {
                context.dropCachedColumns();
            }
        }
        assertThat(context.cache().hits()).isPositive();
        assertLeftToFlink(0);
    }

    @Test
    void keepsTheUsedFieldsOfARowApart() throws IOException {
        ScanColumn whole = Fixture.columns("r ROW<text STRING, n INT>").get(0);
        ScanColumn pruned =
                new ScanColumn(
                        whole.name(),
                        whole.type(),
                        whole.origin(),
                        null,
                        Fixture.columns("r ROW<n INT>").get(0).type(),
                        1);
        ParquetScan all = scan("mixed", "r ROW<text STRING, n INT>");
        read(
                new ParquetScan(all.table(), List.of(pruned), RowGroupFilter.NONE, false),
                all.listParts(),
                RandomNested::plainRows);

        assertRows(all, 0, 2 * GROUPS);
    }

    @Test
    void keepsTimeZonesApart() throws IOException {
        ParquetScan scan = scan("times", "`at` TIMESTAMP(3)");
        assertRows(scan, 0, 1);
        TimeZone.setDefault(TimeZone.getTimeZone("Asia/Shanghai"));
        assertRows(scan, 0, 1);
        assertRows(scan, 1, 0);
        assertRows(new ParquetScan(scan.table(), scan.columns(), RowGroupFilter.NONE, true), 0, 1);
    }

    @Test
    void keepsRowsThatOneSnapshotOfATableHasDeleted() throws IOException {
        ParquetScan whole = scan("plain", ID);
        TableWithDeletes table =
                TableWithDeletes.random(Fixture.table(tables.resolve("plain")), 300);
        ParquetScan fewer = new ParquetScan(table, whole.columns(), RowGroupFilter.NONE, false);
        List<List<Object>> remaining = table.remaining(stockRows(whole));

        assertThat(read(fewer, fewer.listParts(), RandomNested::plainRows)).isEqualTo(remaining);
        assertRows(whole, GROUPS, 0);
        assertThat(read(fewer, fewer.listParts(), RandomNested::plainRows)).isEqualTo(remaining);
    }

    @Test
    void readsAnOverwrittenFileAgain() throws IOException {
        assertRows(scan("overwritten", ID), 0, GROUPS);
        writeIds(tables.resolve("overwritten/a"), 9000);

        assertRows(scan("overwritten", ID), 0, 0);
    }

    @Test
    void readsAFileThatWasMovedOverAnother() throws IOException {
        assertRows(scan("moved", ID), 0, GROUPS);
        Files.move(
                tables.resolve("spare/b"),
                tables.resolve("moved/a"),
                StandardCopyOption.REPLACE_EXISTING);

        assertRows(scan("moved", ID), 0, 0);
    }

    @Test
    void readsAFileAgainThatWasAppendedTo() throws IOException {
        assertRows(scan("appended", ID), 0, GROUPS);
        writeIds(tables.resolve("appended/a"), 0, GROUPS + 1);

        assertRows(scan("appended", ID), 0, 0);
        assertThat(stockRows(scan("appended", ID))).hasSize((GROUPS + 1) * Fixture.GROUP_ROWS);
    }

    @Test
    void neverJoinsCachedColumnsToThoseOfAFileThatCameDuringTheJob() throws IOException {
        assertRows(scan("swapped", ID), 0, GROUPS);
        ParquetScan scan = scan("swapped", "id BIGINT, twice BIGINT");
        List<FilePart> listedBefore = scan.listParts();
        writeIds(tables.resolve("swapped/a"), 9000);

        assertThat(read(scan, listedBefore, RandomNested::plainRows)).isEqualTo(stockRows(scan));
    }

    @Test
    void givesNothingOfAFileOnceTheRightToReadItIsGone() throws IOException {
        ParquetScan scan = scan("forbidden", ID);
        assertRows(scan, 0, GROUPS);
        Path file = Files.setPosixFilePermissions(tables.resolve("forbidden/a"), Set.of());

        if (Files.isReadable(file)) {
            // Root keeps the right, but has to read the file itself.
            assertRows(scan, 0, 0);
        } else {
            assertThatThrownBy(() -> read(scan)).isInstanceOf(FileReadException.class);
        }
        assertThat(context.cache().hits()).isZero();
    }

    @Test
    void seesFilesComeAndGo() throws IOException {
        ParquetScan scan = scan("growing", ID);
        assertRows(scan, 0, GROUPS);
        writeIds(tables.resolve("growing/b"), 9000);
        assertThat(read(scan, scan.listParts(), RandomNested::plainRows))
                .hasSize(600)
                .isEqualTo(stockRows(scan));

        List<FilePart> listedBefore = scan.listParts();
        Files.delete(tables.resolve("growing/a"));
        assertRows(scan, 0, 0);
        Files.delete(tables.resolve("growing/b"));
        assertThatThrownBy(() -> read(scan, listedBefore)).isInstanceOf(FileReadException.class);
    }

    @Test
    void forgetsWhatItReadWhileALinkPointedElsewhere() throws IOException {
        Path link = Files.createSymbolicLink(folder.resolve("a"), tables.resolve("linked/a"));
        ParquetScan scan = Fixture.scan(folder, ID);
        List<FilePart> parts = scan.listParts();
        Files.delete(link);
        Files.createSymbolicLink(link, tables.resolve("spare/a"));
        read(scan, parts);
        Files.delete(link);
        Files.createSymbolicLink(link, tables.resolve("linked/a"));

        assertRows(scan, 0, GROUPS);
    }

    @Test
    void fetchesAColumnThatIsDroppedJustBeforeItsUse() throws IOException {
        assertRows(scan("plain", ID), 0, GROUPS);
        ParquetScan scan = scan("plain", "id BIGINT, twice BIGINT");
        try (FileScan.Reader reader = adapt(scan).open(context);
                BatchReader batches = reader.plan(new ScanSplit(0, scan.listParts())).get(0)) {
            assertThat(batches.readAhead()).isTrue();
            context.dropCachedColumns();

            try (Batch batch = batches.next()) {
                assertThat(RandomNested.plainRows(context.engine(), batch))
                        .isEqualTo(stockRows(scan));
            }
        }
        assertThat(context.cache().hits()).isZero();
        assertLeftToFlink(0);
    }

    private static ParquetScan scan(String table, String declaration) {
        return Fixture.scan(tables.resolve(table), declaration);
    }

    private void assertRows(ParquetScan scan, int hits, int misses) throws IOException {
        long hitsBefore = context.cache().hits();
        long missesBefore = context.cache().misses();
        assertThat(read(scan, scan.listParts(), RandomNested::plainRows))
                .isNotEmpty()
                .isEqualTo(stockRows(scan));
        assertThat(context.cache().hits() - hitsBefore).as("hits").isEqualTo(hits);
        assertThat(context.cache().misses() - missesBefore).as("misses").isEqualTo(misses);
        assertLeftToFlink(0);
    }
}
