package io.flinkgpu.lakehouse.connector;

import io.flinkgpu.compat.Reflection;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.Properties;
import org.apache.flink.annotation.Internal;

/**
 * Lists the lakehouse connectors that the plugin has adapters for: Paimon and Iceberg. The plugin
 * bundles neither.
 */
@Internal
public enum Connector {
    PAIMON(
            "Paimon",
            "paimon",
            "META-INF/maven/org.apache.paimon/paimon-core/pom.properties",
            "version",
            "2.0"),
    ICEBERG("Iceberg", "iceberg", "iceberg-build.properties", "git.build.version", "1.11");

    private final String title;
    private final String connectorPackage;
    private final String adapterPackage;
    private final String versionFile;
    private final String versionKey;
    private final String knownRelease;

    Connector(
            String title, String name, String versionFile, String versionKey, String knownRelease) {
        this.title = title;
        this.connectorPackage = "org.apache." + name + ".";
        this.adapterPackage = "io.flinkgpu.lakehouse." + name + ".";
        this.versionFile = versionFile;
        this.versionKey = versionKey;
        this.knownRelease = knownRelease;
    }

    /** The connector that made a table source or sink. */
    public static Optional<Connector> of(Object sourceOrSink) {
        String name = sourceOrSink.getClass().getName();
        return Arrays.stream(values())
                .filter(connector -> name.startsWith(connector.connectorPackage))
                .findFirst();
    }

    static boolean isAdapter(String className) {
        return Arrays.stream(values())
                .anyMatch(connector -> className.startsWith(connector.adapterPackage));
    }

    /**
     * Makes an adapter for the copy of the connector that made a table source or sink.
     *
     * @param simpleName of a public class in the adapter's package, with no constructor parameters
     * @throws UnsupportedTableException if that copy is not of the release that the adapter knows
     */
    public <T> T adapter(Class<T> type, String simpleName, Object sourceOrSink) {
        ClassLoader connector = sourceOrSink.getClass().getClassLoader();
        String version = version(connector);
        if (!version.startsWith(knownRelease + ".")) {
            throw new UnsupportedTableException(
                    "the version of %s is %s, and the plugin knows only %s"
                            .formatted(title, version, knownRelease));
        }
        // Both connectors have a class of this name.
        Class<?> anchor = Reflection.loadClass(connectorPackage + "Snapshot", connector);
        return type.cast(
                Reflection.create(
                        Reflection.loadClass(
                                adapterPackage + simpleName, AdapterClassLoader.below(anchor))));
    }

    private String version(ClassLoader connector) {
        Properties build = new Properties();
        try (InputStream file = connector.getResourceAsStream(versionFile)) {
            if (file != null) {
                build.load(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return build.getProperty(versionKey, "unknown");
    }

    @Override
    public String toString() {
        return title;
    }
}
