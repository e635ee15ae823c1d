package io.flinkgpu.e2e.versions;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import io.flinkgpu.compat.BitmapGetters;
import io.flinkgpu.e2e.harness.PluginClasses;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassReader;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.ClassNode;
import org.junit.jupiter.api.Test;

/**
 * Checks that the running Flink has every class, method and field that the plugin's classes name.
 * They are compiled against the newest Flink, and a JVM notices a missing one only when it gets
 * there, perhaps in code that only a GPU reaches.
 */
class LinkageTest {
    // The kinds of entry in a class file's constant pool.
    private static final int CLASS = 7;
    private static final List<Integer> MEMBERS = List.of(9, 10, 11);

    private final Map<String, Optional<ClassNode>> outlines = new HashMap<>();

    @Test
    void thePluginNamesNothingThatThisFlinkLacks() {
        List<String> classes =
                PluginClasses.read().stream()
                        .map(JavaClass::getName)
                        // Only a Flink that has bitmaps calls these.
                        .filter(name -> !name.startsWith(BitmapGetters.class.getName()))
                        .map(name -> name.replace('.', '/'))
                        .toList();

        assertThat(classes)
                .contains(
                        "io/flinkgpu/planner/GpuBatchPlanner",
                        "io/flinkgpu/compat/netty/TcpTransport");
        assertThat(
                        classes.stream()
                                .flatMap(
                                        name ->
                                                missing(name).stream()
                                                        .map(what -> name + " needs " + what)))
                .isEmpty();
    }

    private List<String> missing(String name) {
        ClassReader code = read(name).orElseThrow();
        char[] buffer = new char[code.getMaxStringLength()];
        List<String> missing = new ArrayList<>();
        for (int item = 1; item < code.getItemCount(); item++) {
            int at = code.getItem(item);
            // A long or a double takes two items.
            int kind = at == 0 ? 0 : code.readByte(at - 1);
            if (kind == CLASS) {
                String type = code.readUTF8(at, buffer);
                if (isChecked(type) && outline(type).isEmpty()) {
                    missing.add(type);
                }
            } else if (MEMBERS.contains(kind)) {
                String owner = code.readClass(at, buffer);
                int nameAndType = code.getItem(code.readUnsignedShort(at + 2));
                String member =
                        code.readUTF8(nameAndType, buffer) + code.readUTF8(nameAndType + 2, buffer);
                if (isChecked(owner) && !has(owner, member)) {
                    missing.add(owner + "." + member);
                }
            }
        }
        return missing;
    }

    private static boolean isChecked(String type) {
        return !type.startsWith("[") && !type.startsWith("java/");
    }

    private boolean has(String owner, String member) {
        return outline(owner)
                .filter(type -> declares(type, member) || inherits(type, member))
                .isPresent();
    }

    private static boolean declares(ClassNode type, String member) {
        return Stream.concat(
                        type.methods.stream().map(method -> method.name + method.desc),
                        type.fields.stream().map(field -> field.name + field.desc))
                .anyMatch(member::equals);
    }

    private boolean inherits(ClassNode type, String member) {
        return !member.startsWith("<init>")
                && Stream.concat(Stream.of(type.superName), type.interfaces.stream())
                        .filter(Objects::nonNull)
                        .anyMatch(parent -> has(parent, member));
    }

    private Optional<ClassNode> outline(String name) {
        return outlines.computeIfAbsent(name, key -> read(name).map(LinkageTest::outline));
    }

    private static ClassNode outline(ClassReader code) {
        ClassNode type = new ClassNode();
        code.accept(type, ClassReader.SKIP_CODE);
        return type;
    }

    private static Optional<ClassReader> read(String name) {
        try (InputStream code = LinkageTest.class.getResourceAsStream("/" + name + ".class")) {
            return code == null ? Optional.empty() : Optional.of(new ClassReader(code));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
