package io.flinkgpu.compat;

import java.io.IOException;
import java.io.InputStream;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;

/**
 * Lets some of the plugin's classes see a library that the plugin's own class loader cannot, such
 * as Calcite inside Flink's planner-loader. It defines those classes as a child of the library's
 * loader. The rest of the plugin stays in its own loader, so that the runtime exists once and a job
 * graph holds classes that a worker knows.
 */
@Internal
public class PluginClassLoader extends ClassLoader {
    private static final ClassLoader PLUGIN = PluginClassLoader.class.getClassLoader();

    static {
        registerAsParallelCapable();
    }

    private final Predicate<String> definedHere;

    /**
     * @param definedHere tells by their names which classes need the library
     */
    public PluginClassLoader(String name, ClassLoader library, Predicate<String> definedHere) {
        super(name, library);
        this.definedHere = definedHere;
    }

    @Override
    protected final Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (definedHere.test(name)) {
            synchronized (getClassLoadingLock(name)) {
                Class<?> loaded = findLoadedClass(name);
                return loaded != null ? loaded : define(name);
            }
        }
        if (name.startsWith("io.flinkgpu.")) {
            return PLUGIN.loadClass(name);
        }
        try {
            return getParent().loadClass(name);
        } catch (ClassNotFoundException hiddenFromTheLibrary) {
            return PLUGIN.loadClass(name);
        }
    }

    private Class<?> define(String name) throws ClassNotFoundException {
        try (InputStream in = PLUGIN.getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (in == null) {
                throw new ClassNotFoundException(name);
            }
            byte[] bytes = in.readAllBytes();
            return defineClass(
                    name, bytes, 0, bytes.length, PluginClassLoader.class.getProtectionDomain());
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }
}
