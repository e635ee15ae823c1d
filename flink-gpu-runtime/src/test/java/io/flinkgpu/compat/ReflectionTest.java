package io.flinkgpu.compat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReflectionTest {
    private static class Parent {
        @SuppressWarnings("unused")
        private final String hidden = String.valueOf(42);
    }

    private static final class Child extends Parent {}

    @Test
    void readsAPrivateFieldOfASuperclass() {
        assertThat(Reflection.field(new Child(), "hidden")).isEqualTo("42");
    }

    @Test
    void choosesTheConstructorAndTheMethodByTheArguments() {
        Object list =
                Reflection.create(
                        Reflection.loadClass("java.util.ArrayList", getClass().getClassLoader()),
                        List.of("a", "b"));
        assertThat(Reflection.call(list, "indexOf", "b")).isEqualTo(1);
    }

    @Test
    void namesWhatIsMissing() {
        assertThat(Reflection.findClass("no.Such", getClass().getClassLoader())).isEmpty();
        assertThatThrownBy(() -> Reflection.field(new Child(), "gone"))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("the field gone of " + Child.class.getName());
        assertThatThrownBy(() -> Reflection.call("text", "gone"))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("the method gone of java.lang.String");
    }

    @Test
    void passesOnTheExceptionOfTheCalledCode() {
        assertThatThrownBy(() -> Reflection.create(ArrayList.class, -1))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("Illegal Capacity");
    }
}
