package io.flinkgpu.lakehouse.connector;

import io.flinkgpu.compat.PluginClassLoader;

/**
 * Defines the adapters, which are the plugin's classes that name a connector's, below the loader of
 * that connector. The rest of the plugin exists once, in its own loader.
 */
final class AdapterClassLoader extends PluginClassLoader {

    /** A connector's class holds its loader, so both are unloaded with the job. */
    private static final ClassValue<AdapterClassLoader> LOADERS =
            new ClassValue<>() {
                @Override
                protected AdapterClassLoader computeValue(Class<?> anchor) {
                    return new AdapterClassLoader(anchor);
                }
            };

    static {
        registerAsParallelCapable();
    }

    private final Class<?> anchor;

    private AdapterClassLoader(Class<?> anchor) {
        super("flink-gpu-lakehouse", anchor.getClassLoader(), Connector::isAdapter);
        this.anchor = anchor;
    }

    /**
     * @param anchor the one class that stands for a copy of the connector
     */
    static AdapterClassLoader below(Class<?> anchor) {
        return LOADERS.get(anchor);
    }

    Class<?> anchor() {
        return anchor;
    }

    /** A loader that finds the adapters here, and all other classes in a job's loader. */
    ClassLoader before(ClassLoader job) {
        return new ClassLoader(job) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve)
                    throws ClassNotFoundException {
                return (Connector.isAdapter(name) ? AdapterClassLoader.this : job).loadClass(name);
            }
        };
    }
}
