package dev.jointly.internal.integrability;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.integrability.TailShapes.Penalty;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Finds tail penalties that make an integral finite: the slowest-growing shape, on few variables
 * and the least trusted ones, with a coefficient that is proved to be enough.
 */
public final class TailRegulariser {
  private static final double MAX_STRENGTH = 1e9;
  private static final double MIN_STRENGTH = 1e-9;

  /** At the threshold the variance is infinite, so the coefficient is this many times that. */
  private static final double MARGIN = 2;

  /** The least that a tail takes off the log density at {@link #FAR} widths from its centre. */
  private static final double MIN_EFFECT = 0.1;

  /** Sparing some variables may make the other tails this many times stronger. */
  private static final double CONCENTRATION = 2;

  /** Or this strong, if any strength would do for all of them together. */
  private static final double MODERATE = 0.25;

  private static final double FAR = 4;
  private static final int MAX_NEIGHBOURS = 40;
  private static final int MAX_DOUBLINGS = 16;

  private final Polynomial terms;
  private final List<Factor> tables;
  private final int[] integrated;
  private final ProofScope scope;
  private final double[] point;
  private final Map<Integer, List<Term>> index;
  private final Map<Integer, TailShapes> shapes = new LinkedHashMap<>();

  /** How many more proofs may be spent on sparing variables. */
  private int proofsLeft;

  private TailRegulariser(
      Polynomial terms, List<Factor> tables, Algebra algebra, int[] byTrust, double[] reference) {
    this.terms = terms;
    this.tables = tables;
    this.integrated = byTrust;
    scope = ProofScope.of(algebra, byTrust);
    point = reference.clone();
    new WitnessMinimiser(scope)
        .centre(
            IntStream.range(0, point.length).filter(v -> Double.isNaN(point[v])).toArray(), point);
    index = new Component(scope.numeric(byTrust), terms).byVariable();
    index.keySet().forEach(v -> shapes.put(v, TailShapes.of(v, local(List.of(v)), point, scope)));
    proofsLeft = 8 + 60_000 / (100 + terms.terms().size());
  }

  /**
   * The tails, or nothing if none were proved to work.
   *
   * @param byTrust the variables that are summed or integrated, the most trusted first
   * @param protectedCount how many of the first get a tail only if nothing else works
   * @param reference where the density was assembled; NaN for covariates
   */
  public static Optional<List<Tail>> find(
      Polynomial terms,
      List<Factor> tables,
      Algebra algebra,
      int[] byTrust,
      int protectedCount,
      double[] reference) {
    TailRegulariser regulariser = new TailRegulariser(terms, tables, algebra, byTrust, reference);
    return regulariser
        .on(Arrays.copyOfRange(byTrust, protectedCount, byTrust.length))
        .or(() -> regulariser.on(byTrust));
  }

  private Optional<List<Tail>> on(int[] candidates) {
    List<Integer> numeric = Arrays.stream(scope.numeric(candidates)).boxed().toList();
    Set<Map<Integer, Penalty>> tried = new HashSet<>();
    for (int rank = 0; rank < TailShapes.COUNT && !numeric.isEmpty(); rank++) {
      Map<Integer, Penalty> penalties = new LinkedHashMap<>();
      for (int v : numeric) {
        penalties.put(v, shapesOf(v).penalty(rank));
      }
      if (tried.add(Map.copyOf(penalties)) && isProper(penalties, MAX_STRENGTH)) {
        double threshold = threshold(penalties);
        double strength =
            threshold == 0 ? MODERATE : Math.max(CONCENTRATION * threshold, minStrength(penalties));
        prune(penalties, numeric, strength);
        weakenShapes(penalties, rank, strength);
        return Optional.of(withCoefficients(penalties));
      }
    }
    return Optional.empty();
  }

  private TailShapes shapesOf(int variable) {
    return Objects.requireNonNull(shapes.get(variable));
  }

  private boolean isProper(Map<Integer, Penalty> penalties, double strength) {
    Polynomial.Builder sum = new Polynomial.Builder().add(terms, 1);
    penalties
        .values()
        .forEach(penalty -> sum.add(scope.algebra().expand(penalty.log(strength)), 1));
    return Propriety.of(sum.build(), tables, scope.algebra(), integrated).verdict()
        == Propriety.Verdict.PROPER;
  }

  /**
   * Removes the penalties of a group if they are not needed, and otherwise tries each half of it.
   */
  private void prune(Map<Integer, Penalty> penalties, List<Integer> group, double strength) {
    Map<Integer, Penalty> fewer = new LinkedHashMap<>(penalties);
    group.forEach(fewer::remove);
    if (proofsLeft-- > 0 && !fewer.isEmpty() && isProper(fewer, strength)) {
      group.forEach(penalties::remove);
    } else if (proofsLeft > 0 && group.size() > 1) {
      prune(penalties, group.subList(0, group.size() / 2), strength);
      prune(penalties, group.subList(group.size() / 2, group.size()), strength);
    }
  }

  private void weakenShapes(Map<Integer, Penalty> penalties, int rank, double strength) {
    for (int v : penalties.size() == 1 ? List.<Integer>of() : List.copyOf(penalties.keySet())) {
      for (int lower = 0; lower < rank && proofsLeft-- > 0; lower++) {
        Map<Integer, Penalty> milder = new LinkedHashMap<>(penalties);
        milder.put(v, shapesOf(v).penalty(lower));
        if (isProper(milder, strength)) {
          penalties.putAll(milder);
          break;
        }
      }
    }
  }

  private double threshold(Map<Integer, Penalty> penalties) {
    double low = MIN_STRENGTH;
    double high = isProper(penalties, MIN_STRENGTH) ? 0 : MAX_STRENGTH;
    while (high > 1.01 * low) {
      double middle = Math.sqrt(low * high);
      if (isProper(penalties, middle)) {
        high = middle;
      } else {
        low = middle;
      }
    }
    return high;
  }

  private List<Tail> withCoefficients(Map<Integer, Penalty> penalties) {
    double threshold = threshold(penalties);
    double least = Math.max(MARGIN * threshold, minStrength(penalties));
    double strength =
        DoubleStream.iterate(least, weak -> 2 * weak)
            .limit(MAX_DOUBLINGS)
            .filter(enough -> !hasDistantMode(penalties, enough))
            .findFirst()
            .orElse(least);
    List<Tail> tails = new ArrayList<>();
    for (Map.Entry<Integer, Penalty> entry : penalties.entrySet()) {
      Penalty penalty = entry.getValue();
      tails.add(
          new Tail(
              entry.getKey(),
              penalty.shape(),
              TailShapes.rounded(strength * penalty.unit(), 2, RoundingMode.UP),
              TailShapes.rounded(threshold * penalty.unit(), 3, RoundingMode.UP)));
    }
    return tails;
  }

  private double minStrength(Map<Integer, Penalty> penalties) {
    double steepest = 0;
    double[] at = point.clone();
    for (Map.Entry<Integer, Penalty> entry : penalties.entrySet()) {
      at[entry.getKey()] = shapesOf(entry.getKey()).at(FAR);
      double effect = -entry.getValue().log(1).at(at);
      steepest = Math.max(steepest, Double.isNaN(effect) ? 1 : effect);
    }
    return Math.max(MIN_STRENGTH, MIN_EFFECT / steepest);
  }

  /** A finite integral can still have its mass far away. Looks for a higher peak out there. */
  private boolean hasDistantMode(Map<Integer, Penalty> penalties, double strength) {
    for (int v : penalties.keySet().stream().limit(8).toList()) {
      int[] near =
          Arrays.stream(local(List.of(v)).variables())
              .filter(u -> u != v && scope.integrated().test(u))
              .limit(MAX_NEIGHBOURS)
              .toArray();
      List<Integer> moving =
          IntStream.concat(IntStream.of(v), Arrays.stream(near)).boxed().toList();
      Polynomial local = local(moving);
      Expression tails =
          new Sum(
              moving.stream()
                  .map(penalties::get)
                  .filter(Objects::nonNull)
                  .map(penalty -> penalty.log(strength))
                  .toList());
      ToDoubleFunction<double[]> energy = at -> -local.at(at) - tails.at(at);
      Expression own = Objects.requireNonNull(penalties.get(v)).log(1);
      double[] at = point.clone();
      at[v] = shapesOf(v).at(0);
      double central =
          new WitnessMinimiser(scope)
              .coordinateDescent(energy, near, at, 2, Double.NEGATIVE_INFINITY);
      double rounding = 1e-14 * local.expression().magnitude(at);
      for (int side : new int[] {1, -1}) {
        double[] far = at.clone();
        for (double widths = FAR; widths <= 1024; widths *= 2) {
          far[v] = shapesOf(v).at(side * widths);
          // A tail that does not fall this way cannot help.
          if (own.at(far) < own.at(at)
              && new WitnessMinimiser(scope)
                      .coordinateDescent(energy, near, far, 2, Double.NEGATIVE_INFINITY)
                  < central - rounding) {
            return true;
          }
        }
      }
    }
    return false;
  }

  private Polynomial local(List<Integer> variables) {
    Polynomial.Builder sum = new Polynomial.Builder();
    variables.stream()
        .flatMap(v -> index.getOrDefault(v, List.of()).stream())
        .distinct()
        .forEach(sum::add);
    return sum.build();
  }
}
