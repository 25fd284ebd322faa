package dev.jointly.verification.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.jointly.Jointly;
import dev.jointly.Settings;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * Compiles pages of the manual against the public API alone, and runs them. The ND4J and Spark
 * modules compile this package into their own tests, for the pages that need their libraries.
 */
public final class Snippets {
  private final Path folder;

  private Snippets(Path folder) {
    this.folder = folder;
  }

  /** Compiles pages into an empty folder, and fails with the page and line of each error. */
  public static Snippets compile(List<Page> pages, Path folder) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    try (ApiOnly files = new ApiOnly(compiler.getStandardFileManager(null, null, UTF_8))) {
      String imports = files.usualImports();
      List<Source> sources = pages.stream().map(page -> new Source(page, imports)).toList();
      List<String> options = List.of("-proc:none", "-d", folder.toString());
      if (!compiler.getTask(null, files, diagnostics, options, null, sources).call()) {
        throw new AssertionError(
            diagnostics.getDiagnostics().stream().map(Snippets::describe).collect(joining("\n")));
      }
    }
    return new Snippets(folder);
  }

  /** Runs a page in a folder of its own, which has the examples both in it and in a subfolder. */
  public void run(Page page) throws IOException, ReflectiveOperationException {
    Path working = Files.createDirectory(folder.resolve(page.name()));
    Path examples = Files.createDirectory(working.resolve("examples"));
    try (Stream<Path> files = Files.list(Api.ROOT.resolve("examples"))) {
      for (Path file : files.toList()) {
        Files.copy(file, working.resolve(file.getFileName()));
        Files.copy(file, examples.resolve(file.getFileName()));
      }
    }
    URL[] classPath = {folder.toUri().toURL()};
    try (URLClassLoader loader = new URLClassLoader(classPath, Snippets.class.getClassLoader());
        Jointly jointly = Jointly.open(Settings.defaults())) {
      loader
          .loadClass(page.className())
          .getMethod("run", Jointly.class, Path.class)
          .invoke(null, jointly, working);
    } catch (InvocationTargetException e) {
      throw new AssertionError("a snippet of " + page.name() + ".md threw", e.getCause());
    }
  }

  private static String describe(Diagnostic<? extends JavaFileObject> error) {
    String page = error.getSource() instanceof Source source ? source.page.name() + ".md" : "";
    return page + ":" + error.getLineNumber() + ": " + error.getMessage(Locale.ROOT);
  }

  /** Named as the page is, so that a stack trace points into the page. */
  private static final class Source extends SimpleJavaFileObject {
    private final Page page;
    private final String imports;

    Source(Page page, String imports) {
      super(URI.create("string:///" + page.name() + ".md"), Kind.SOURCE);
      this.page = page;
      this.imports = imports;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return page.source(imports);
    }

    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
      return simpleName.equals(page.className());
    }
  }

  /** A class path on which Jointly's other packages are empty, as they are to a module. */
  private static final class ApiOnly extends ForwardingJavaFileManager<JavaFileManager> {
    ApiOnly(JavaFileManager files) {
      super(files);
    }

    @Override
    public Iterable<JavaFileObject> list(
        Location location, String name, Set<JavaFileObject.Kind> kinds, boolean recurse)
        throws IOException {
      return name.startsWith("dev.jointly") && !Api.PACKAGES.contains(name)
          ? List.of()
          : super.list(location, name, kinds, recurse);
    }

    /** The JDK's base module, and the API that is on this class path, but for the kernels. */
    String usualImports() throws IOException {
      StringBuilder imports = new StringBuilder("import module java.base;");
      Set<JavaFileObject.Kind> classes = Set.of(JavaFileObject.Kind.CLASS);
      for (String name : Api.PACKAGES) {
        if (!name.startsWith("dev.jointly.kernels")
            && list(StandardLocation.CLASS_PATH, name, classes, false).iterator().hasNext()) {
          imports.append(" import ").append(name).append(".*;");
        }
      }
      return imports.toString();
    }
  }
}
