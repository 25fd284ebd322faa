package dev.jointly.verification;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.jointly.error.BadInputException;
import dev.jointly.verification.docs.Api;
import dev.jointly.verification.docs.Page;
import dev.jointly.verification.docs.Snippets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Compiles and runs every Java snippet of the README and the manual. */
class SnippetsTest {
  /** The tests of the modules with these names run their own pages. */
  private static final Set<String> ELSEWHERE = Set.of("nd4j", "spark");

  @TempDir private Path folder;

  @TestFactory
  Stream<DynamicTest> everyPageRuns() throws IOException {
    List<Page> pages = Page.all().stream().filter(p -> !ELSEWHERE.contains(p.name())).toList();
    assertThat(pages).extracting(Page::name).contains("README", "java", "models");
    Snippets snippets = Snippets.compile(pages, folder);
    return pages.stream().map(page -> dynamicTest(page.name(), () -> snippets.run(page)));
  }

  /** {@code packages.sh} compiles and runs the consumer on the module path. */
  @Test
  void theModuleDescriptorIsThatOfTheConsumer() throws IOException {
    Path consumer = Api.ROOT.resolve("verification/consumer/src/main/java/module-info.java");
    assertThat(Page.all().stream().flatMap(page -> page.descriptors().stream()))
        .containsOnly(Files.readString(consumer).strip());
  }

  @Test
  void anInternalTypeDoesNotCompile() {
    Page page = new Page("wrong", "Text\n```java\ndev.jointly.internal.text.Words words;\n```\n");
    assertThatThrownBy(() -> Snippets.compile(List.of(page), folder))
        .hasMessageStartingWith("wrong.md:3: ")
        .hasMessageContaining("dev.jointly.internal.text");
  }

  @Test
  void aLaterSnippetThatThrowsFailsAtItsLine() throws IOException {
    Page page =
        new Page("wrong", "```java\nint n = 0;\n```\nText\n```java\nModel.lattice(n, n);\n```\n");
    Snippets snippets = Snippets.compile(List.of(page), folder);
    assertThatThrownBy(() -> snippets.run(page))
        .hasCauseInstanceOf(BadInputException.class)
        .hasStackTraceContaining("(wrong.md:6)");
  }
}
