package io.flinkgpu.formats.s3;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.runtime.service.Services;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import javax.xml.stream.XMLStreamException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.exception.SdkServiceException;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * Lists and opens objects in S3, through one client of the AWS SDK that the whole process shares.
 * Any thread may use it.
 */
@Internal
public final class S3Store {
    private static final Logger LOG = LoggerFactory.getLogger(S3Store.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

    /** Settings change only where Flink's file systems are initialized again, as tests do. */
    private static final class Stores {
        final Map<S3Settings, Optional<S3Store>> bySettings = new ConcurrentHashMap<>();
    }

    private final S3Client client;
    private final int retries;

    private S3Store(S3Settings settings, AwsCredentialsProvider credentials) {
        retries = settings.retries();
        BackoffStrategy pauses = BackoffStrategy.exponentialDelay(FIRST_PAUSE, LONGEST_PAUSE);
        S3ClientBuilder builder =
                S3Client.builder()
                        .credentialsProvider(credentials)
                        .region(region(settings))
                        .forcePathStyle(settings.pathStyle())
                        .crossRegionAccessEnabled(settings.endpoint().isEmpty())
                        .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                        .httpClientBuilder(
                                ApacheHttpClient.builder()
                                        .maxConnections(settings.maxConnections())
                                        .connectionAcquisitionTimeout(settings.socketTimeout())
                                        .connectionTimeout(settings.connectionTimeout())
                                        .socketTimeout(settings.socketTimeout()))
                        // Throttling hits many reads at once, and a circuit breaker would then fail
                        // the job.
                        .overrideConfiguration(
                                override ->
                                        override.retryStrategy(
                                                AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                                        .maxAttempts(retries + 1)
                                                        .circuitBreakerEnabled(false)
                                                        .backoffStrategy(pauses)
                                                        .throttlingBackoffStrategy(pauses)
                                                        .build()));
        settings.endpoint().ifPresent(builder::endpointOverride);
        client = builder.build();
    }

    /** Empty if the path is not in S3, or if Flink's file system has to read it. */
    public static Optional<S3Store> of(Path path) {
        Stores stores = Services.ofProcess().get(Stores.class, Stores::new);
        return Optional.ofNullable(path.toUri().getScheme())
                .flatMap(S3SettingsFactory::current)
                .flatMap(settings -> stores.bySettings.computeIfAbsent(settings, S3Store::connect));
    }

    private static Optional<S3Store> connect(S3Settings settings) {
        Optional<String> fallbackReason = settings.fallbackReason();
        Optional<AwsCredentialsProvider> credentials =
                fallbackReason.isPresent() ? Optional.empty() : credentials(settings);
        if (credentials.isEmpty()) {
            LOG.warn(
                    "Flink's file system reads S3 for the plugin, because {}.",
                    fallbackReason.orElse("the AWS SDK finds no credentials"));
        }
        return credentials.map(found -> new S3Store(settings, found));
    }

    private static Optional<AwsCredentialsProvider> credentials(S3Settings settings) {
        if (settings.accessKey().isPresent()) {
            String access = settings.accessKey().get();
            String secret = settings.secretKey().orElseThrow();
            return Optional.of(
                    StaticCredentialsProvider.create(
                            settings.sessionToken()
                                    .<AwsCredentials>map(
                                            token ->
                                                    AwsSessionCredentials.create(
                                                            access, secret, token))
                                    .orElseGet(() -> AwsBasicCredentials.create(access, secret))));
        }
        DefaultCredentialsProvider usual = DefaultCredentialsProvider.builder().build();
        try {
            usual.resolveCredentials();
            return Optional.of(usual);
        } catch (SdkException e) {
            usual.close();
            return Optional.empty();
        }
    }

    private static Region region(S3Settings settings) {
        return settings.region()
                .or(SdkSystemSetting.AWS_REGION::getStringValue)
                .map(Region::of)
                .or(() -> settings.endpoint().map(URI::getHost).flatMap(S3Store::regionOfHost))
                .orElseGet(S3Store::usualRegion);
    }

    private static Optional<Region> regionOfHost(String host) {
        return Region.regions().stream()
                .filter(region -> host.contains(region.id() + ".amazonaws."))
                .findFirst();
    }

    /** That of the profile or the instance, as in Flink's native file system. */
    private static Region usualRegion() {
        try {
            return DefaultAwsRegionProviderChain.builder().build().getRegion();
        } catch (SdkClientException none) {
            // AWS redirects a request for the wrong region, and most other servers take this one.
            return Region.US_EAST_1;
        }
    }

    /**
     * The object at the path, or else those under it. Like Flink, it needs no right to list for the
     * former. It asks for both at once, so it must not run on a thread of {@link ParallelReads}.
     *
     * @throws FileNotFoundException if there is neither
     */
    public List<DataFile> listObjectOrFolder(Path path) throws IOException {
        AtomicReference<DataFile> object = new AtomicReference<>();
        try (ParallelReads lookup = new ParallelReads()) {
            if (!key(path).isEmpty()) {
                lookup.submit(path, () -> find(path).ifPresent(object::set));
            }
            try {
                List<DataFile> files = listFolder(path);
                lookup.await();
                // An empty object only marks a folder.
                DataFile found = object.get();
                return found != null && found.length() > 0 ? List.of(found) : files;
            } catch (IOException noFolder) {
                lookup.await();
                DataFile found = object.get();
                if (found != null
                        && (found.length() > 0 || noFolder instanceof FileNotFoundException)) {
                    return List.of(found);
                }
                throw noFolder;
            }
        }
    }

    private Optional<DataFile> find(Path path) {
        try {
            HeadObjectResponse head =
                    client.headObject(request -> request.bucket(bucket(path)).key(key(path)));
            return Optional.of(
                    file(path, key(path), head.contentLength(), head.lastModified(), head.eTag()));
        } catch (SdkException e) {
            // To those who may not list, S3 denies a missing object.
            if (status(e) == HttpURLConnection.HTTP_NOT_FOUND
                    || status(e) == HttpURLConnection.HTTP_FORBIDDEN) {
                return Optional.empty();
            }
            throw new FileReadException(path, "looking for it failed", explain(e));
        }
    }

    /**
     * Every object under a folder, at any depth.
     *
     * @throws FileNotFoundException if there is none
     */
    public List<DataFile> listFolder(Path path) throws IOException {
        String key = key(path);
        ListObjectsV2Request.Builder request =
                ListObjectsV2Request.builder()
                        .bucket(bucket(path))
                        .prefix(key.isEmpty() ? "" : key + "/");
        List<S3Object> objects = new ArrayList<>();
        try {
            for (boolean more = true; more; ) {
                ListObjectsV2Response page = page(request.build());
                objects.addAll(page.contents());
                request.continuationToken(page.nextContinuationToken());
                more = page.isTruncated();
            }
        } catch (SdkException e) {
            throw explain(e);
        }
        if (objects.isEmpty() && !key.isEmpty()) {
            throw new FileNotFoundException("There is no object at or under " + path);
        }
        // Tools mark folders with empty objects.
        return objects.stream()
                .filter(
                        object ->
                                !object.key().endsWith("/") && !object.key().endsWith("_$folder$"))
                .map(
                        object ->
                                file(
                                        path,
                                        object.key(),
                                        object.size(),
                                        object.lastModified(),
                                        object.eTag()))
                .toList();
    }

    private static DataFile file(
            Path listed, String key, long length, Instant modified, @Nullable String tag) {
        return new DataFile(
                new Path(listed.toUri().getScheme(), bucket(listed), "/" + key),
                length,
                modified.toEpochMilli(),
                Objects.requireNonNullElse(tag, ""));
    }

    /**
     * The SDK does not repeat a request whose body broke off, and takes a missing body for an empty
     * page.
     */
    private ListObjectsV2Response page(ListObjectsV2Request request) throws IOException {
        SdkClientException broken = null;
        for (int attempt = 0; attempt <= retries; attempt++) {
            try {
                ListObjectsV2Response page = client.listObjectsV2(request);
                if (page.isTruncated() != null
                        && (!page.isTruncated() || page.nextContinuationToken() != null)) {
                    return page;
                }
            } catch (SdkClientException e) {
                if (ExceptionUtils.findThrowable(e, XMLStreamException.class).isEmpty()) {
                    throw e;
                }
                broken = e;
            }
        }
        throw new IOException("S3 keeps sending an incomplete listing", broken);
    }

    /** Asks S3 nothing yet. */
    public ByteSource open(DataFile file) {
        return new S3ByteSource(
                client,
                GetObjectRequest.builder()
                        .bucket(bucket(file.path()))
                        .key(key(file.path()))
                        .build(),
                file.version(),
                retries);
    }

    static IOException explain(SdkException failure) {
        return switch (status(failure)) {
            case HttpURLConnection.HTTP_FORBIDDEN ->
                    new IOException(
                            "S3 denies access; check s3.access-key, s3.secret-key and the bucket's policy: "
                                    + failure.getMessage(),
                            failure);
            case HttpURLConnection.HTTP_NOT_FOUND ->
                    new FileNotFoundException(
                            "S3 has no such bucket or object: " + failure.getMessage());
            case HttpURLConnection.HTTP_PRECON_FAILED, 416 ->
                    new IOException(S3ByteSource.CHANGED, failure);
            default ->
                    new IOException(
                            "S3 fails, retries included (s3.retry.max-num-retries): "
                                    + failure.getMessage(),
                            failure);
        };
    }

    private static int status(SdkException failure) {
        return failure instanceof SdkServiceException answer ? answer.statusCode() : 0;
    }

    private static String bucket(Path path) {
        return path.toUri().getAuthority();
    }

    private static String key(Path path) {
        return path.toUri().getPath().replaceAll("^/|/$", "");
    }
}
