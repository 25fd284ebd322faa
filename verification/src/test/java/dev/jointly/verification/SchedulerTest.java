package dev.jointly.verification;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.FactorGraphs;
import dev.jointly.Model;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.plan.Work;
import dev.jointly.internal.engine.schedule.BackendChoice;
import dev.jointly.internal.engine.schedule.CompiledGraph;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.engine.schedule.RateCache;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.kernels.Backend;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Rates;
import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.scalar.ScalarBackend;
import dev.jointly.kernels.simd.SimdBackend;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SchedulerTest {
  @TempDir Path folder;

  /** The scalar kernels under another name, with typical rates that are far too good. */
  private static final class Device implements Backend {
    private final Backend kernels = new ScalarBackend();
    int asked;
    int opened;
    long capacity = Long.MAX_VALUE;
    boolean full;
    double start;
    double step = 5e-6;

    @Override
    public String name() {
      return "device";
    }

    @Override
    public Optional<String> obstacle() {
      asked++;
      return Optional.empty();
    }

    @Override
    public String description() {
      return "a test double";
    }

    @Override
    public Rates rates() {
      Map<Kernel, Double> perSecond =
          Arrays.stream(Kernel.values()).collect(Collectors.toMap(kernel -> kernel, _ -> 1e13));
      return new Rates(perSecond, 1, step, start);
    }

    @Override
    public boolean isDevice() {
      return true;
    }

    @Override
    public long capacity() {
      return capacity;
    }

    @Override
    public Workspace open(long entries, long maxBytes) {
      opened++;
      if (full) {
        throw new OutOfMemoryError();
      }
      return kernels.open(entries, maxBytes);
    }

    @Override
    public void close() {
      kernels.close();
    }
  }

  private static FactorGraph dense(int nodes) {
    double[][] slopes = new double[nodes][nodes];
    for (int i = 0; i < nodes; i++) {
      Arrays.fill(slopes[i], 0.1);
      slopes[i][i] = 0;
    }
    return FactorGraphs.of(Model.network(new double[nodes]).coefficients(slopes).build());
  }

  private Scheduler scheduler(Backend other, String wanted, boolean oneOff) {
    return new Scheduler(
        List.of(new ScalarBackend(), other), new RateCache(folder), wanted, oneOff);
  }

  private static Engine engine(Scheduler scheduler) {
    return new Engine(scheduler, 8L << 30, 60);
  }

  @Test
  void aDeviceIsNotEvenAskedAboutWorkThatCannotRepayIt() {
    Device device = new Device();
    device.start = 1;
    try (Scheduler warm = scheduler(device, Scheduler.AUTO, false);
        Scheduler oneOff = scheduler(device, Scheduler.AUTO, true)) {
      assertThat(engine(warm).plan(dense(3), Goal.LOG_Z).choice().backend().name())
          .isEqualTo("scalar");
      assertThat(engine(oneOff).plan(dense(26), Goal.LOG_Z).choice().backend().name())
          .isEqualTo("scalar");
    }
    assertThat(device.asked).isZero();
  }

  @Test
  void aOneOffSumTakesTheVectorKernelsOnlyIfItRepaysCompilingThem() {
    Work small = Work.of(Kernel.SWEEP, 1e8, 100);
    try (Scheduler oneOff = scheduler(new SimdBackend(1), Scheduler.AUTO, true);
        Scheduler warm = scheduler(new SimdBackend(1), Scheduler.AUTO, false)) {
      BackendChoice choice = oneOff.choose(small);
      assertThat(choice.backend().name()).isEqualTo("scalar");
      assertThat(choice.seconds().get("simd")).isGreaterThan(choice.predicted());
      assertThat(choice.reason()).contains("that simd takes to compile its kernels");
      assertThat(oneOff.choose(small.times(100)).backend().name()).isEqualTo("simd");
      assertThat(oneOff.repeating(100).choose(small).backend().name()).isEqualTo("simd");
      assertThat(oneOff.repeating(2).choose(small).backend().name()).isEqualTo("scalar");
      assertThat(Scheduler.forBatch(100, () -> oneOff.choose(small)).backend().name())
          .isEqualTo("simd");
      assertThat(warm.choose(small).backend().name()).isEqualTo("simd");
    }
  }

  /** The device's rates come from a file, as they do after its first use on a machine. */
  private Device fastDevice() throws IOException {
    Device device = new Device();
    device.step = 0;
    String machine =
        "a test double, %s, %s processors, Java %s"
            .formatted(
                System.getProperty("os.arch"),
                Runtime.getRuntime().availableProcessors(),
                Runtime.version().feature());
    StringBuilder text = new StringBuilder(machine + "\n");
    for (Kernel kernel : Kernel.values()) {
      text.append(kernel.label()).append("=1.0E13\n");
    }
    Files.writeString(
        folder.resolve("device-" + Integer.toHexString(machine.hashCode()) + ".rates"),
        text.toString() + text.toString().hashCode() + "\n");
    return device;
  }

  /** Sets the device's start to three and a half times what it saves on a sum. */
  private void startRepaidByTheFourthSum(Device device, FactorGraph graph, Goal goal) {
    device.start = 1;
    try (Scheduler scheduler = scheduler(device, "scalar", false)) {
      Map<String, Double> seconds = engine(scheduler).plan(graph, goal).choice().seconds();
      device.start = 3.5 * seconds.get("scalar") / Math.rint(seconds.get("device"));
    }
  }

  @Test
  void aDeviceIsTakenOnceTheSumsThatRanWouldHaveRepaidItsStart() throws IOException {
    Device device = fastDevice();
    FactorGraph graph = dense(14);
    startRepaidByTheFourthSum(device, graph, Goal.LOG_Z);
    try (Scheduler scheduler = scheduler(device, Scheduler.AUTO, false)) {
      Engine engine = engine(scheduler);
      for (int sum = 0; sum < 3; sum++) {
        // A plan that is not run saves nothing.
        engine.plan(graph, Goal.LOG_Z);
        assertThat(engine.run(engine.plan(graph, Goal.LOG_Z), _ -> {}).backend())
            .isEqualTo("scalar");
      }
      assertThat(device.asked).isZero();
      Plan fourth = engine.plan(graph, Goal.LOG_Z);
      assertThat(fourth.choice().reason()).contains("its start, which is paid for");
      assertThat(fourth.choice().predicted())
          .isGreaterThan(fourth.choice().seconds().get("scalar"));
      assertThat(engine.run(fourth, _ -> {}).backend()).isEqualTo("device");

      Plan smaller = engine.plan(dense(8), Goal.LOG_Z);
      assertThat(smaller.choice().backend()).isSameAs(device);
      assertThat(smaller.choice().start()).isZero();
    }
  }

  @Test
  void aCompiledGraphMovesToADeviceThatHasRepaidItsStart() throws IOException {
    Device device = fastDevice();
    int[][] scopes = {{0, 1}, {1, 2}, {0, 2}};
    GraphStructure structure = GraphStructure.untied(new int[] {20, 20, 20}, scopes);
    double[] zeros = new double[structure.entries()];
    startRepaidByTheFourthSum(device, structure.declaring(zeros), Goal.LOG_Z);
    try (Scheduler scheduler = scheduler(device, Scheduler.AUTO, false)) {
      CompiledGraph graph = CompiledGraph.of(structure, Engines.of(scheduler, 1 << 30));
      assertThat(Stream.generate(() -> graph.logZ(zeros).backend()).limit(5))
          .containsExactly("scalar", "scalar", "scalar", "device", "device");
    }
  }

  @Test
  void aDeviceIsPricedFromItsMeasuredRatesWhichAreMeasuredOnce() {
    Device device = new Device();
    Plan first;
    try (Scheduler scheduler = scheduler(device, Scheduler.AUTO, false)) {
      first = engine(scheduler).plan(dense(26), Goal.LOG_Z);
    }
    assertThat(device.opened).isPositive();
    assertThat(first.choice().seconds().get("device"))
        .isGreaterThan(2 * first.work().seconds(device.rates()));

    Device later = new Device();
    try (Scheduler scheduler = scheduler(later, Scheduler.AUTO, false)) {
      assertThat(engine(scheduler).plan(dense(26), Goal.LOG_Z).choice().seconds())
          .isEqualTo(first.choice().seconds());
    }
    assertThat(later.opened).isZero();
  }

  @Test
  void aDamagedCacheIsNotBelieved() throws IOException {
    try (Device device = new Device()) {
      Rates measured = new RateCache(folder).measure(device);
      assertThat(new RateCache(folder).recall(device)).contains(measured);
      Path file;
      try (Stream<Path> files = Files.list(folder)) {
        file = files.findAny().orElseThrow();
      }
      String whole = Files.readString(file);
      List<UnaryOperator<String>> damages =
          List.of(
              _ -> "",
              _ -> "\0\0",
              text -> text.substring(0, text.length() / 2),
              text -> text.replace("sweep=", "sweep=1"));
      for (UnaryOperator<String> damage : damages) {
        Files.writeString(file, damage.apply(whole));
        assertThat(new RateCache(folder).recall(device)).isEmpty();
      }
      try (Scheduler scheduler = scheduler(new Device(), Scheduler.AUTO, false)) {
        engine(scheduler).plan(dense(26), Goal.LOG_Z);
      }
      assertThat(new RateCache(folder).recall(device)).isPresent();
    }
  }

  @Test
  void aDeviceGetsLargerSlicesWithinItsOwnMemory() {
    Device device = new Device();
    try (Scheduler named = scheduler(device, "device", false);
        Scheduler scalar = scheduler(new Device(), "scalar", false)) {
      assertThat(engine(named).plan(dense(36), Goal.LOG_Z).programs().getFirst().slices())
          .isEqualTo(1);
      assertThat(engine(scalar).plan(dense(36), Goal.LOG_Z).programs().getFirst().slices())
          .isGreaterThan(1);
      device.capacity = 4 << 20;
      assertThat(engine(named).plan(dense(36), Goal.LOG_Z).bytes()).isLessThan(device.capacity);
    }
  }

  @Test
  void aNamedDeviceThatRunsOutOfMemoryIsNeverSwapped() {
    Device device = new Device();
    try (Scheduler scheduler = scheduler(device, "device", false)) {
      Engine engine = engine(scheduler);
      Plan plan = engine.plan(dense(2), Goal.LOG_Z);
      // Four states, of which one has the coupling.
      assertThat(engine.run(plan, _ -> {}).sums().logZ())
          .isCloseTo(Math.log(3 + Math.exp(0.1)), within(1e-14));
      device.full = true;
      assertThatThrownBy(() -> engine.run(plan, _ -> {}))
          .isInstanceOf(NoAnswerException.class)
          .hasMessageContaining("the device backend cannot run: there is no memory");
    }
  }
}
