package io.flinkgpu.examples;

import java.net.URI;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.PluginUtils;
import org.gaul.s3proxy.AuthenticationType;
import org.gaul.s3proxy.S3Proxy;
import org.jclouds.ContextBuilder;
import org.jclouds.blobstore.BlobStoreContext;
import org.jclouds.blobstore.domain.StorageMetadata;
import org.jclouds.blobstore.options.ListContainerOptions;

/** An S3 on loopback, with the one bucket {@code your-bucket}. */
final class S3Server implements AutoCloseable {
    static final String ACCESS_KEY = "access";
    static final String SECRET_KEY = "secret";

    private static final String BUCKET = "your-bucket";

    private final BlobStoreContext storage =
            ContextBuilder.newBuilder("transient")
                    .credentials("", "")
                    .build(BlobStoreContext.class);
    private final S3Proxy server;

    S3Server() throws Exception {
        System.setProperty("aws.disableEc2Metadata", "true");
        storage.getBlobStore().createContainerInLocation(null, BUCKET);
        server =
                S3Proxy.builder()
                        .blobStore(storage.getBlobStore())
                        .endpoint(URI.create("http://127.0.0.1:0"))
                        .awsAuthentication(AuthenticationType.AWS_V2_OR_V4, ACCESS_KEY, SECRET_KEY)
                        .ignoreUnknownHeaders(true)
                        .build();
        server.start();
    }

    String endpoint() {
        return "http://127.0.0.1:" + server.getPort();
    }

    /** Points Flink's S3 plugin at the server. The pom names the plugin's folder. */
    void serveFlink() {
        Configuration s3 =
                Configuration.fromMap(
                        Map.of(
                                "s3.endpoint", endpoint(),
                                "s3.region", "us-east-1",
                                "s3.path-style-access", "true",
                                "s3.access-key", ACCESS_KEY,
                                "s3.secret-key", SECRET_KEY,
                                "s3.chunked-encoding.enabled", "false",
                                "s3.checksum-validation.enabled", "false"));
        FileSystem.initialize(s3, PluginUtils.createPluginManagerFromRootFolder(s3));
    }

    List<String> keys() {
        return storage
                .getBlobStore()
                .list(BUCKET, ListContainerOptions.Builder.recursive())
                .stream()
                .map(StorageMetadata::getName)
                .toList();
    }

    @Override
    public void close() throws Exception {
        try (storage) {
            FileSystem.initialize(new Configuration(), null);
            server.stop();
        }
    }
}
