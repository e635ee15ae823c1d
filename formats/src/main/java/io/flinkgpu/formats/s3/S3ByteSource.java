package io.flinkgpu.formats.s3;

import io.flinkgpu.formats.files.ByteSource;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/**
 * Reads one version of an S3 object, with one request for each range. The AWS SDK repeats a request
 * that fails, and this class resumes a response that breaks off.
 */
final class S3ByteSource implements ByteSource {
    static final String CHANGED = "The object changed during the job";

    private static final int TRANSFER_BYTES = 64 << 10;

    private final S3Client client;
    private final GetObjectRequest object;
    private final String version;
    private final int retries;

    /**
     * @param version the listed entity tag, or empty
     */
    S3ByteSource(S3Client client, GetObjectRequest object, String version, int retries) {
        this.client = client;
        this.object = object;
        this.version = version;
        this.retries = retries;
    }

    @Override
    public void read(long position, ByteBuffer target) throws IOException {
        long end = position + target.remaining();
        int failures = 0;
        while (target.hasRemaining()) {
            int before = target.remaining();
            ResponseInputStream<GetObjectResponse> body = request(end - before, end);
            try {
                copy(body, target);
                body.close();
            } catch (IOException | SdkException e) {
                body.abort();
                failures = target.remaining() < before ? 0 : failures + 1;
                if (Thread.currentThread().isInterrupted() || failures > retries) {
                    throw new IOException(
                            "The connection to S3 broke at byte " + (end - target.remaining()), e);
                }
            }
        }
    }

    private ResponseInputStream<GetObjectResponse> request(long from, long to) throws IOException {
        ResponseInputStream<GetObjectResponse> body;
        try {
            body =
                    client.getObject(
                            object.toBuilder()
                                    .range("bytes=" + from + "-" + (to - 1))
                                    .ifMatch(version.isEmpty() ? null : version)
                                    .build());
        } catch (SdkException e) {
            throw S3Store.explain(e);
        }
        // Not every server heeds the condition, or quotes its tags alike everywhere.
        String tag = body.response().eTag();
        Long length = body.response().contentLength();
        if ((!version.isEmpty()
                        && tag != null
                        && !tag.replace("\"", "").equals(version.replace("\"", "")))
                || (length != null && length != to - from)) {
            body.abort();
            throw new IOException(CHANGED);
        }
        return body;
    }

    private static void copy(InputStream body, ByteBuffer target) throws IOException {
        byte[] transfer = new byte[Math.min(TRANSFER_BYTES, target.remaining())];
        while (target.hasRemaining()) {
            int count = body.read(transfer, 0, Math.min(transfer.length, target.remaining()));
            if (count < 0 || Thread.currentThread().isInterrupted()) {
                throw new EOFException("The body ends early");
            }
            target.put(transfer, 0, count);
        }
    }

    @Override
    public void close() {}
}
