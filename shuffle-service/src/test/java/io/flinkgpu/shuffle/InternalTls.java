package io.flinkgpu.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.nio.file.Path;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.SecurityOptions;

/** Flink's internal TLS on loopback. */
public final class InternalTls {
    private InternalTls() {}

    /** Makes a key in a new store, and gives the options that use and trust only it. */
    public static Configuration withNewKey(Path store) throws Exception {
        String password = "for-this-test";
        InetAddress loopback = InetAddress.getLoopbackAddress();
        String host = loopback.getCanonicalHostName();
        String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        Process process =
                new ProcessBuilder(
                                keytool,
                                "-genkeypair",
                                "-keyalg",
                                "RSA",
                                "-dname",
                                "CN=flink",
                                "-ext",
                                "SAN="
                                        + (host.equals(loopback.getHostAddress()) ? "ip:" : "dns:")
                                        + host,
                                "-keystore",
                                store.toString(),
                                "-storepass",
                                password)
                        .start();
        assertThat(process.waitFor()).isZero();
        return new Configuration()
                .set(SecurityOptions.SSL_INTERNAL_ENABLED, true)
                .set(SecurityOptions.SSL_ALGORITHMS, "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256")
                .set(SecurityOptions.SSL_INTERNAL_KEYSTORE, store.toString())
                .set(SecurityOptions.SSL_INTERNAL_TRUSTSTORE, store.toString())
                .set(SecurityOptions.SSL_INTERNAL_KEYSTORE_PASSWORD, password)
                .set(SecurityOptions.SSL_INTERNAL_KEY_PASSWORD, password)
                .set(SecurityOptions.SSL_INTERNAL_TRUSTSTORE_PASSWORD, password);
    }
}
