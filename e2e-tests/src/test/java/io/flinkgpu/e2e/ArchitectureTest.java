package io.flinkgpu.e2e;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaCall;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.lang.syntax.elements.GivenClassesConjunction;
import io.flinkgpu.e2e.harness.PluginClasses;
import java.io.Serializable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Which module may use which, and what must stay out of a JobManager and a job graph. */
class ArchitectureTest {
    private static JavaClasses plugin;

    @BeforeAll
    static void importClasses() {
        plugin = PluginClasses.read();
    }

    @Test
    void modulesUseOnlyThoseBelowThem() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("runtime")
                .definedBy("io.flinkgpu", "io.flinkgpu.runtime..", "io.flinkgpu.compat")
                .layer("adapter")
                .definedBy("io.flinkgpu.adapter..")
                .layer("shuffle")
                .definedBy("io.flinkgpu.shuffle..", "io.flinkgpu.compat.netty")
                .layer("formats")
                .definedBy("io.flinkgpu.formats..")
                .layer("lakehouse")
                .definedBy("io.flinkgpu.lakehouse..")
                .layer("planner")
                .definedBy(
                        "io.flinkgpu.planner..",
                        "io.flinkgpu.hook..",
                        "io.flinkgpu.compat.client",
                        "io.flinkgpu.compat.loader",
                        "io.flinkgpu.compat.planner")
                .layer("benchmarks")
                .definedBy("io.flinkgpu.benchmarks..")
                .whereLayer("runtime")
                .mayNotAccessAnyLayer()
                .whereLayer("adapter")
                .mayOnlyAccessLayers("runtime")
                .whereLayer("shuffle")
                .mayOnlyAccessLayers("runtime")
                .whereLayer("formats")
                .mayOnlyAccessLayers("runtime", "adapter")
                .whereLayer("lakehouse")
                .mayOnlyAccessLayers("runtime", "adapter", "formats")
                .whereLayer("benchmarks")
                .mayNotBeAccessedByAnyLayer()
                .check(plugin);
    }

    @Test
    void noPackagesDependOnEachOtherInACircle() {
        slices().matching("io.flinkgpu.(**)").should().beFreeOfCycles().check(plugin);
        slices().matching("io.flinkgpu.runtime.(*)..").should().beFreeOfCycles().check(plugin);
    }

    /** The GPU's own state is exempt, since CUDA and cuDF keep it globally too. */
    @Test
    void sharedStateLivesInServices() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "io.flinkgpu.runtime.service", "io.flinkgpu.runtime.engine.cudf.device")
                .should(new SharedState())
                .check(plugin);
    }

    /** The benchmarks are no part of the plugin, and reach Spark by reflection. */
    @Test
    void onlyCompatUsesReflection() {
        GivenClassesConjunction others =
                noClasses()
                        .that()
                        .resideOutsideOfPackages(
                                "io.flinkgpu.compat..", "io.flinkgpu.benchmarks..");
        others.should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.lang.reflect..", "org.apache.commons.lang3.reflect..")
                .check(plugin);
        DescribedPredicate<JavaCall<?>> byName =
                target(
                        nameMatching(
                                "forName|loadClass|get(Declared)?(Method|Field|Constructor)s?"));
        DescribedPredicate<JavaCall<?>> ofTheJdk =
                target(owner(equivalentTo(Class.class).or(assignableTo(ClassLoader.class))));
        others.and()
                .areNotAssignableTo(ClassLoader.class)
                .should()
                .callMethodWhere(byName.and(ofTheJdk))
                .check(plugin);
    }

    /** Calcite's own methods return its Guava's immutable collections, so those are allowed. */
    @Test
    void onlyCompatUsesShadedLibrariesOrWhatOlderFlinksLack() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.flinkgpu.compat..")
                .should()
                .dependOnClassesThat(
                        resideInAnyPackage(
                                        "org.apache.flink..shaded..",
                                        "org.apache.flink.types.bitmap..")
                                .and(not(nameMatching(".*calcite.shaded.*Immutable.*"))))
                .orShould()
                .dependOnClassesThat()
                .haveSimpleNameStartingWith("Welford")
                .orShould()
                .accessField(LogicalTypeRoot.class, "BITMAP")
                .check(plugin);
    }

    @Test
    void theSearchForAJoinOrderNeedsNoCalcite() {
        classes()
                .that()
                .resideInAPackage("io.flinkgpu.planner.ordering.search")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "io.flinkgpu.planner.ordering.search",
                        "java..",
                        "org.apache.flink.annotation",
                        "org.jspecify..",
                        "")
                .check(plugin);
    }

    @Test
    void cudfStaysInPackagesNamedCudf() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..cudf..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("ai.rapids.cudf..")
                .check(plugin);
    }

    @Test
    void onlyThePlannerSeesCalciteAndFlinksPlanner() {
        noClasses()
                .that()
                .resideOutsideOfPackages("io.flinkgpu.planner..", "io.flinkgpu.compat.planner")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "io.flinkgpu.compat.planner",
                        "org.apache.calcite..",
                        "org.apache.flink.table.planner..",
                        "scala..")
                .check(plugin);
    }

    /** No other class could load where the connector is missing, or belongs to the job. */
    @Test
    void onlyAConnectorsAdapterSeesIt() {
        for (String connector : new String[] {"paimon", "iceberg"}) {
            String adapter = "io.flinkgpu.lakehouse." + connector + "..";
            noClasses()
                    .that()
                    .resideOutsideOfPackages(adapter, "io.flinkgpu.benchmarks..")
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(adapter, "org.apache." + connector + "..")
                    .check(plugin);
        }
    }

    /** The plugin's jar renames these, and a connector knows them by their own names. */
    @Test
    void adaptersNameNoRelocatedLibrary() {
        noClasses()
                .that()
                .resideInAPackage("io.flinkgpu.lakehouse..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.hadoop..", "org.apache.parquet..", "org.apache.arrow..")
                .check(plugin);
    }

    /** Not even through another class, so that their tests need no Flink planner. */
    @Test
    void ourPlanAndItsPassesSeeNeitherCalciteNorFlinksPlanner() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "io.flinkgpu.planner.plan..",
                        "io.flinkgpu.planner.estimate",
                        "io.flinkgpu.planner.pass",
                        "io.flinkgpu.planner.explain",
                        "io.flinkgpu.planner.stage")
                .should()
                .transitivelyDependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.calcite..", "org.apache.flink.table.planner..", "scala..")
                .check(plugin);
    }

    @Test
    void onlyTheAdapterRunsPasses() {
        noClasses()
                .that()
                .resideOutsideOfPackages("io.flinkgpu.planner.pass", "io.flinkgpu.planner.adapter")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.flinkgpu.planner.pass")
                .check(plugin);
    }

    @Test
    void noPlannerClassCanEnterAJobGraph() {
        noClasses()
                .that()
                .resideInAPackage("io.flinkgpu.planner..")
                .and()
                .areNotEnums()
                .and()
                .areNotAssignableTo(Throwable.class)
                .should()
                .beAssignableTo(Serializable.class)
                .check(plugin);
    }

    @Test
    void everyPublicClassSaysWhetherUsersMayRelyOnIt() {
        classes()
                .that()
                .arePublic()
                .and()
                .areTopLevelClasses()
                .should()
                .beAnnotatedWith(Internal.class)
                .orShould()
                .beAnnotatedWith(PublicEvolving.class)
                .check(plugin);
    }
}
