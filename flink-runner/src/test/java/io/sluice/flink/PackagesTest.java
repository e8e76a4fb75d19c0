package io.sluice.flink;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

/** The module's arrows need no test, as only its tests depend on the gateway. */
class PackagesTest {
  @Test
  void haveNoCycles() {
    slices()
        .matching("io.sluice.flink.(**)")
        .should()
        .beFreeOfCycles()
        .check(new ClassFileImporter().importPath("target/classes"));
  }

  @Test
  void onlyTheTopologyKnowsTheOldFormat() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..format1")
        .and()
        .doNotHaveSimpleName("Topology")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("..format1")
        .check(new ClassFileImporter().importPath("target/classes"));
  }
}
