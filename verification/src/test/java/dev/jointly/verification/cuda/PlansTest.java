package dev.jointly.verification.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.FactorGraphs;
import dev.jointly.Model;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.run.Sums;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.engine.schedule.RateCache;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.kernels.Backend;
import dev.jointly.kernels.Rates;
import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.scalar.ScalarBackend;
import dev.jointly.model.NetworkBuilder;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whole sums, planned for a device, against the scalar backend's own plans. */
@Tag(StandIn.TAG)
class PlansTest {
  private static final long ROOMY = 1 << 30;

  @TempDir Path rates;

  static FactorGraph network(int nodes, double strength) {
    SplittableRandom random = new SplittableRandom(nodes);
    NetworkBuilder<Model> network = Model.network(random.doubles(nodes, -1, 1).toArray());
    for (int i = 0; i < nodes; i++) {
      for (int j = 0; j < i; j++) {
        double slope = random.nextDouble(-strength, strength);
        network.slope(i, j, slope).slope(j, i, slope);
      }
    }
    return FactorGraphs.of(network.build());
  }

  static FactorGraph lattice(int rows, int columns, double strength) {
    SplittableRandom random = new SplittableRandom(rows);
    double[][] field = new double[rows][];
    for (int row = 0; row < rows; row++) {
      field[row] = random.doubles(columns, -1, 1).toArray();
    }
    Model model =
        Model.lattice(rows, columns).alpha(field).beta1(strength).beta2(-strength / 2).build();
    return FactorGraphs.of(model);
  }

  private Scheduler scheduler(Backend first, Backend cuda, String wanted) {
    return new Scheduler(List.of(first, cuda), new RateCache(rates), wanted, false);
  }

  private static Engine engine(Scheduler scheduler, long cap) {
    return new Engine(scheduler, cap, Double.POSITIVE_INFINITY);
  }

  private static Sums scalar(FactorGraph graph, Goal goal) {
    try (Scheduler scheduler = new Scheduler("scalar", 1, false)) {
      Engine engine = engine(scheduler, ROOMY);
      return engine.run(engine.plan(graph, goal), _ -> {}).sums();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "network, 24, 0.5, 1024, contract_nt.sm90",
    "network, 24, 0.5, 1, contract_nn.sm90",
    "network, 16, 400, 1024, product_log.sm60",
    "lattice, 14, 0.6, 1024, sweep.sm60",
    "lattice, 14, 0.6, 2, sweep.sm60",
    "lattice, 12, 500, 1024, product_log.sm60"
  })
  void logZAndMarginals(String kind, int size, double strength, long megabytes, String kernel) {
    FactorGraph graph =
        kind.equals("network") ? network(size, strength) : lattice(size, 16, strength);
    try (Scheduler scheduler = scheduler(new ScalarBackend(), StandIn.started(""), "cuda")) {
      Engine engine = engine(scheduler, megabytes << 20);
      Plan plan = engine.plan(graph, Goal.MARGINALS);
      Engine.Answer answer = engine.run(plan, _ -> {});
      assertThat(answer.backend()).isEqualTo("cuda");
      assertThat(StandIn.count(kernel)).isPositive();
      assertThat(StandIn.count("device_bytes")).isLessThanOrEqualTo(megabytes << 20);

      Sums expected = scalar(graph, Goal.MARGINALS);
      assertThat(answer.sums().logZ()).isCloseTo(expected.logZ(), within(answer.error()));
      for (int v = 0; v < graph.levels().length; v++) {
        assertThat(answer.sums().marginals()[v])
            .containsExactly(expected.marginals()[v], within(2 * answer.error()));
      }
      assertThat(engine.run(plan, _ -> {}).sums())
          .usingRecursiveComparison()
          .isEqualTo(answer.sums());
    }
  }

  @Test
  void aSmallCardGetsSlices() {
    FactorGraph graph = network(27, 0.3);
    Backend cuda = StandIn.started("memory=" + (6 << 20));
    try (Scheduler scheduler = scheduler(new ScalarBackend(), cuda, "cuda")) {
      Engine engine = engine(scheduler, ROOMY);
      Plan plan = engine.plan(graph, Goal.LOG_Z);
      assertThat(plan.programs().getFirst().sliced()).isNotEmpty();
      Engine.Answer answer = engine.run(plan, _ -> {});
      assertThat(answer.sums().logZ())
          .isCloseTo(scalar(graph, Goal.LOG_Z).logZ(), within(answer.error()));
    }
  }

  @Test
  void autoFallsBackOnTheProcessor() {
    FactorGraph graph = network(12, 0.5);
    double expected = scalar(graph, Goal.LOG_Z).logZ();
    try (Scheduler scheduler = scheduler(new Unappealing(), StandIn.started(""), Scheduler.AUTO)) {
      // The card is measured before it is chosen, and its rates do not matter here.
      StandIn.set("ends=1");
      Engine engine = engine(scheduler, ROOMY);
      Plan plan = engine.plan(graph, Goal.LOG_Z);
      assertThat(plan.choice().backend().name()).isEqualTo("cuda");
      try (Workspace _ = plan.choice().backend().open(8, Long.MAX_VALUE)) {
        for (String failure : List.of("memory=1", "crash=small_steps.sm60")) {
          StandIn.set(failure);
          Engine.Answer answer = engine.run(plan, _ -> {});
          assertThat(answer.backend()).as(failure).isEqualTo("scalar");
          assertThat(answer.sums().logZ()).isEqualTo(expected);
        }
      }
    }
  }

  @Test
  void aNamedBackendFailsWithItsReason() {
    try (Scheduler scheduler = scheduler(new ScalarBackend(), StandIn.started(""), "cuda")) {
      Engine engine = engine(scheduler, ROOMY);
      Plan plan = engine.plan(network(12, 0.5), Goal.LOG_Z);
      StandIn.set("crash=small_steps.sm60");
      assertThatThrownBy(() -> engine.run(plan, _ -> {}))
          .isInstanceOf(NoAnswerException.class)
          .hasMessageContaining("CUDA_ERROR_LAUNCH_FAILED");
    }
  }

  /** The scalar backend at a price that makes even the stand-in look cheap. */
  private static final class Unappealing implements Backend {
    private final Backend scalar = new ScalarBackend();

    @Override
    public String name() {
      return scalar.name();
    }

    @Override
    public Optional<String> obstacle() {
      return scalar.obstacle();
    }

    @Override
    public String description() {
      return scalar.description();
    }

    @Override
    public Rates rates() {
      return new Rates(scalar.rates().perSecond(), 1, 1e9, 0);
    }

    @Override
    public Workspace open(long entries, long maxBytes) {
      return scalar.open(entries, maxBytes);
    }

    @Override
    public void close() {
      scalar.close();
    }
  }
}
