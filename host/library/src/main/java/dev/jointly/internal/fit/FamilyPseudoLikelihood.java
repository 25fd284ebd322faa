package dev.jointly.internal.fit;

import dev.jointly.internal.compiled.family.SmoothFunction;
import dev.jointly.internal.compiled.family.Tape;
import dev.jointly.internal.compiled.family.WeightedRows;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.fit.ConditionalKernel.Node;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;

/**
 * A rough pseudo-likelihood of a family. It needs no joint, so it can lead from arbitrary values to
 * a start for the exact fit. It reads a sample of the rows, empty cells are at central values, and
 * integrals are sums over the data's range; none of that reaches the estimate.
 */
final class FamilyPseudoLikelihood {
  private static final int NODES = 24;
  private static final int MAX_ROWS = 1024;

  /** A residual sd is kept above this share of the range, so that an exact fit has a value. */
  private static final double MIN_RESIDUAL = 1e-11;

  private final FamilyRows data;
  private final Budget budget;
  private final WeightedRows rows;
  private final double[][] nodes;
  private final List<NormalConditional> normals = new ArrayList<>();
  private final List<Other> others = new ArrayList<>();

  /** The parameters that are a normal's whole spread, and so can be profiled out. */
  private final int[] spreads;

  private final FamilyCoordinates unconstrained;

  /** A conditional that is not normal, in one variable, with the other columns that it reads. */
  private record Other(ConditionalKernel kernel, int[] neighbours) {}

  /** Such a kernel with the values of its neighbours. */
  private record Setting(ConditionalKernel kernel, List<Double> values) {}

  FamilyPseudoLikelihood(ConditionalSet set, int[] parameters, FamilyRows data, Budget budget) {
    this.data = data;
    this.budget = budget;
    rows = data.filled().sample(MAX_ROWS);
    nodes = new double[set.variables().size()][];
    for (int v : data.modelled()) {
      nodes[v] = nodes(set.variables().get(v), data.summary(v));
    }
    for (Conditional conditional : set.conditionals()) {
      NormalConditional.of(conditional, set.variables())
          .ifPresentOrElse(
              normals::add,
              () -> {
                for (int v : conditional.block()) {
                  ConditionalKernel kernel = new ConditionalKernel(conditional, v, set.variables());
                  others.add(new Other(kernel, kernel.neighbours(data.columns())));
                }
              });
    }
    spreads =
        normals.stream()
            .mapToInt(NormalConditional::loneSpread)
            .filter(v -> v >= 0)
            .distinct()
            .toArray();
    unconstrained =
        new FamilyCoordinates(set, Tables.without(parameters, spreads), List.of(), rows);
  }

  private static double[] nodes(Variable variable, FamilyRows.Summary seen) {
    if (!(variable.domain() instanceof Range range)) {
      return IntStream.range(0, variable.levelNames().size()).asDoubleStream().toArray();
    }
    double margin = (seen.max() - seen.min()) / 4 + (range.whole() ? 3 : 0);
    double low = Math.max(range.low(), seen.min() - margin);
    double width = (Math.min(range.high(), seen.max() + margin) - low) / NODES;
    return IntStream.range(0, NODES)
        .mapToDouble(k -> low + (k + 0.5) * width)
        .map(x -> range.whole() ? Math.floor(x) : x)
        .distinct()
        .toArray();
  }

  /** It as a function of the free parameters, under the constraints. */
  ScoredLikelihood in(FamilyCoordinates coordinates) {
    return (at, basis) -> evaluate(new Tape(coordinates.map(), at, Tape.Order.GRADIENT), basis);
  }

  /**
   * Fits the conditionals without their constraints. A normal's lone spread is profiled out, which
   * keeps the ascent well scaled whatever the units of the data; by the envelope theorem it adds
   * nothing to the gradient.
   */
  double[] separately(double[] start) {
    ScoredLikelihood profile =
        (at, basis) -> {
          Tape tape = new Tape(unconstrained.map(), at, Tape.Order.GRADIENT);
          setSpreads(tape.point(), rows);
          return evaluate(tape, basis);
        };
    double[] first = unconstrained.coordinates(start);
    double[] end =
        first.length == 0
            ? first
            : Whitening.at(profile, first).map(found -> found.approach().origin()).orElse(first);
    return setSpreads(unconstrained.point(end), data.filled());
  }

  /** Sets each lone spread of a point to that of the residuals in some rows. */
  private double[] setSpreads(double[] point, WeightedRows over) {
    double[] row = point.clone();
    double[] squares = new double[point.length];
    double[] counts = new double[point.length];
    for (NormalConditional normal : normals) {
      int v = normal.loneSpread();
      for (int r = 0; r < over.size() && v >= 0; r++) {
        over.load(r, row);
        double residual = row[normal.response()] - normal.mean().at(row);
        squares[v] += over.weight(r) * residual * residual;
        counts[v] += over.weight(r);
      }
      if (v >= 0) {
        FamilyRows.Summary seen = data.summary(normal.response());
        double least = MIN_RESIDUAL * (seen.max() - seen.min());
        point[v] = Math.pow(Math.max(Math.sqrt(squares[v] / counts[v]), least), normal.power());
      }
    }
    return point;
  }

  private ScoredLikelihood.Evaluation evaluate(Tape tape, double[][] basis) {
    budget.check();
    tape.along(basis);
    int size = basis.length;
    double[][] expected = new double[size][size];
    Map<Setting, Node[]> known = new HashMap<>();
    for (int r = 0; r < rows.size() && !Double.isNaN(tape.value()); r++) {
      rows.load(r, tape.point());
      for (NormalConditional normal : normals) {
        add(normal, tape, rows.weight(r), expected);
      }
      for (Other other : others) {
        add(other, tape, rows.weight(r), expected, known);
      }
    }
    return new ScoredLikelihood.Evaluation(
            tape.value(), tape.error(), tape.gradient(), expected, expected)
        .orNone();
  }

  /** The log density −log σ − z²/2, whose information is (∇μ∇μ′ + 2·∇σ∇σ′)/σ². */
  private static void add(NormalConditional normal, Tape tape, double weight, double[][] expected) {
    double[] point = tape.point();
    double spread = normal.spread().at(point);
    double sd = normal.power() == 1 ? spread : Math.sqrt(spread);
    double z = (point[normal.response()] - normal.mean().at(point)) / sd;
    double slopeOfLogSd = 1 / (normal.power() * spread);
    tape.addValue(-weight * (Math.log(sd) + z * z / 2), 0);
    tape.addDerivatives(normal.mean(), weight * z / sd);
    tape.addDerivatives(normal.spread(), weight * (z * z - 1) * slopeOfLogSd);
    if (expected.length > 0) {
      double[] ofMean = tape.addTangent(normal.mean(), new double[expected.length]);
      double[] ofSpread = tape.addTangent(normal.spread(), new double[expected.length]);
      Vectors.addOuter(expected, weight / (sd * sd), ofMean, ofMean);
      Vectors.addOuter(expected, 2 * weight * slopeOfLogSd * slopeOfLogSd, ofSpread, ofSpread);
    }
  }

  /** A softmax over the nodes. The row's value joins them, so that no density is unbounded. */
  private void add(
      Other other, Tape tape, double weight, double[][] expected, Map<Setting, Node[]> known) {
    double[] point = tape.point();
    double value = point[other.kernel.variable()];
    double[] grid = nodes[other.kernel.variable()];
    DoubleFunction<Node> kernel = other.kernel.at(point);
    Node here = kernel.apply(value);
    if (!Double.isFinite(here.log() + Vectors.largest(here.partials()))) {
      tape.addValue(Double.NaN, 0);
      return;
    }
    // Rows with the same neighbours share the values at the nodes.
    Node[] shared =
        known.computeIfAbsent(
            new Setting(
                other.kernel, IntStream.of(other.neighbours).mapToObj(u -> point[u]).toList()),
            _ -> Arrays.stream(grid).mapToObj(kernel).toArray(Node[]::new));
    int own = grid.length;
    Node[] all = Arrays.copyOf(shared, own + 1);
    all[own] = here;
    double[] logs = new double[all.length];
    Arrays.setAll(logs, k -> k < own && grid[k] == value ? Double.NEGATIVE_INFINITY : all[k].log());
    double[] probabilities = LogSumExp.softmax(logs);
    tape.addValue(weight * (logs[own] - LogSumExp.of(logs)), 0);
    double[] mean = new double[here.partials().length];
    for (int k = 0; k <= own; k++) {
      if (probabilities[k] > 0) {
        Vectors.add(mean, probabilities[k], all[k].partials());
      }
    }
    SmoothFunction function = other.kernel.function();
    tape.addDerivatives(
        function, weight, Vectors.add(here.partials().clone(), -1, mean), new double[0]);
    for (int k = 0; k <= own && expected.length > 0; k++) {
      if (probabilities[k] > 0) {
        double[] centred = Vectors.add(all[k].partials().clone(), -1, mean);
        double[] score = tape.addTangent(function, centred, new double[expected.length]);
        Vectors.addOuter(expected, weight * probabilities[k], score, score);
      }
    }
  }
}
