package dev.jointly.internal.repair;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.numerics.LineSearch;
import dev.jointly.internal.numerics.Vectors;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Minimises a sum of {@link TableDivergence}s by a truncated Newton method: Fisher scoring with
 * Levenberg–Marquardt damping, each step solved by preconditioned conjugate gradients. No matrix is
 * formed, so a step is linear in the cells.
 */
final class DivergenceDescent {
  private static final long MAX_CELLS_READ = 1L << 32;
  private static final int MAX_ROUNDS = 500;
  private static final int STEPS_PER_ROUND = 200;
  private static final double VANISHING = 1e-6;

  private static final double GRADIENT_TOLERANCE = 1e-11;
  private static final double MIN_DAMPING = 1e-12;

  /** Where the minimum lies at a probability of 0, only the divergence itself stops changing. */
  private static final int MAX_STALLED_STEPS = 8;

  private final List<TableDivergence> terms;
  private final int[] classes;
  private double[] logWeights;
  private double damping = 1e-3;
  private long cellsRead;

  private DivergenceDescent(List<TableDivergence> terms, int[] classes) {
    this.terms = terms;
    this.classes = classes;
    logWeights =
        Arrays.stream(classes).mapToDouble(c -> c < 0 ? Double.NEGATIVE_INFINITY : 0).toArray();
  }

  /** The log weights at the minimum. They are comparable within each class of the support. */
  static double[] minimise(List<TableDivergence> terms, int[] classes) {
    DivergenceDescent descent = new DivergenceDescent(terms, classes);
    boolean partial = terms.stream().anyMatch(TableDivergence::isPartial);
    for (int round = 0; round < MAX_ROUNDS; round++) {
      boolean converged = descent.descend(partial ? 1e-11 : 1e-14);
      if (!(partial && descent.dropVanishing()) && converged) {
        return descent.logWeights;
      }
    }
    throw notConverged();
  }

  /**
   * Partial conditionals can drive a state towards probability 0, which no finite step reaches.
   * Puts such states there, and says whether there were any.
   */
  private boolean dropVanishing() {
    int bins = 1 + Arrays.stream(classes).max().orElseThrow();
    double[] totals = LogSumExp.byGroup(logWeights, state -> classes[state], bins);
    double threshold = Math.log(VANISHING / classes.length);
    BitSet kept = new BitSet();
    IntStream.range(0, logWeights.length)
        .filter(s -> classes[s] >= 0 && logWeights[s] - totals[classes[s]] > threshold)
        .forEach(kept::set);
    for (int previousRho = -1; previousRho < kept.cardinality(); ) {
      previousRho = kept.cardinality();
      checkWork();
      terms.forEach(term -> term.complete(kept));
    }
    long live = Arrays.stream(logWeights).filter(Double::isFinite).count();
    Arrays.setAll(logWeights, s -> kept.get(s) ? logWeights[s] : Double.NEGATIVE_INFINITY);
    return kept.cardinality() < live;
  }

  /**
   * Takes a round of steps, and says whether they converged or stalled below this relative gain.
   */
  private boolean descend(double minRelativeGain) {
    double value = evaluate(logWeights);
    for (int step = 0, stalled = 0; stalled < MAX_STALLED_STEPS; step++) {
      double[] gradient = new double[logWeights.length];
      double[] scale = new double[logWeights.length];
      terms.forEach(term -> term.addGradient(gradient, scale));
      double maxRelativeGradient = 0;
      for (int state = 0; state < scale.length; state++) {
        scale[state] = Math.max(scale[state], Double.MIN_NORMAL);
        maxRelativeGradient =
            Math.max(maxRelativeGradient, Math.abs(gradient[state]) / scale[state]);
      }
      if (maxRelativeGradient <= GRADIENT_TOLERANCE) {
        break;
      }
      if (step == STEPS_PER_ROUND) {
        return false;
      }
      double next = advance(conjugateGradients(gradient, scale), gradient, value);
      stalled = value - next > minRelativeGain * value ? 0 : stalled + 1;
      value = next;
    }
    return true;
  }

  /** Takes a step, adapts the Levenberg–Marquardt damping, and returns the new divergence. */
  private double advance(double[] direction, double[] gradient, double value) {
    double[] trial = new double[logWeights.length];
    Optional<LineSearch.Step<Double>> step =
        LineSearch.backtrack(
            1,
            -Vectors.dot(gradient, direction),
            1e-14 * value,
            length -> {
              Arrays.setAll(trial, state -> logWeights[state] + length * direction[state]);
              return evaluate(trial);
            },
            divergence -> value - divergence);
    if (step.isEmpty()) {
      damping = 1;
      return evaluate(logWeights);
    }
    logWeights = trial;
    damping = Math.clamp(step.get().length() == 1 ? damping / 4 : damping * 8, MIN_DAMPING, 1);
    return step.get().point();
  }

  /** Solves (H + damping·scale)·x = −gradient to three digits, preconditioned by the scale. */
  private double[] conjugateGradients(double[] gradient, double[] scale) {
    double[] solution = new double[gradient.length];
    double[] residual = Arrays.stream(gradient).map(g -> -g).toArray();
    double[] preconditioned = new double[gradient.length];
    double[] conjugate = new double[gradient.length];
    double[] product = new double[gradient.length];
    double target = 0;
    double previousRho = Double.POSITIVE_INFINITY;
    for (int i = 0; i < 10 + 2 * gradient.length; i++) {
      Arrays.setAll(preconditioned, s -> residual[s] / scale[s]);
      double rho = Vectors.dot(residual, preconditioned);
      target = i == 0 ? 1e-6 * rho : target;
      if (rho <= target) {
        break;
      }
      double beta = rho / previousRho;
      previousRho = rho;
      Arrays.setAll(conjugate, s -> preconditioned[s] + beta * conjugate[s]);
      Arrays.setAll(product, s -> damping * scale[s] * conjugate[s]);
      checkWork();
      terms.forEach(term -> term.addInformationTimes(conjugate, product));
      double length = rho / Vectors.dot(conjugate, product);
      if (!Double.isFinite(length) || length <= 0) {
        break;
      }
      Arrays.setAll(solution, s -> solution[s] + length * conjugate[s]);
      Arrays.setAll(residual, s -> residual[s] - length * product[s]);
    }
    return solution;
  }

  private double evaluate(double[] point) {
    checkWork();
    return terms.stream().mapToDouble(term -> term.evaluate(point)).sum();
  }

  private void checkWork() {
    cellsRead += (long) logWeights.length * terms.size();
    if (cellsRead > MAX_CELLS_READ) {
      throw notConverged();
    }
  }

  private static NoAnswerException notConverged() {
    return new NoAnswerException(
        "the search for the nearest joint had not converged at its limit; try --order instead");
  }
}
