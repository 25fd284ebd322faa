package dev.jointly.verification;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

/** Which package may use which. */
class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/test-classes/"))
          .importPackages("dev.jointly");

  @Test
  void kernelsUseOnlyTheJdk() {
    classes()
        .that()
        .resideInAPackage("dev.jointly.kernels..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "dev.jointly.kernels..", "java..", "jdk..", "com.sun.management", "org.jspecify..")
        .check(PRODUCT);
  }

  @Test
  void theCudaBackendUsesOnlyTheKernelsAndJcudasDriverApi() {
    classes()
        .that()
        .resideInAPackage("dev.jointly.cuda")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "dev.jointly.(cuda|kernels)..", "jcuda", "jcuda.driver", "java..", "org.jspecify..")
        .check(PRODUCT);
  }

  @Test
  void theCudaBackendIsFoundOnlyAsAService() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.jointly.cuda")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("dev.jointly.cuda", "jcuda..")
        .check(PRODUCT);
  }

  @Test
  void onlyTheSimdKernelsTouchTheVectorModule() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.jointly.kernels.simd")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("jdk.incubator.vector..")
        .check(PRODUCT);
  }

  @Test
  void theLibraryDoesNotUseTheCommandLine() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.jointly.cli..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("dev.jointly.cli..", "picocli..", "me.tongfei..")
        .check(PRODUCT);
  }

  @Test
  void theCoreUsesNoOptionalModule() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.jointly.(cli|report|nd4j|spark)..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.jointly.(report|nd4j|spark)..", "org.(jsoup|jfree)..", "java.awt..")
        .check(PRODUCT);
  }

  @Test
  void nd4jAndSparkStayInTheirAdapters() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.jointly.(nd4j|spark)..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.jointly.(nd4j|spark)..", "org.(nd4j|bytedeco)..", "org.apache.spark..", "scala..")
        .check(PRODUCT);
  }

  @Test
  void theEngineKnowsNothingOfModelsOrFormats() {
    classes()
        .that()
        .resideInAnyPackage("dev.jointly.(graph|plan|run)..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "dev.jointly.(graph|plan|run)..", "dev.jointly.kernels", "java..", "org.jspecify..")
        .check(PRODUCT);
  }

  @Test
  void packagesAreFreeOfCycles() {
    // Matching from "dev" makes the root package a slice too.
    slices().matching("dev.(**)").should().beFreeOfCycles().check(PRODUCT);
  }
}
