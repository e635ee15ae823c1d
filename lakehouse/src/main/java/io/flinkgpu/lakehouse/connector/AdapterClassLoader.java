package io.flinkgpu.lakehouse.connector;

import java.io.IOException;
import java.io.InputStream;

/**
 * Defines the adapters, which are the plugin's classes that name a connector's, below the loader of
 * that connector. The rest of the plugin exists once, in its own loader.
 */
final class AdapterClassLoader extends ClassLoader {
    private static final ClassLoader PLUGIN = AdapterClassLoader.class.getClassLoader();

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
        super("flink-gpu-lakehouse", anchor.getClassLoader());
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

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!Connector.isAdapter(name)) {
            return (name.startsWith("io.flinkgpu.") ? PLUGIN : getParent()).loadClass(name);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try (InputStream code = PLUGIN.getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (code == null) {
                throw new ClassNotFoundException(name);
            }
            byte[] bytes = code.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length, getClass().getProtectionDomain());
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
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
