package dev.jointly.internal.compatibility;

import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Landmarks;
import dev.jointly.variable.Range;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Seeded points at which formulas may differ: over many scales, at the formulas' own constants, and
 * where the conditionals put their mass. They can show a conflict, and never prove agreement.
 */
final class WitnessSearch {
  private static final int LANDMARK_TRIALS = 384;
  private static final int SWEEPS = 512;
  private static final int MAX_SAMPLED_VARIABLES = 24;
  private static final double FURTHEST_COUNT = 1e6;

  /** The most searches that go beyond the plain samples, so that large models stay quick. */
  private static final int MAX_THOROUGH = 32;

  private final ConditionalSet set;
  private final Variables variables;
  private final SamplePoints samples;
  private final double[] point;
  private int searches;

  WitnessSearch(ConditionalSet set, SamplePoints samples) {
    this.set = set;
    this.variables = set.variables();
    this.samples = samples;
    point = new double[variables.size()];
    Arrays.setAll(point, samples::centre);
  }

  /**
   * The first result of a test, which may read the point and change it within the scope.
   *
   * @param terms those whose constants and levels guide the search
   */
  <T> Optional<T> find(List<Monomial> terms, int[] scope, Function<double[], Optional<T>> test) {
    Optional<T> found = Optional.empty();
    for (int sample = 0; sample < SamplePoints.COUNT && found.isEmpty(); sample++) {
      samples.move(point, scope, sample);
      found = test.apply(point);
    }
    if (found.isPresent() || ++searches > MAX_THOROUGH) {
      return found;
    }
    SplittableRandom random = new SplittableRandom(0);
    Expression all = new Sum(terms.stream().map(Monomial::expression).toList());
    for (int trial = 0; trial < LANDMARK_TRIALS + 8 * terms.size() && found.isEmpty(); trial++) {
      samples.move(point, scope, trial % SamplePoints.NEAR);
      Monomial term = terms.get(trial / 4 % terms.size());
      activate(term, point);
      Expression formula = trial % 4 == 3 && trial < LANDMARK_TRIALS ? all : term.expression();
      Landmarks.approach(formula, scope, variables, point, random);
      found = test.apply(point);
    }
    return found.or(() -> metropolisWithinGibbs(scope, test, random));
  }

  /** Whether a test holds at one of the samples that are near y⁰. */
  boolean isNear(int[] scope, Predicate<double[]> test) {
    for (int sample = 0; sample < SamplePoints.NEAR; sample++) {
      samples.move(point, scope, sample);
      if (test.test(point)) {
        return true;
      }
    }
    return false;
  }

  /** Moves the finite variables of a term to levels at which it is not 0. */
  static void activate(Monomial term, double[] point) {
    for (int i = 0; i < term.size(); i++) {
      if (term.atom(i) instanceof Atom.Table(int v, double[] values, String _)) {
        while (values[(int) point[v]] == 0) {
          point[v] = (point[v] + 1) % values.length;
        }
      }
    }
  }

  /**
   * Metropolis within Gibbs, with steps of every scale, on these variables and their neighbours.
   */
  private <T> Optional<T> metropolisWithinGibbs(
      int[] scope, Function<double[], Optional<T>> test, SplittableRandom random) {
    Map<Integer, Expression> densities = new LinkedHashMap<>();
    Deque<Integer> waiting = new ArrayDeque<>(Arrays.stream(scope).boxed().toList());
    while (!waiting.isEmpty() && densities.size() < MAX_SAMPLED_VARIABLES) {
      int v = waiting.removeFirst();
      for (Conditional conditional : set.conditionals()) {
        if (!densities.containsKey(v) && Tables.indexOf(conditional.block(), v) >= 0) {
          Expression density = new Sum(conditional.pending());
          densities.put(v, density);
          Arrays.stream(density.variables()).forEach(waiting::addLast);
        }
      }
    }
    double[] state = new double[point.length];
    Arrays.setAll(state, samples::centre);
    Optional<T> found = Optional.empty();
    for (int sweep = 0; sweep < SWEEPS && found.isEmpty(); sweep++) {
      densities.forEach((v, density) -> update(v, density, state, random));
      for (int v : scope) {
        point[v] = state[v];
        if (!densities.containsKey(v) || variables.get(v).isFinite()) {
          samples.move(point, new int[] {v}, sweep % SamplePoints.COUNT);
        }
      }
      found = test.apply(point);
    }
    return found;
  }

  private void update(int v, Expression density, double[] state, SplittableRandom random) {
    if (!(variables.get(v).domain() instanceof Range range)) {
      state[v] = random.nextInt(variables.levels()[v]);
      return;
    }
    double current = density.at(state);
    // Java code may take time in proportion to a count.
    double upper = range.whole() && density.hasCode() ? FURTHEST_COUNT : Double.MAX_VALUE;
    int maxExponent = Math.getExponent(1 + Math.abs(state[v])) + 4;
    for (int power = maxExponent - 28; power <= maxExponent; power += 4) {
      double old = state[v];
      double step = Math.scalb(random.nextGaussian(), power + random.nextInt(4));
      state[v] = old + (range.whole() ? Math.rint(step) : step);
      boolean inside = state[v] >= range.low() && state[v] <= Math.min(range.high(), upper);
      double proposed = inside ? density.at(state) : Double.NaN;
      if (Double.isFinite(proposed)
          && (Double.isNaN(current) || proposed - current > -random.nextExponential())) {
        current = proposed;
      } else {
        state[v] = old;
      }
    }
  }
}
