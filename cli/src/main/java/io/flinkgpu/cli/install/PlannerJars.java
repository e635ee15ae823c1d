package io.flinkgpu.cli.install;

import io.flinkgpu.compat.loader.PlannerEntry;
import io.flinkgpu.hook.ClasspathSentinel;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.factories.Factory;

/**
 * Makes Flink's planner jar list the plugin's factory, so that the plugin works in any order of
 * lib/. PyFlink, for one, does not sort that folder.
 *
 * <p>A changed copy takes the jar's name. The jar itself is only renamed, to a name that is on no
 * classpath, so that it comes back with its bytes, its owner and its links.
 */
@Internal
public final class PlannerJars {
    private static final List<String> FLINKS_FACTORIES =
            List.of(
                    "org.apache.flink.table.planner.loader.DelegatePlannerFactory",
                    "org.apache.flink.table.planner.delegation.DefaultPlannerFactory");
    private static final String SERVICES = "META-INF/services/" + Factory.class.getName();
    private static final String STOCK = ".before-flink-gpu";
    private static final String DRAFT = ".flink-gpu-draft";

    private final FlinkInstallation flink;

    public PlannerJars(FlinkInstallation flink) {
        this.flink = flink;
    }

    /** The planner jars of lib/ that do not list the plugin. */
    public List<Path> stock() throws IOException {
        Jars lib = flink.classpath();
        Jars others =
                lib.without(lib.allHolding(Jars.PLUGIN).toList())
                        .without(lib.allHolding(ClasspathSentinel.INSTALLED).toList());
        return FLINKS_FACTORIES.stream()
                .flatMap(factory -> others.allHolding(classFile(factory)))
                .distinct()
                .toList();
    }

    /** Lists the plugin in each of those, and returns them. */
    List<Path> redirect() throws IOException {
        List<Path> jars = stock();
        for (Path jar : jars) {
            Path draft = sibling(jar, DRAFT);
            try {
                Files.write(draft, Files.readAllBytes(jar));
                listPlugin(draft, sibling(jar, STOCK));
                FlinkInstallation.makeReadableLike(jar, draft);
                Files.move(jar, sibling(jar, STOCK));
                Files.move(draft, jar);
            } finally {
                Files.deleteIfExists(draft);
            }
        }
        return jars;
    }

    private static void listPlugin(Path jar, Path stock) throws IOException {
        String entry = PlannerEntry.class.getName();
        try (FileSystem zip = FileSystems.newFileSystem(jar);
                InputStream code = PlannerEntry.class.getResourceAsStream("/" + classFile(entry))) {
            Path services = zip.getPath(SERVICES);
            Files.write(
                    services,
                    Files.readAllLines(services).stream()
                            .map(line -> FLINKS_FACTORIES.contains(line.strip()) ? entry : line)
                            .toList());
            Path copy = zip.getPath(classFile(entry));
            Files.createDirectories(copy.getParent());
            Files.copy(Objects.requireNonNull(code), copy);
            Files.writeString(
                    zip.getPath(ClasspathSentinel.INSTALLED),
                    "'flink-gpu install' has changed this jar. Flink's own is %s.%n"
                            .formatted(stock.getFileName()));
        }
    }

    /** Puts Flink's own jars back, unless an upgrade of Flink has brought others since. */
    void restore() throws IOException {
        boolean upgraded = !stock().isEmpty();
        List<Path> changed = flink.classpath().allHolding(ClasspathSentinel.INSTALLED).toList();
        for (Path file : flink.filesOfLib()) {
            String name = file.toString();
            if (name.endsWith(STOCK)) {
                Path jar = Path.of(name.substring(0, name.length() - STOCK.length()));
                if (changed.contains(jar) || !upgraded) {
                    Files.move(file, jar, StandardCopyOption.ATOMIC_MOVE);
                } else {
                    Files.delete(file);
                }
            } else if (name.endsWith(DRAFT)) {
                Files.delete(file);
            }
        }
    }

    private static Path sibling(Path jar, String suffix) {
        return jar.resolveSibling(jar.getFileName() + suffix);
    }

    private static String classFile(String name) {
        return name.replace('.', '/') + ".class";
    }
}
