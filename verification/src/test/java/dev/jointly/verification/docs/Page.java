package dev.jointly.verification.docs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A page of the manual, whose Java snippets make one program.
 *
 * <p>Each snippet lies in the scope of those before it, and may use or hide their variables. The
 * outermost scopes hold what the page takes for granted: an open {@code jointly}, the statements of
 * {@code preambles/every-page.txt}, and those of {@code preambles/NAME.txt} if there is one.
 */
public record Page(String name, String markdown) {
  private static final Pattern FENCE = Pattern.compile("(?ms)^ *```java *$(.*?)^ *```");
  private static final Pattern IMPORT = Pattern.compile("(?m)^ *import [^;]+;");
  private static final Path PREAMBLES =
      Api.ROOT.resolve("verification/src/test/resources/preambles");

  /** A method of an anonymous class, unlike a block, may declare an outer local's name again. */
  private static final String OPEN_SCOPE = " new Object() { void run() throws Exception { ";

  private static final String CLOSE_SCOPE = " } }.run(); ";

  /** The README and the pages in {@code docs} that have a snippet. */
  public static List<Page> all() throws IOException {
    try (Stream<Path> docs = Files.walk(Api.ROOT.resolve("docs"))) {
      return Stream.concat(Stream.of(Api.ROOT.resolve("README.md")), docs.sorted())
          .filter(file -> file.toString().endsWith(".md"))
          .map(Page::read)
          .filter(page -> FENCE.matcher(page.markdown).find())
          .toList();
    }
  }

  /** The page {@code docs/NAME.md}. */
  public static Page named(String name) {
    return read(Api.ROOT.resolve("docs", name + ".md"));
  }

  private static Page read(Path file) {
    return new Page(file.getFileName().toString().replace(".md", ""), text(file));
  }

  /** The snippets that are module descriptors, and so cannot be run. */
  public List<String> descriptors() {
    return FENCE.matcher(markdown).results().filter(Page::isDescriptor).map(Page::code).toList();
  }

  String className() {
    return "Page_" + name.replaceAll("\\W", "_");
  }

  /**
   * The program, with each line of a snippet on the line that it has in the page. Since a JVM
   * cannot change its working folder, {@code Path.of} is made to resolve against another.
   */
  String source(String usualImports) {
    StringBuilder imports = new StringBuilder(usualImports);
    StringBuilder body = new StringBuilder();
    int scopes = 0;
    for (String preamble : List.of("every-page", name)) {
      Path file = PREAMBLES.resolve(preamble + ".txt");
      if (Files.exists(file)) {
        body.append(OPEN_SCOPE).append(hoist(text(file), imports).replaceAll("\\R", " "));
        scopes++;
      }
    }
    int end = 0;
    for (MatchResult snippet : FENCE.matcher(markdown).results().toList()) {
      if (!isDescriptor(snippet)) {
        body.append(markdown.substring(end, snippet.start(1)).replaceAll("[^\n]", ""));
        body.append(OPEN_SCOPE).append(hoist(snippet.group(1), imports));
        end = snippet.end(1);
        scopes++;
      }
    }
    return ("%s public class %s { public static void run(Jointly jointly, Path workingFolder)"
            + " throws Exception { %s %s } }")
        .formatted(
            imports,
            className(),
            body.toString().replace("Path.of(", "workingFolder.resolve("),
            CLOSE_SCOPE.repeat(scopes));
  }

  /** Moves the import declarations out of some code. */
  private static String hoist(String code, StringBuilder imports) {
    IMPORT.matcher(code).results().forEach(line -> imports.append(line.group()));
    return IMPORT.matcher(code).replaceAll("");
  }

  private static boolean isDescriptor(MatchResult snippet) {
    return code(snippet).startsWith("module ");
  }

  private static String code(MatchResult snippet) {
    return snippet.group(1).strip();
  }

  private static String text(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
