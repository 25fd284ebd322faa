package dev.jointly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.io.ModelWriter;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** 10,000 calls in a JVM of their own, whose resources are counted as they go. */
class SoakTest {
  private static final int CALLS = Integer.getInteger("soak.calls", 10_000);
  private static final Settings SETTINGS = Settings.defaults().withBackend("simd").withThreads(3);
  private static final Model WIDE = Calls.network(1, 21, 1);

  /** Heap and native memory are in bytes. Descriptors and mappings are counted only on Linux. */
  private record Held(long threads, long heap, long nativeMemory, long files, long mappings) {
    static Held now(Path folder) throws IOException, InterruptedException, JMException {
      // A cleaner unmaps files some time after a collection has found them unused.
      for (int tries = 0; tries < 2 || (tries < 100 && mappings(folder) > 0); tries++) {
        System.gc();
        Thread.sleep(20);
      }
      Object summary =
          ManagementFactory.getPlatformMBeanServer()
              .invoke(
                  new ObjectName("com.sun.management:type=DiagnosticCommand"),
                  "vmNativeMemory",
                  new Object[] {new String[] {"summary", "scale=b"}},
                  new String[] {String[].class.getName()});
      Matcher other = Pattern.compile("Other \\(reserved=(\\d+)").matcher(summary.toString());
      assertThat(summary.toString()).contains("Java Heap");
      String[] open = new File("/proc/self/fd").list();
      return new Held(
          Thread.getAllStackTraces().size(),
          ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed(),
          other.find() ? Long.parseLong(other.group(1)) : 0,
          open == null ? 0 : open.length,
          mappings(folder));
    }

    private static long mappings(Path folder) throws IOException {
      Path maps = Path.of("/proc/self/maps");
      return Files.exists(maps)
          ? Files.readAllLines(maps).stream()
              .filter(line -> line.contains(folder.toString()))
              .count()
          : 0;
    }

    void assertNoMoreThan(Held earlier) {
      System.out.println(earlier + " then " + this);
      assertThat(threads).as("threads").isLessThanOrEqualTo(earlier.threads);
      assertThat(heap).as("heap").isLessThan(earlier.heap + (1 << 20));
      assertThat(nativeMemory).as("native memory").isLessThan(earlier.nativeMemory + (1 << 20));
      assertThat(files).as("open files").isLessThanOrEqualTo(earlier.files);
      assertThat(mappings).as("mapped files").isZero();
    }
  }

  private static void writeMappedModel(Path folder) {
    double[] table = new double[1 << 17];
    Arrays.fill(table, 1.0 / table.length);
    Path file = folder.resolve("mapped.yaml");
    List<Variable> axes =
        List.of(
            new Variable("a", Levels.numbered(256), false),
            new Variable("b", Levels.numbered(512), false));
    Map<String, Object> joint =
        Map.of(
            "of", List.of("a", "b"), "table", new ModelWriter.Table(new int[] {256, 512}, table));
    new ModelWriter("", axes, List.of(), Map.of(), List.of(joint)).write(file);
  }

  private static void work(Jointly jointly, Path folder, int from, int to) {
    for (int number = from; number < to; number++) {
      assertThat(Calls.make(jointly, number)).isNotEmpty();
      if (number % 250 == 0) {
        assertThat(jointly.joint(Model.read(folder.resolve("mapped.yaml"))).logZ().value())
            .isCloseTo(17 * Math.log(2), within(1e-9));
        assertThatThrownBy(() -> Data.read(folder.resolve("ragged.csv")))
            .isInstanceOf(BadInputException.class);
        Joint joint = jointly.joint(Calls.network(number, 5, 1));
        joint
            .estimated(Estimation.of(number, SETTINGS).withError(0.5))
            .sample(3, number)
            .write(folder.resolve("draws.csv"));
        assertThat(joint.logDensity(folder.resolve("draws.csv"))).hasSize(3);
        assertThat(jointly.joint(WIDE).logZ().value()).isPositive();
      }
    }
  }

  /** More than the cache of plans has room for. */
  private static void planNewShapes(Jointly jointly, int batch) {
    for (int length = 2000 + batch; length < 2240; length += 2) {
      Model chain = Model.lattice(1, length).alpha(1).beta1(0).beta2(1).build();
      assertThat(jointly.joint(chain).plan().operations()).isPositive();
    }
  }

  /** Fails if anything is left over. */
  public static void main(String[] arguments)
      throws IOException, InterruptedException, JMException {
    Path folder = Path.of(arguments[0]);
    writeMappedModel(folder);
    Files.writeString(folder.resolve("ragged.csv"), "a,b\n1\n");
    try (Jointly first = Jointly.open(SETTINGS)) {
      work(first, folder, 0, 2 * Calls.KINDS);
    }
    assertThat(Held.now(folder).threads).isPositive();
    Held closed = Held.now(folder);
    try (Jointly jointly = Jointly.open(SETTINGS)) {
      // The first part meets every structure, whose plan is then kept.
      work(jointly, folder, 0, CALLS / 4);
      Held open = Held.now(folder);
      assertThat(open.threads).as("workers have started").isGreaterThan(closed.threads);
      assertThat(open.nativeMemory)
          .as("native memory is counted")
          .isGreaterThan(closed.nativeMemory);
      work(jointly, folder, CALLS / 4, CALLS);
      Held.now(folder).assertNoMoreThan(open);
      planNewShapes(jointly, 0);
      Held full = Held.now(folder);
      planNewShapes(jointly, 1);
      Held.now(folder).assertNoMoreThan(full);
    }
    for (int cycle = 0; cycle < CALLS / 100; cycle++) {
      try (Jointly jointly = Jointly.open(SETTINGS)) {
        assertThat(jointly.joint(WIDE).logZ().value()).isPositive();
      }
    }
    Held.now(folder).assertNoMoreThan(closed);
  }

  @Test
  void leaksNoThreadMemoryOrFile(@TempDir Path folder) throws IOException, InterruptedException {
    // Only the kernels need the optimising compiler, which would take most of the test's time.
    Path directives =
        Files.writeString(
            folder.resolve("directives.json"),
            "[{match: \"dev/jointly/kernels/*.*\", c2: {Exclude: false}}, {match: \"*.*\", c2:"
                + " {Exclude: true}}]");
    List<String> counts =
        ChildJvm.run(
            SoakTest.class,
            folder,
            "-Xmx128m",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:CompilerDirectivesFile=" + directives,
            "-XX:-DisplayVMOutput",
            "--add-modules=jdk.incubator.vector",
            "-XX:NativeMemoryTracking=summary",
            "-Dsoak.calls=" + CALLS);
    assertThat(counts).hasSize(3);
  }
}
