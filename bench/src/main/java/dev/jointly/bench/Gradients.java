package dev.jointly.bench;

import static dev.jointly.bench.Workload.WEAK;

import dev.jointly.CompiledModel;
import dev.jointly.Joint;
import dev.jointly.Model;
import dev.jointly.ValueAndGradient;
import dev.jointly.ValuesAndGradients;
import dev.jointly.model.FactorBuilder;
import dev.jointly.model.LatticeBuilder;
import dev.jointly.plan.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** The suite of compiled models: gradients beside log Z and beside JAX, and batches. */
final class Gradients {
  private static final int MEMBERS = 10_000;
  private static final double EMPTY_CELLS = 0.3;

  private Gradients() {}

  static void suite(Bench bench) {
    long seed = bench.seed();
    Shape grid = Shape.lattice("lattice 9×30 of 3 levels", 3, 9, 30);
    besideLogZ(bench, grid.name(), factors(grid, seed), Method.SWEEP);
    Shape graph =
        new Shape("random graph, 150 nodes and 255 edges", Shape.equal(150, 2), List.of())
            .plus(255, 2, seed);
    besideLogZ(bench, graph.name(), factors(graph, seed), Method.ELIMINATION);
    Workload dense = Workload.dense(30, WEAK, seed);
    besideLogZ(bench, dense.name(), dense.model().get(), Method.EVEN_ODD);
    Workload sites = Workload.perSite(16, 100, WEAK, seed);
    besideLogZ(bench, sites.name(), sites.model().get(), Method.SWEEP);
    network(bench, 20);
    lattice(bench, 12, 100, 5);
    chain(bench, 30, 10);
    emptyCells(bench, 40);
  }

  /** Every log value is drawn within ±1. */
  private static Model factors(Shape shape, long seed) {
    Random random = new Random(seed);
    FactorBuilder<Model> builder = Model.factors();
    for (int v = 0; v < shape.levels().length; v++) {
      builder.variable("x" + v, shape.levels()[v]);
    }
    for (int[] scope : shape.scopes()) {
      int cells = Arrays.stream(scope).map(v -> shape.levels()[v]).reduce(1, Math::multiplyExact);
      builder.factor(
          Arrays.stream(scope).mapToObj(v -> "x" + v).toList(),
          random.doubles(cells, -1, 1).toArray());
    }
    return builder.build();
  }

  private static void besideLogZ(Bench bench, String name, Model model, Method method) {
    CompiledModel compiled = bench.jointly().compile(model);
    double[] theta = compiled.parameters();
    Job job = new Job(name + ", gradient", () -> compiled.logZAndGradient(theta));
    if (bench.gaps().wants(job.name)) {
      Method planned = bench.jointly().joint(model).plan().method();
      if (planned != method) {
        throw new IllegalStateException(name + " is summed by " + planned + ", not " + method);
      }
      requireClose(name, compiled.logZAndGradient(theta).value(), compiled.logZ(theta));
      Timing.warm(() -> compiled.logZ(theta));
      bench
          .gaps()
          .add(
              job.within(
                  3, "log Z", () -> Timing.fastest(() -> compiled.logZ(theta), Gaps.TURN_SECONDS)));
    }
  }

  private static void network(Bench bench, int nodes) {
    Workload workload = Workload.dense(nodes, WEAK, bench.seed());
    Map<String, Object> request = new HashMap<>(workload.request());
    request.put("model", "network");
    besideJax(bench, workload.name(), workload.model().get(), 2, request);
  }

  private static void lattice(Bench bench, int rows, int cols, int count) {
    Random random = new Random(bench.seed());
    double[] theta = {-0.3, 0.4, 0.6};
    double[] slopes = random.doubles(count, -WEAK, WEAK).toArray();
    LatticeBuilder<Model> builder =
        Model.lattice(rows, cols).alpha(theta[0]).beta1(theta[1]).beta2(theta[2]);
    double[][][] covariates = new double[count][rows][];
    for (int k = 0; k < count; k++) {
      Arrays.setAll(covariates[k], _ -> random.doubles(cols, -1, 1).toArray());
      builder.covariate("x" + k, covariates[k], slopes[k]);
    }
    double[] all = DoubleStream.concat(Arrays.stream(theta), Arrays.stream(slopes)).toArray();
    besideJax(
        bench,
        "lattice %d×%d with %d covariates".formatted(rows, cols, count),
        builder.build(),
        5,
        Map.of("model", "lattice", "theta", all, "covariates", covariates));
  }

  private static void chain(Bench bench, int length, int levels) {
    Shape shape =
        Shape.lattice("chain, %d variables of %d levels".formatted(length, levels), levels, length);
    Model model = factors(shape, bench.seed());
    CompiledModel compiled = bench.jointly().compile(model);
    double[] theta = compiled.parameters();
    Map<String, Object> request =
        new HashMap<>(Map.of("model", "chain", "theta", theta, "length", length, "levels", levels));
    besideJax(bench, shape.name(), model, 1, request);

    String name = shape.name() + ", " + MEMBERS + " gradients";
    if (bench.gaps().wants(name)) {
      // The peer builds the same batch from these multiples, which are far fewer to send.
      double[] amplitudes = new Random(bench.seed()).doubles(MEMBERS, -3, 3).toArray();
      double[][] thetas = new double[MEMBERS][];
      Arrays.setAll(thetas, m -> Arrays.stream(theta).map(x -> amplitudes[m] * x).toArray());
      ValuesAndGradients at = compiled.logZAndGradient(thetas);
      double checksum =
          IntStream.range(0, MEMBERS)
              .mapToDouble(m -> checksum(at.values()[m], at.gradients()[m], thetas[m]))
              .sum();
      request.put("amplitudes", amplitudes);
      JsonNode jax = agreed(bench, name, request, checksum / MEMBERS);
      Job job = new Job(name, () -> compiled.logZAndGradient(thetas));
      bench.gaps().add(job.faster(2, "JAX's vmap", bench.peer(), jax));
    }
  }

  private static void besideJax(
      Bench bench, String name, Model model, double speedUp, Map<String, Object> request) {
    CompiledModel compiled = bench.jointly().compile(model);
    double[] theta = compiled.parameters();
    Job job = new Job(name + ", gradient", () -> compiled.logZAndGradient(theta));
    if (bench.gaps().wants(job.name)) {
      ValueAndGradient at = compiled.logZAndGradient(theta);
      JsonNode jax = agreed(bench, name, request, checksum(at.value(), at.gradient(), theta));
      bench.gaps().add(job.faster(speedUp, "JAX", bench.peer(), jax));
    }
  }

  /** log Z + θ·∇log Z, which checks both whatever the order of the parameters. */
  private static double checksum(double logZ, double[] gradient, double[] theta) {
    return logZ + IntStream.range(0, theta.length).mapToDouble(k -> theta[k] * gradient[k]).sum();
  }

  private static JsonNode agreed(
      Bench bench, String name, Map<String, Object> request, double checksum) {
    Map<String, Object> gradient = new HashMap<>(request);
    gradient.put("op", "gradient");
    JsonNode prepared = bench.peer().ask(gradient);
    Peer.requireAgreement(name, prepared, checksum);
    return prepared;
  }

  /** A binary chain with half as many edges again, between variables drawn at random. */
  private static void emptyCells(Bench bench, int variables) {
    String name = "sparse, %d variables, %d rows with empty cells".formatted(variables, MEMBERS);
    if (!bench.gaps().wants(name)) {
      return;
    }
    Model model =
        factors(
            Shape.lattice(name, 2, variables).plus(variables / 2, 2, bench.seed()), bench.seed());
    Random random = new Random(bench.seed());
    double[][] rows = new double[MEMBERS][variables];
    List<Map<String, String>> given = new ArrayList<>();
    for (double[] row : rows) {
      given.add(new HashMap<>());
      for (int v = 0; v < variables; v++) {
        row[v] = random.nextDouble() < EMPTY_CELLS ? Double.NaN : random.nextInt(2);
        if (!Double.isNaN(row[v])) {
          given.getLast().put("x" + v, String.valueOf((int) row[v]));
        }
      }
    }
    double[] singly = new double[MEMBERS];
    Runnable rowByRow =
        () ->
            Arrays.setAll(
                singly, m -> bench.jointly().joint(model, List.of(), given.get(m)).logZ().value());
    rowByRow.run();
    Joint joint = bench.jointly().joint(model);
    double[] together = joint.logDensity(rows);
    double logZ = joint.logZ().value();
    for (int m = 0; m < MEMBERS; m++) {
      requireClose(name, together[m] + logZ, singly[m]);
    }
    bench
        .gaps()
        .add(
            new Job(name, () -> bench.jointly().joint(model).logDensity(rows))
                .within(0.1, "one call for each row", () -> Timing.fastest(rowByRow, 0)));
  }

  private static void requireClose(String name, double one, double other) {
    if (!(Math.abs(one - other) < 1e-8)) {
      throw new IllegalStateException(name + ": one route gave " + one + ", and another " + other);
    }
  }
}
