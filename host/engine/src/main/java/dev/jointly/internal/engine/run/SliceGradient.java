package dev.jointly.internal.engine.run;

import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.engine.plan.GradientLayout;
import dev.jointly.internal.engine.plan.GradientLayout.MirrorImage;
import dev.jointly.internal.engine.plan.Step;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Workspace;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the factors' marginals within one slice. Every sum here is of terms that are not
 * negative.
 */
final class SliceGradient {
  /** Where each entry of a 2 × 2 table lies in its transpose. */
  private static final int[] TRANSPOSE = {0, 2, 1, 3};

  private final FactorGraph graph;
  private final GradientLayout layout;
  private final LeafTables leaves;
  private final Workspace workspace;
  private final double[] marginals;
  private double[] weights = {};
  private double[] partial = {};

  /** Adds into {@code marginals}. */
  SliceGradient(Job job, LeafTables leaves, Workspace workspace, double[] marginals) {
    this.leaves = leaves;
    this.workspace = workspace;
    this.marginals = marginals;
    graph = job.graph();
    layout = job.program().gradient();
  }

  /**
   * Each factor is read once the axes before its first and after its last have been summed out, so
   * all of them together take a few passes over the table.
   */
  void add(Step.FactorMarginals step, ScaledTable table, @Nullable ScaledTable adjoint) {
    int size = Math.toIntExact(table.size);
    double total = readWeights(table, adjoint, size);
    int[] variables = step.variables();
    int[] levels = graph.levels();
    for (int i = 0, first = 0; i < step.factors().length && total > 0; ) {
      for (; first < step.firsts()[i]; first++) {
        size = sumOutSlowest(size, levels[variables[first]]);
      }
      double[] source = weights;
      for (int end = variables.length, count = size;
          i < step.factors().length && step.firsts()[i] == first;
          i++) {
        int run = 1;
        while (end > step.ends()[i]) {
          run *= levels[variables[--end]];
        }
        if (run > 1) {
          count /= run;
          source = sumRuns(source, count, run);
        }
        scatter(step.factors()[i], variables, first, end, source, count, 1 / total);
      }
    }
  }

  /** Reads a table times its adjoint, on any scale, and returns the sum. */
  private double readWeights(ScaledTable table, @Nullable ScaledTable adjoint, int size) {
    if (size > weights.length) {
      weights = new double[size];
      partial = new double[size];
    }
    double[] own = weights;
    double[] others = partial;
    if (adjoint != null) {
      TableProducts.ensureRange(adjoint, table, size);
      workspace.read(adjoint.start, others, size);
    }
    workspace.read(table.start, own, size);
    if (table.domain == Domain.LINEAR && adjoint != null) {
      for (int i = 0; i < size; i++) {
        own[i] *= others[i];
      }
    } else if (table.domain == Domain.LOG) {
      for (int i = 0; adjoint != null && i < size; i++) {
        own[i] += others[i];
      }
      exponentiate(Arrays.copyOf(own, size), own);
    }
    return sum(own, 0, size);
  }

  /**
   * Writes the probabilities that some log weights stand for, or zeros if no weight is above zero.
   */
  static void exponentiate(double[] logs, double[] probabilities) {
    boolean possible = Arrays.stream(logs).anyMatch(Double::isFinite);
    double[] own = possible ? LogSumExp.softmax(logs) : new double[logs.length];
    System.arraycopy(own, 0, probabilities, 0, own.length);
  }

  /** Pairwise summation, on runs with four partial sums that do not wait for each other. */
  private static double sum(double[] terms, int from, int to) {
    if (to - from > 256) {
      int middle = (from + to) >>> 1;
      return sum(terms, from, middle) + sum(terms, middle, to);
    }
    double a = 0;
    double b = 0;
    double c = 0;
    double d = 0;
    for (; from + 3 < to; from += 4) {
      a += terms[from];
      b += terms[from + 1];
      c += terms[from + 2];
      d += terms[from + 3];
    }
    for (; from < to; from++) {
      a += terms[from];
    }
    return (a + b) + (c + d);
  }

  private int sumOutSlowest(int size, int levels) {
    double[] own = weights;
    int rest = size / levels;
    for (int start = rest; start < size; start += rest) {
      for (int i = 0; i < rest; i++) {
        own[i] += own[start + i];
      }
    }
    return rest;
  }

  private double[] sumRuns(double[] source, int count, int run) {
    for (int i = 0; i < count; i++) {
      partial[i] = sum(source, i * run, (i + 1) * run);
    }
    return partial;
  }

  /**
   * Adds a table over the variables from {@code first} up to {@code end} to a factor's marginal.
   */
  private void scatter(
      int factor, int[] variables, int first, int end, double[] source, int count, double scale) {
    int[] scope = graph.factors().get(factor).variables();
    int start = layout.offsets()[factor];
    MirrorImage image = layout.images()[factor];
    if (image == MirrorImage.NONE && Arrays.equals(scope, 0, scope.length, variables, first, end)) {
      for (int i = 0; i < count; i++) {
        marginals[start + i] += scale * source[i];
      }
      return;
    }
    int[] entries = leaves.locate(scope, variables, first, end, count);
    for (int i = 0; i < count; i++) {
      add(start, image, entries[i], scale * source[i]);
    }
  }

  /** Adds the marginals of some factors, from weights on any scale over all of their variables. */
  void addSite(int[] factors, int[] variables, double[] own) {
    double total = sum(own, 0, own.length);
    for (int i = 0; i < factors.length && total > 0; i++) {
      scatter(factors[i], variables, 0, variables.length, own, own.length, 1 / total);
    }
  }

  /** Adds the marginal of a link, given with the variable {@code slower} as its first axis. */
  void addLink(int factor, int slower, double[] probabilities) {
    boolean same = graph.factors().get(factor).variables()[0] == slower;
    for (int i = 0; i < 4; i++) {
      add(
          layout.offsets()[factor],
          layout.images()[factor],
          same ? i : TRANSPOSE[i],
          probabilities[i]);
    }
  }

  private void add(int start, MirrorImage image, int entry, double probability) {
    marginals[start + entry] += probability;
    if (image != MirrorImage.NONE) {
      marginals[start + (image == MirrorImage.SAME ? entry : TRANSPOSE[entry])] += probability;
    }
  }
}
