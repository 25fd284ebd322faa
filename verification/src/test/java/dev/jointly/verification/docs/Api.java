package dev.jointly.verification.docs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** The public API, as the module descriptors state it. Tests themselves run on the class path. */
public final class Api {
  /** The root of the checkout. */
  public static final Path ROOT = root();

  /** The packages that are exported to every module, and those of the automatic modules. */
  public static final Set<String> PACKAGES = packages();

  private Api() {}

  private static Path root() {
    Path folder = Path.of("").toAbsolutePath();
    while (!Files.isDirectory(folder.resolve("docs"))) {
      folder = folder.resolve("..").toAbsolutePath().normalize();
      if (folder.getNameCount() == 0) {
        throw new IllegalStateException("the tests must run inside a checkout");
      }
    }
    return folder;
  }

  private static Set<String> packages() {
    Set<String> packages = new TreeSet<>(List.of("dev.jointly.nd4j", "dev.jointly.spark"));
    Pattern unqualified = Pattern.compile("exports ([\\w.]+);");
    for (String module : List.of("kernels", "host/engine", "host/library", "host/report")) {
      try {
        unqualified
            .matcher(Files.readString(ROOT.resolve(module, "src/main/java/module-info.java")))
            .results()
            .forEach(export -> packages.add(export.group(1)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return Collections.unmodifiableSet(packages);
  }
}
