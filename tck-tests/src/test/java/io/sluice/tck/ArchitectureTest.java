package io.sluice.tck;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.properties.HasModifiers.Predicates.modifier;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Execution(ExecutionMode.SAME_THREAD)
class ArchitectureTest {
  private static final JavaClasses SLUICE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.sluice");

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          core,       core
          planner,    planner core
          connectors, connectors core
          driver,     driver jdbc
          jdbc,       driver jdbc
          storage,    storage core
          engine,     engine core planner connectors storage
          gateway,    gateway engine core planner connectors driver jdbc
          examples,   examples jdbc *.spi
          tck,        tck jdbc *.spi
          """)
  void aModuleUsesOnlyWhatItMay(String module, String allowed) {
    String[] packages =
        Stream.of(allowed.split(" "))
            .map(name -> "io.sluice." + name + "..")
            .toArray(String[]::new);

    noClasses()
        .that()
        .resideInAPackage("io.sluice." + module + "..")
        .should()
        .dependOnClassesThat(resideInAPackage("io.sluice..").and(resideOutsideOfPackages(packages)))
        .check(SLUICE);
  }

  @Test
  void everyClassBelongsToAModule() {
    classes()
        .should()
        .resideInAnyPackage(
            Stream.of(
                    "core",
                    "planner",
                    "connectors",
                    "storage",
                    "engine",
                    "driver",
                    "jdbc",
                    "gateway",
                    "examples",
                    "tck")
                .map(name -> "io.sluice." + name + "..")
                .toArray(String[]::new))
        .check(SLUICE);
  }

  @Test
  void thePublicApiNamesOnlyItselfAndTheJdk() {
    DescribedPredicate<JavaClass> isApi = resideInAnyPackage("io.sluice.jdbc", "io.sluice.*.spi");
    List<JavaClass> named = new ArrayList<>();
    for (JavaClass type : SLUICE.that(isApi).that(modifier(JavaModifier.PUBLIC))) {
      named.addAll(type.getAllRawInterfaces());
      named.addAll(type.getAllRawSuperclasses());
      type.getMembers().stream()
          .filter(modifier(JavaModifier.PUBLIC))
          .forEach(member -> named.addAll(member.getAllInvolvedRawTypes()));
    }

    assertThat(named)
        .isNotEmpty()
        .filteredOn(type -> !type.isPrimitive())
        .allMatch(isApi.or(resideInAnyPackage("java..", "javax..")));
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching("io.sluice.(**)").should().beFreeOfCycles().check(SLUICE);
  }

  @Test
  void onlyThePlannerUsesCalcitesPlanner() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.sluice.planner..")
        .should()
        .dependOnClassesThat(
            resideInAPackage("org.apache.calcite..")
                .and(resideOutsideOfPackages("org.apache.calcite.avatica..")))
        .check(SLUICE);
  }

  @Test
  void theEngineHasNoHttpAndOnlyStorageKnowsTheDatabase() {
    noClasses()
        .that()
        .resideInAnyPackage("io.sluice.engine..", "io.sluice.storage..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.eclipse.jetty..", "org.apache.calcite..", "org.apache.hc..", "java.net.http..")
        .check(SLUICE);
    noClasses()
        .that()
        .resideOutsideOfPackages("io.sluice.storage.sqlite", "io.sluice.engine.format1")
        .and()
        .doNotHaveSimpleName("EngineParts")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.sluice.storage.sqlite", "org.sqlite..")
        .check(SLUICE);
  }

  @Test
  void onlyTheCodeThatOpensADirectoryKnowsTheOldFormat() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..format1")
        .and()
        .doNotHaveSimpleName("EngineParts")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("..format1")
        .check(SLUICE);
  }

  @Test
  void theCoreHasNoSqlInputOutputOrThreads() {
    noClasses()
        .that()
        .resideInAPackage("io.sluice.core..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "java\\.(sql\\..*|net\\..*|nio\\.(file|channels)\\..*|io\\.File.*|lang\\.Thread|util\\.Timer|util\\.concurrent\\..*(Executor|Pool).*)")
        .check(SLUICE);
  }

  @Test
  void noMethodSearchesTheMessageOfAnException() {
    // Cases check Sluice's own messages, and the generated parser is Calcite's code.
    assertThat(SLUICE.that(resideOutsideOfPackages("io.sluice.tck..", "..generated..")))
        .flatMap(JavaClass::getCodeUnits)
        .filteredOn(method -> calls(method, Throwable.class, "get(Localized|Original)?Message"))
        .isNotEmpty()
        .noneMatch(
            method ->
                calls(method, String.class, "contains|(starts|ends)With|matches|indexOf|equals.*"));
  }

  /** Reads the sources, since not every module is on the class path. */
  @Test
  void noTwoClassesHaveOneName() throws IOException {
    List<String> names = new ArrayList<>();
    try (DirectoryStream<Path> modules =
        Files.newDirectoryStream(
            Path.of(".."), module -> Files.isDirectory(module.resolve("src/main/java")))) {
      for (Path module : modules) {
        try (Stream<Path> files = Files.walk(module.resolve("src/main/java"))) {
          files
              .map(file -> file.getFileName().toString())
              .filter(name -> name.matches("[A-Z]\\w*\\.java"))
              .forEach(names::add);
        }
      }
    }

    assertThat(names).isNotEmpty().doesNotHaveDuplicates();
  }

  private static boolean calls(JavaCodeUnit caller, Class<?> owner, String namePattern) {
    return caller.getMethodCallsFromSelf().stream()
        .anyMatch(
            call ->
                call.getName().matches(namePattern) && call.getTargetOwner().isAssignableTo(owner));
  }
}
