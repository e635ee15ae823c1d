package io.flinkgpu.formats.s3;

import static io.flinkgpu.formats.scan.TestTables.comparable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchException;
import static org.assertj.core.api.Assumptions.assumeThat;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.loader.TestBuffers;
import io.flinkgpu.formats.parquet.Fixture;
import io.flinkgpu.formats.parquet.ParquetScan;
import io.flinkgpu.formats.parquet.StockDecoder;
import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.formats.parquet.pruning.RowGroupFilter;
import io.flinkgpu.formats.s3.FaultyProxy.Fault;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.formats.source.ScanPlan;
import io.flinkgpu.formats.storage.Storage;
import io.flinkgpu.formats.table.FileTable;
import io.flinkgpu.runtime.engine.host.HostEngine;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.math.BigInteger;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.InstantiationUtil;
import org.gaul.s3proxy.AuthenticationType;
import org.gaul.s3proxy.S3Proxy;
import org.jclouds.ContextBuilder;
import org.jclouds.blobstore.BlobStoreContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Scans from s3proxy on loopback, with static keys and no look-up of instance metadata. */
class S3ScanITCase {
    private static final String ACCESS = "test-access";
    private static final String SECRET = "test-secret-not-to-be-shown";
    private static final String NO_METADATA = "aws.disableEc2Metadata";
    private static final RowType TYPE = TestTables.rowType("id INT, wide STRING, x BIGINT");
    private static final int FILES = 12;
    private static final int ROWS = 400;

    private static BlobStoreContext storage;
    private static S3Proxy server;
    private static FaultyProxy proxy;
    @TempDir static Path local;
    @TempDir Path scratch;

    private final TestContext context = TestContext.host();

    @BeforeAll
    static void start() throws Exception {
        System.setProperty(NO_METADATA, "true");
        storage =
                ContextBuilder.newBuilder("transient")
                        .credentials("", "")
                        .build(BlobStoreContext.class);
        storage.getBlobStore().createContainerInLocation(null, "lake");
        server =
                S3Proxy.builder()
                        .blobStore(storage.getBlobStore())
                        .endpoint(URI.create("http://127.0.0.1:0"))
                        .awsAuthentication(AuthenticationType.AWS_V2_OR_V4, ACCESS, SECRET)
                        .ignoreUnknownHeaders(true)
                        .build();
        server.start();
        proxy = new FaultyProxy(server.getPort());
        for (int file = 0; file < FILES; file++) {
            Random random = new Random(file);
            List<List<Object>> rows =
                    IntStream.range(0, ROWS)
                            .<List<Object>>mapToObj(
                                    id ->
                                            List.of(
                                                    id,
                                                    new BigInteger(4000, random)
                                                            .toString(Character.MAX_RADIX),
                                                    random.nextLong()))
                            .toList();
            TestTables.write(
                    local.resolve("part " + file), TYPE, TestTables.options("parquet"), rows);
        }
    }

    @AfterAll
    static void stop() throws Exception {
        proxy.close();
        server.stop();
        storage.close();
        FileSystem.initialize(new Configuration(), null);
    }

    @BeforeEach
    void connect() {
        configure(Map.of());
        proxy.follow((number, request) -> Fault.NONE);
    }

    @AfterEach
    void checkLeaks() {
        context.close();
    }

    @Test
    void listsWhatFlinkWouldOverSeveralPages() {
        IntStream.range(0, 1100).forEach(i -> put("listed/deep/" + i, new byte[1]));
        Stream.of(
                        "listed/a b+c%20",
                        "listed/_SUCCESS",
                        "listed/.staging/x",
                        "listed/_temporary/0/x",
                        "listed/old_$folder$",
                        "listed-too/x")
                .forEach(key -> put(key, new byte[1]));
        assertThat(table("listed").list())
                .hasSize(1101)
                .map(file -> file.path().toString())
                .contains("s3://lake/listed/a b+c%20", "s3://lake/listed/deep/1099");
        assertThat(proxy.requests()).as("one for an object of that name, and two pages").hasSize(3);
        assertThat(new FileTable(table("listed").root(), List.of(), null, "", ".*/deep/10.").list())
                .hasSize(10);
        assertThat(table("listed/deep/1").list()).hasSize(1);
        assertThatThrownBy(table("list")::list)
                .isInstanceOf(FileReadException.class)
                .hasMessageContainingAll("s3://lake/list", "no object");
    }

    @Test
    void readsOnlyFootersAndWantedColumns() throws IOException {
        long stored = upload("narrow");
        assertRows("narrow");
        assertThat(proxy.bodyBytes()).isLessThan(stored / 4);
        assertThat(proxy.requests())
                .as("two to list, and for each file its footer and two columns")
                .hasSize(2 + 3 * FILES);
    }

    @Test
    void asksForAllFootersBeforeTheFirstComes() throws IOException {
        upload("slow");
        CountDownLatch waiting = new CountDownLatch(FILES);
        proxy.follow(
                (number, request) -> {
                    if (request.contains("/part")) {
                        waiting.countDown();
                        if (!waiting.await(1, TimeUnit.MINUTES)) {
                            return Fault.DROP;
                        }
                    }
                    Thread.sleep(30);
                    return Fault.NONE;
                });
        assertRows("slow");
        assertThat(proxy.requests()).hasSize(2 + 3 * FILES);
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"NONE", "DENY"})
    void survives(Fault fault) throws IOException {
        upload(fault.name());
        Map<String, Integer> seen = new ConcurrentHashMap<>();
        proxy.follow(
                (number, request) ->
                        seen.merge(request, 1, Integer::sum) % 2 == 1 ? fault : Fault.NONE);
        assertRows(fault.name());
        assertThat(proxy.requests())
                .filteredOn(request -> request.startsWith("GET"))
                .hasSize(2 * (1 + 3 * FILES));
    }

    @ParameterizedTest
    @EnumSource(names = {"THROTTLE", "EMPTY_BODY"})
    void givesUpAfterTheRetries(Fault fault) throws IOException {
        put("hopeless", new byte[100]);
        configure(Map.of("s3.retry.max-num-retries", "2"));
        DataFile file = table("hopeless").list().get(0);
        proxy.follow((number, request) -> fault);
        assertThatThrownBy(() -> ParquetFooters.read(file))
                .isInstanceOf(FileReadException.class)
                .hasMessageContainingAll(
                        "s3://lake/hopeless", fault == Fault.THROTTLE ? "503" : "broke");
        assertThat(proxy.requests()).hasSize(3);
    }

    @Test
    void noticesAnObjectThatChangesInTheMiddleOfARead() throws IOException {
        put("changing", new byte[1000]);
        DataFile file = table("changing").list().get(0);
        proxy.follow(
                (number, request) -> {
                    if (number > 0) {
                        put("changing", "x".repeat(1000).getBytes(StandardCharsets.US_ASCII));
                    }
                    return number == 0 ? Fault.CUT_BODY : Fault.NONE;
                });
        try (ByteSource source = Storage.open(file)) {
            assertThatThrownBy(() -> source.read(0, ByteBuffer.allocateDirect(1000)))
                    .hasMessageContaining("changed");
        }
    }

    @Test
    void provesAgainThatItMayReadAnObjectWhoseFooterItKnows() throws IOException {
        upload("revoked");
        ParquetScan scan = scan(table("revoked"));
        assertThat(scan.listParts()).hasSize(FILES);
        proxy.follow((number, request) -> Fault.NONE);
        assertThat(scan.listParts()).hasSize(FILES);
        assertThat(proxy.bodyBytes()).as("a listing, and no footer").isLessThan(16 << 10);
        proxy.follow((number, request) -> request.contains("/part") ? Fault.DENY : Fault.NONE);
        assertThatThrownBy(scan::listParts)
                .isInstanceOf(FileReadException.class)
                .hasMessageContainingAll("s3://lake/revoked/part", "denies access");
    }

    @Test
    void servesNoCachedColumnToAJobThatMayNotReadTheObject() throws IOException {
        try (CachedTable table = new CachedTable("secret")) {
            proxy.follow((number, request) -> request.contains("/part") ? Fault.DENY : Fault.NONE);

            assertThatThrownBy(table::read).hasMessageContaining("denies access");
            assertThatThrownBy(table.listedElsewhere()::get).hasMessageContaining("denies access");
            assertThat(table.newHits()).isZero();
        }
    }

    @Test
    void servesNoCachedColumnOfAReplacedObject() throws IOException {
        try (CachedTable table = new CachedTable("replaced")) {
            assertThat(table.write("part", 5000, ROWS)).isEqualTo(table.firstLength);

            assertThat(table.read()).isEqualTo(CachedTable.rows(5000, ROWS));
            assertThat(table.newHits()).isZero();
        }
    }

    @Test
    void seesRowsThatWereAppendedToACachedObjectOrBesideIt() throws IOException {
        try (CachedTable table = new CachedTable("appended")) {
            table.write("part", 0, 2 * ROWS);
            assertThat(table.read()).isEqualTo(CachedTable.rows(0, 2 * ROWS));
            assertThat(table.newHits()).isZero();

            table.write("part2", 2 * ROWS, ROWS);
            assertThat(table.read()).isEqualTo(CachedTable.rows(0, 3 * ROWS));
            assertThat(table.newHits()).as("the unchanged object").isOne();
        }
    }

    @Test
    void servesNoCachedColumnOfADeletedObject() throws IOException {
        try (CachedTable table = new CachedTable("deleted")) {
            Supplier<List<List<Object>>> listedBefore = table.listedElsewhere();
            table.write("other", 5000, ROWS);
            storage.getBlobStore().removeBlob("lake", "deleted/part");

            assertThat(table.read()).isEqualTo(CachedTable.rows(5000, ROWS));
            assertThatThrownBy(listedBefore::get).isInstanceOf(FileReadException.class);
            assertThat(table.newHits()).isZero();
        }
    }

    @Test
    void readsATableOfOneObjectWithoutTheRightToList() throws IOException {
        upload("single");
        proxy.follow((number, request) -> request.contains("list-type") ? Fault.DENY : Fault.NONE);
        ParquetScan scan = scan(table("single/part 0"));
        assertThat(TestTables.read(scan, scan.open(context), context)).hasSize(ROWS);
        assertThatThrownBy(table("single")::list).hasMessageContaining("denies access");
        put("single", new byte[0]);
        assertThatThrownBy(table("single")::list)
                .as("a marked folder")
                .hasMessageContaining("denies access");
    }

    @Test
    void prefersAnObjectToAFolderOfItsNameAsFlinkDoes() {
        put("both/inner", new byte[1]);
        put("both", new byte[2]);
        assertThat(table("both").list()).map(DataFile::length).containsExactly(2L);
        put("both", new byte[0]);
        assertThat(table("both").list()).map(DataFile::length).containsExactly(1L);
    }

    @Test
    void signsForTheRegionOfTheProfile(@TempDir Path folder) throws IOException {
        assumeThat(System.getenv("AWS_REGION")).isNull();
        put("regional", new byte[1]);
        Path profile =
                Files.writeString(
                        folder.resolve("config"), "[profile test]\nregion = eu-north-1\n");
        System.setProperty("aws.configFile", profile.toString());
        System.setProperty("aws.profile", "test");
        try {
            configure(Map.of("s3.region", ""));
            assertThat(table("regional").list()).hasSize(1);
        } finally {
            System.clearProperty("aws.configFile");
            System.clearProperty("aws.profile");
        }
        assertThat(proxy.lastHead()).contains("/eu-north-1/s3/aws4_request");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "s3.sse.kms.key-id",
                "s3.sse.type",
                "s3.assume-role.arn",
                "presto.s3.kms-key-id",
                "fs.s3a.ssl.channel.mode",
                "fs.s3.aws.credentials.provider",
                "flink.hadoop.fs.s3a.endpoint",
                "s3.not-invented-yet"
            })
    void leavesToFlinkAnOptionThatItDoesNotHonour(String option) {
        configure(Map.of(option, "value"));
        assertThat(S3Store.of(table("t").root())).isEmpty();
    }

    @Test
    void readsDespiteOptionsForWriting() {
        configure(Map.of("s3.entropy.key", "_e_", "s3.upload.min.part.size", "6000000"));
        assertThat(S3Store.of(table("t").root())).isPresent();
    }

    @Test
    void namesADeniedOrMissingBucketAndNoSecret() throws IOException {
        assertThatThrownBy(FileTable.of(new org.apache.flink.core.fs.Path("s3a://absent/t"))::list)
                .hasMessageContainingAll("s3a://absent/t", "no such bucket");
        configure(Map.of("s3.secret-key", SECRET + "-wrong"));
        proxy.follow((number, request) -> Fault.NONE);
        Exception denied = catchException(table("t")::list);
        assertThat(denied).hasMessageContainingAll("s3://lake/t", "denies access");
        assertThat(proxy.requests()).as("neither is repeated").hasSize(2);
        assertThat(
                        ExceptionUtils.stringifyException(denied)
                                + S3SettingsFactory.current("s3")
                                + new String(
                                        InstantiationUtil.serializeObject(
                                                ScanPlan.of(scan(table("t"))).source()),
                                        StandardCharsets.ISO_8859_1))
                .doesNotContain(SECRET);
    }

    @Test
    void readsEachFileSystemsSpelling() {
        S3Settings hadoop =
                S3Settings.of(
                        Map.of(
                                "fs.s3a.access.key",
                                "a",
                                "fs.s3a.secret.key",
                                "b",
                                "fs.s3a.endpoint",
                                "127.0.0.1:1",
                                "fs.s3a.connection.ssl.enabled",
                                "false",
                                "fs.s3a.path.style.access",
                                "true"));
        assertThat(hadoop.accessKey()).contains("a");
        assertThat(hadoop.endpoint()).contains(URI.create("http://127.0.0.1:1"));
        assertThat(hadoop.pathStyle()).isTrue();
        assertThat(hadoop.fallbackReason()).isEmpty();
    }

    @Test
    void neverMixesTheOptionsOfTwoFileSystems() {
        String other = "http://127.0.0.1:1";
        configure(Map.of("presto.s3.endpoint", other));

        assertThat(S3SettingsFactory.current("s3a").orElseThrow().fallbackReason()).isEmpty();
        assertThat(S3SettingsFactory.current("s3a").orElseThrow().endpoint())
                .isNotEmpty()
                .get()
                .isNotEqualTo(URI.create(other));
        assertThat(S3SettingsFactory.current("s3").orElseThrow().fallbackReason())
                .get()
                .asString()
                .contains("endpoint")
                .doesNotContain(other);
    }

    /**
     * A table of one object, {@code part}, whose only column has just been served from the cache.
     */
    private final class CachedTable implements AutoCloseable {
        private final TestContext caching = TestContext.caching(new HostEngine(1L << 30));
        private final String name;
        private final FileScan scan;
        private final long firstLength;

        CachedTable(String name) throws IOException {
            this.name = name;
            this.scan =
                    StockDecoder.into(
                            new ParquetScan(
                                    table(name),
                                    Fixture.columns("id BIGINT"),
                                    RowGroupFilter.NONE,
                                    false),
                            new TestBuffers(),
                            scratch,
                            (file, rows) -> {});
            this.firstLength = write("part", 0, ROWS);
            assertThat(read()).isEqualTo(read()).isEqualTo(rows(0, ROWS));
            assertThat(caching.cache().hits()).isOne();
        }

        static List<List<Object>> rows(long first, int count) {
            return LongStream.range(first, first + count).mapToObj(List::<Object>of).toList();
        }

        /** Writes one row group, and gives the length of the object. */
        long write(String key, long first, int count) throws IOException {
            Path file = scratch.resolve(key + first + "-" + count);
            TestTables.write(
                    file,
                    TestTables.rowType("id BIGINT"),
                    TestTables.options(
                            "parquet",
                            "compression=UNCOMPRESSED",
                            "page.write-checksum.enabled=false"),
                    rows(first, count));
            put(name + "/" + key, Files.readAllBytes(file));
            return Files.size(file);
        }

        List<List<Object>> read() {
            return TestTables.read(scan, scan.open(caching), caching);
        }

        /** A task's reading of a split that a JobManager in another process has just made. */
        Supplier<List<List<Object>>> listedElsewhere() {
            List<FilePart> parts =
                    List.of(new FilePart(table(name).list().get(0), 0, 1, ROWS, firstLength));
            return () -> TestTables.read(parts, scan.open(caching), caching, TestBatches::rows);
        }

        long newHits() {
            return caching.cache().hits() - 1;
        }

        @Override
        public void close() {
            caching.close();
        }
    }

    private static void configure(Map<String, String> changes) {
        Map<String, String> options =
                new HashMap<>(
                        Map.of(
                                "s3.endpoint",
                                "http://127.0.0.1:" + proxy.port(),
                                "s3.path-style-access",
                                "true",
                                "s3.region",
                                "us-east-1",
                                "s3.access-key",
                                ACCESS,
                                "s3.secret-key",
                                SECRET));
        options.putAll(changes);
        FileSystem.initialize(Configuration.fromMap(options), null);
    }

    private static void put(String key, byte[] bytes) {
        storage.getBlobStore()
                .putBlob("lake", storage.getBlobStore().blobBuilder(key).payload(bytes).build());
    }

    private static long upload(String folder) throws IOException {
        long total = 0;
        for (int file = 0; file < FILES; file++) {
            byte[] bytes = Files.readAllBytes(local.resolve("part " + file));
            put(folder + "/part " + file, bytes);
            total += bytes.length;
        }
        return total;
    }

    private static FileTable table(String key) {
        return FileTable.of(new org.apache.flink.core.fs.Path("s3://lake/" + key));
    }

    private static FlinkFormatScan localScan() {
        return TestTables.scan(local, TYPE, List.of("x", "id"), TestTables.options("parquet"));
    }

    private static ParquetScan scan(FileTable table) {
        return new ParquetScan(table, localScan().columns(), RowGroupFilter.NONE, false);
    }

    private void assertRows(String folder) throws IOException {
        ParquetScan scan = scan(table(folder));
        assertThat(comparable(TestTables.read(scan, scan.open(context), context)))
                .hasSize(FILES * ROWS)
                .isEqualTo(comparable(TestTables.stockRows(localScan())));
    }
}
