package dev.jointly.verification;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.core.domain.JavaModifier.PROTECTED;
import static com.tngtech.archunit.core.domain.JavaModifier.PUBLIC;
import static com.tngtech.archunit.core.domain.JavaModifier.SYNTHETIC;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ConditionEvents;
import com.tngtech.archunit.lang.SimpleConditionEvent;
import dev.jointly.kernels.Kernel;
import dev.jointly.verification.docs.Api;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which package may use which. */
class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/test-classes/"))
          .withImportOption(location -> !location.contains("/dev/jointly/bench/"))
          .withImportOption(location -> !location.contains("/dev/jointly/PeerInputs"))
          .importPackages("dev.jointly");

  private static final String KERNELS = "dev.jointly.kernels";

  private static final List<String> OPEN_TO_THE_COMMAND_LINE =
      List.of(
          "Amounts",
          "Calibrator",
          "DrawsFile",
          "ExecutionContext",
          "ExpressionWriter",
          "Given",
          "GridFile",
          "StoppingRule",
          "VectorModule");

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

  /** It lies on the class path, where a modular program shows it only what all modules see. */
  @Test
  void theCudaBackendUsesOnlyTheKernelsApiAndJcudasDriverApi() {
    classes()
        .that()
        .resideInAPackage("dev.jointly.cuda")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "dev.jointly.cuda",
            KERNELS,
            KERNELS + ".check",
            "jcuda",
            "jcuda.driver",
            "java..",
            "org.jspecify..")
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
  void theEngineKnowsNoStatisticsAndNoModelFiles() {
    classes()
        .that()
        .resideInAPackage("dev.jointly.internal.engine..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "dev.jointly.internal.(engine|files|text)..",
            "dev.jointly.(kernels|error|plan|schedule)..",
            "java..",
            "org.jspecify..")
        .check(PRODUCT);
  }

  @Test
  void plansAndTheirRunsKnowNoParticularBackend() {
    noClasses()
        .that()
        .resideInAPackage("dev.jointly.internal.engine.(graph|plan|run)..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.jointly.kernels.(scalar|simd)..")
        .check(PRODUCT);
  }

  /** It may word messages, parse values and guard files as the library does, but not compute. */
  @Test
  void theCommandLineIsAClientOfTheApi() {
    classes()
        .that()
        .resideInAPackage("dev.jointly.cli..")
        .should()
        .onlyDependOnClassesThat(
            resideOutsideOfPackage("dev.jointly.(internal|kernels)..")
                .or(resideInAnyPackage("dev.jointly.kernels", "dev.jointly.internal.(files|text)"))
                .or(nameMatching(".*\\.(" + String.join("|", OPEN_TO_THE_COMMAND_LINE) + ")")))
        .check(PRODUCT);
  }

  @Test
  void noInternalTypeShowsInASignatureOfTheApi() {
    assertThat(Api.PACKAGES).contains("dev.jointly").noneMatch(name -> name.contains("internal"));
    classes()
        .that(describe("are in the API", ArchitectureTest::isApi))
        .should(
            new ArchCondition<>("show only the API and the JDK") {
              @Override
              public void check(JavaClass owner, ConditionEvents events) {
                shownBy(owner)
                    .filter(type -> !mayShow(owner, type))
                    .map(type -> owner.getName() + " shows " + type.getName())
                    .forEach(leak -> events.add(SimpleConditionEvent.violated(owner, leak)));
              }
            })
        .check(PRODUCT);
  }

  @Test
  void packagesAreFreeOfCycles() {
    // Matching from "dev" makes the root package a slice too.
    slices().matching("dev.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  private static boolean isApi(JavaClass type) {
    return Api.PACKAGES.contains(type.getPackageName())
        && isVisible(type)
        && type.getEnclosingClass().map(ArchitectureTest::isApi).orElse(true);
  }

  private static boolean isVisible(HasModifiers element) {
    Set<JavaModifier> modifiers = element.getModifiers();
    return (modifiers.contains(PUBLIC) || modifiers.contains(PROTECTED))
        && !modifiers.contains(SYNTHETIC);
  }

  /** The types in its supertypes, bounds, members and throws clauses, with their type arguments. */
  private static Stream<JavaClass> shownBy(JavaClass owner) {
    Stream<JavaClass> declared =
        Stream.<Collection<? extends JavaType>>of(
                owner.getSuperclass().stream().toList(),
                owner.getInterfaces(),
                owner.getTypeParameters())
            .flatMap(Collection::stream)
            .flatMap(type -> type.getAllInvolvedRawTypes().stream());
    Stream<JavaClass> ofMembers =
        owner.getMembers().stream()
            .filter(ArchitectureTest::isVisible)
            .flatMap(member ->
                Stream.concat(
                    member.getAllInvolvedRawTypes().stream(),
                    member instanceof JavaCodeUnit code
                        ? code.getExceptionTypes().stream()
                        : Stream.empty()));
    return Stream.concat(declared, ofMembers).map(JavaClass::getBaseComponentType).distinct();
  }

  /** The kernels' API is for backends; the library's users see only the kernels' names. */
  private static boolean mayShow(JavaClass owner, JavaClass type) {
    if (type.isPrimitive() || type.getPackageName().startsWith("java.")) {
      return true;
    }
    return isApi(type)
        && (!type.getPackageName().startsWith(KERNELS)
            || owner.getPackageName().startsWith(KERNELS)
            || type.isEquivalentTo(Kernel.class));
  }
}
