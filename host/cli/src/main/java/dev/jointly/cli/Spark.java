package dev.jointly.cli;

import dev.jointly.BackendReport;
import dev.jointly.error.NoAnswerException;
import dev.jointly.schedule.Cluster;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Spark, from jars that are looked for, and a context that is started, only when a sum needs them.
 */
final class Spark implements Cluster {
  private static final String CONTEXT = "org/apache/spark/SparkContext.class";
  private static final String CORE = "spark-core_";
  private static final String SERVICE = "META-INF/services/" + Provider.class.getName();

  private final Map<String, String> environment;
  private final int threads;
  private @Nullable Cluster started;
  private Optional<String> failure = Optional.empty();

  Spark(Map<String, String> environment, int threads) {
    this.environment = environment;
    this.threads = threads;
  }

  /** Whether the jars are there. Nothing is started. */
  BackendReport report() {
    try {
      ClassLoader loader = loader();
      String description = guarded(() -> provider(loader).description(threads));
      return new BackendReport(BACKEND, true, description, Map.of());
    } catch (NoAnswerException e) {
      return new BackendReport(BACKEND, false, String.valueOf(e.getMessage()), Map.of());
    }
  }

  @Override
  public synchronized Optional<String> obstacle() {
    try {
      return failure.or(() -> cluster().obstacle());
    } catch (NoAnswerException e) {
      failure = Optional.of(String.valueOf(e.getMessage()));
      return failure;
    }
  }

  @Override
  public int slots() {
    return cluster().slots();
  }

  @Override
  public int threadsPerTask() {
    return cluster().threadsPerTask();
  }

  @Override
  public Running start(Batch batch) {
    return cluster().start(batch);
  }

  private synchronized Cluster cluster() {
    if (started == null) {
      ClassLoader loader = loader();
      started =
          guarded(() -> {
            if (!loader.equals(Spark.class.getClassLoader())) {
              BootModules.applyOptions(options(loader));
              // Spark finds its classes through this, on the threads that it starts too.
              Thread.currentThread().setContextClassLoader(loader);
            }
            return provider(loader).open(threads);
          });
    }
    return started;
  }

  /** The JVM options that Spark's own launcher would have passed. */
  private static List<String> options(ClassLoader loader) throws ReflectiveOperationException {
    Class<?> options = loader.loadClass("org.apache.spark.launcher.JavaModuleOptions");
    return List.of((String[]) options.getMethod("defaultModuleOptionArray").invoke(null));
  }

  private static Provider provider(ClassLoader loader) {
    return ServiceLoader.load(Provider.class, loader).findFirst().orElseThrow();
  }

  /** Spark throws checked exceptions that it does not declare, and an old one fails to link. */
  private static <T> T guarded(Callable<T> step) {
    try {
      return step.call();
    } catch (Exception | LinkageError | ServiceConfigurationError e) {
      throw new NoAnswerException(
          "Spark did not start, and this is built for Spark 4.3: "
              + e.toString().lines().findFirst().orElse(""));
    }
  }

  /** Under spark-submit, everything is on the class path already. */
  private ClassLoader loader() {
    ClassLoader own = Spark.class.getClassLoader();
    if (own.getResource(SERVICE) != null && own.getResource(CONTEXT) != null) {
      return own;
    }
    List<URL> jars = new ArrayList<>();
    String home = System.getProperty("jointly.home");
    if (home == null || !addJars(Path.of(home, "spark"), "jointly-spark", jars)) {
      throw new NoAnswerException(
          "jointly-spark.jar is not in the folder spark beside jointly.jar; in a checkout, run"
              + " ./jointly --build-spark");
    }
    String spark = environment.getOrDefault("SPARK_HOME", "");
    // Two copies of Spark would be mixed, so the one that came with Jointly is the only one.
    if (!has(jars, CORE) && (spark.isBlank() || !addJars(Path.of(spark, "jars"), CORE, jars))) {
      throw new NoAnswerException(
          spark.isBlank()
              ? "Spark is not installed; set SPARK_HOME to the folder of Spark 4.3"
              : "SPARK_HOME is " + spark + ", but Spark is not in the folder jars there");
    }
    return new URLClassLoader(jars.toArray(URL[]::new), own);
  }

  /** Adds a folder's jars, and returns whether one with such a name is now among them. */
  private static boolean addJars(Path folder, String name, List<URL> jars) {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.jar")) {
      for (Path file : files) {
        jars.add(file.toUri().toURL());
      }
    } catch (IOException _) {
      return false;
    }
    return has(jars, name);
  }

  private static boolean has(List<URL> jars, String name) {
    return jars.stream().anyMatch(jar -> jar.getPath().matches(".*/" + name + "[^/]*"));
  }
}
