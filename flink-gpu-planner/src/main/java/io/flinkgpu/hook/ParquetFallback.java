package io.flinkgpu.hook;

import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.delegation.PlannerFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * A class loader that gives the format {@code parquet} to a session that has none, from the
 * relocated copy of Flink's format in the plugin's jar.
 *
 * <p>Flink refuses two formats of one name, so the jar cannot list that copy as a service. This
 * loader lists it for the planner, until the session gets a Parquet format through ADD JAR.
 */
final class ParquetFallback extends ClassLoader {
    private static final String FACTORIES = "META-INF/services/" + Factory.class.getName();

    static {
        registerAsParallelCapable();
    }

    private final URL serviceFile;

    /** How many service files the session had when it last had no Parquet. Looking is slow. */
    private volatile int filesWithoutParquet;

    private ParquetFallback(ClassLoader session, URL serviceFile) {
        super("flink-gpu-parquet", session);
        this.serviceFile = serviceFile;
    }

    /** The context with the format added, where it is missing. */
    static PlannerFactory.Context addTo(PlannerFactory.Context context) {
        // The Maven artifacts have no such copy: a program brings Flink's format with them.
        URL serviceFile = ParquetFallback.class.getResource("parquet-factory.txt");
        if (serviceFile == null || hasParquet(context.getClassLoader())) {
            return context;
        }
        return new PlannerFactory.DefaultPlannerContext(
                context.getExecutor(),
                context.getTableConfig(),
                new ParquetFallback(context.getClassLoader(), serviceFile),
                context.getModuleManager(),
                context.getCatalogManager(),
                context.getFunctionCatalog());
    }

    @Override
    protected Enumeration<URL> findResources(String name) throws IOException {
        if (!name.equals(FACTORIES)) {
            return Collections.emptyEnumeration();
        }
        int files = Collections.list(getParent().getResources(FACTORIES)).size();
        if (files != filesWithoutParquet && hasParquet(getParent())) {
            return Collections.emptyEnumeration();
        }
        filesWithoutParquet = files;
        return Collections.enumeration(List.of(serviceFile));
    }

    private static boolean hasParquet(ClassLoader session) {
        try {
            FactoryUtil.discoverFactory(session, Factory.class, "parquet");
            return true;
        } catch (ValidationException none) {
            return false;
        }
    }
}
