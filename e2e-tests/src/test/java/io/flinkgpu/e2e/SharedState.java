package io.flinkgpu.e2e;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ConditionEvents;
import com.tngtech.archunit.lang.SimpleConditionEvent;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Finds state in a class's static fields: one that is not final, or that holds a mutable object.
 */
final class SharedState extends ArchCondition<JavaClass> {
    private static final Pattern MUTABLE =
            Pattern.compile(
                    "java\\.util\\.concurrent\\.(?!TimeUnit).*|java\\.lang\\.ThreadLocal"
                            + "|java\\.util\\.(\\w*Hash|Tree|Array|Linked)(Map|Set|List|Deque)"
                            + "|.*\\.cache\\.\\w*Cache\\w*");

    SharedState() {
        super("keep state in a static field");
    }

    @Override
    public void check(JavaClass owner, ConditionEvents events) {
        for (JavaField field : owner.getFields()) {
            if (isStatic(field)
                    && !field.getModifiers().contains(JavaModifier.SYNTHETIC)
                    && (!field.getModifiers().contains(JavaModifier.FINAL)
                            || holdsMutable(field, new HashSet<>()))) {
                events.add(
                        SimpleConditionEvent.satisfied(field, field.getFullName() + " can change"));
            }
        }
        // A field declared as a Map or a List shows what it holds only where it is initialized.
        owner.getStaticInitializer().stream()
                .flatMap(initializer -> initializer.getCallsFromSelf().stream())
                .filter(call -> !call.isDeclaredInLambda() && isMutable(call.getTargetOwner()))
                .map(JavaAccess::getDescription)
                .forEach(call -> events.add(SimpleConditionEvent.satisfied(owner, call)));
    }

    private static boolean holdsMutable(JavaField field, Set<JavaClass> visited) {
        JavaClass type = field.getRawType();
        return isMutable(type)
                || (type.getName().startsWith("io.flinkgpu.")
                        && visited.add(type)
                        && type.getAllFields().stream()
                                .anyMatch(part -> !isStatic(part) && holdsMutable(part, visited)));
    }

    private static boolean isMutable(JavaClass type) {
        return MUTABLE.matcher(type.getName()).matches();
    }

    private static boolean isStatic(JavaField field) {
        return field.getModifiers().contains(JavaModifier.STATIC);
    }
}
