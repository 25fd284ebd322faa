package dev.jointly.internal.integrability;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.integrability.TailShapes.Rung;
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
 * Finds tails that make an integral finite: the mildest shape, on few variables and the least
 * trusted ones, with a coefficient that is proved to be enough.
 */
public final class TailRegulariser {
  private static final double STRONGEST = 1e9;
  private static final double WEAKEST = 1e-9;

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
  private final Map<Integer, TailShapes> ladders = new LinkedHashMap<>();

  /** How many more proofs may be spent on sparing variables. */
  private int spare;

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
    index = new Component(scope.live(byTrust), terms).byVariable();
    index.keySet().forEach(v -> ladders.put(v, TailShapes.of(v, local(List.of(v)), point, scope)));
    spare = 8 + 60_000 / (100 + terms.terms().size());
  }

  /**
   * The tails, or nothing if none were proved to work.
   *
   * @param byTrust the variables that are summed or integrated, the most trusted first
   * @param shielded how many of the first get a tail only if nothing else works
   * @param reference where the density was assembled; NaN for covariates
   */
  public static Optional<List<Tail>> find(
      Polynomial terms,
      List<Factor> tables,
      Algebra algebra,
      int[] byTrust,
      int shielded,
      double[] reference) {
    TailRegulariser taming = new TailRegulariser(terms, tables, algebra, byTrust, reference);
    return taming
        .on(Arrays.copyOfRange(byTrust, shielded, byTrust.length))
        .or(() -> taming.on(byTrust));
  }

  private Optional<List<Tail>> on(int[] candidates) {
    List<Integer> live = Arrays.stream(scope.live(candidates)).boxed().toList();
    Set<Map<Integer, Rung>> tried = new HashSet<>();
    for (int height = 0; height < TailShapes.RUNGS && !live.isEmpty(); height++) {
      Map<Integer, Rung> rungs = new LinkedHashMap<>();
      for (int v : live) {
        rungs.put(v, ladder(v).rung(height));
      }
      if (tried.add(Map.copyOf(rungs)) && works(rungs, STRONGEST)) {
        double threshold = threshold(rungs);
        double strength =
            threshold == 0 ? MODERATE : Math.max(CONCENTRATION * threshold, floor(rungs));
        thin(rungs, live, strength);
        lower(rungs, height, strength);
        return Optional.of(sized(rungs));
      }
    }
    return Optional.empty();
  }

  private TailShapes ladder(int variable) {
    return Objects.requireNonNull(ladders.get(variable));
  }

  private boolean works(Map<Integer, Rung> rungs, double strength) {
    Polynomial.Builder sum = new Polynomial.Builder().add(terms, 1);
    rungs.values().forEach(rung -> sum.add(scope.algebra().expand(rung.log(strength)), 1));
    return Propriety.of(sum.build(), tables, scope.algebra(), integrated).verdict()
        == Propriety.Verdict.PROPER;
  }

  /** Takes the tails off a group if they are not needed, and otherwise tries each half of it. */
  private void thin(Map<Integer, Rung> rungs, List<Integer> group, double strength) {
    Map<Integer, Rung> fewer = new LinkedHashMap<>(rungs);
    group.forEach(fewer::remove);
    if (spare-- > 0 && !fewer.isEmpty() && works(fewer, strength)) {
      group.forEach(rungs::remove);
    } else if (spare > 0 && group.size() > 1) {
      thin(rungs, group.subList(0, group.size() / 2), strength);
      thin(rungs, group.subList(group.size() / 2, group.size()), strength);
    }
  }

  private void lower(Map<Integer, Rung> rungs, int height, double strength) {
    for (int v : rungs.size() == 1 ? List.<Integer>of() : List.copyOf(rungs.keySet())) {
      for (int lower = 0; lower < height && spare-- > 0; lower++) {
        Map<Integer, Rung> milder = new LinkedHashMap<>(rungs);
        milder.put(v, ladder(v).rung(lower));
        if (works(milder, strength)) {
          rungs.putAll(milder);
          break;
        }
      }
    }
  }

  private double threshold(Map<Integer, Rung> rungs) {
    double low = WEAKEST;
    double high = works(rungs, WEAKEST) ? 0 : STRONGEST;
    while (high > 1.01 * low) {
      double middle = Math.sqrt(low * high);
      if (works(rungs, middle)) {
        high = middle;
      } else {
        low = middle;
      }
    }
    return high;
  }

  private List<Tail> sized(Map<Integer, Rung> rungs) {
    double threshold = threshold(rungs);
    double least = Math.max(MARGIN * threshold, floor(rungs));
    double strength =
        DoubleStream.iterate(least, weak -> 2 * weak)
            .limit(MAX_DOUBLINGS)
            .filter(enough -> !leaks(rungs, enough))
            .findFirst()
            .orElse(least);
    List<Tail> tails = new ArrayList<>();
    for (Map.Entry<Integer, Rung> entry : rungs.entrySet()) {
      Rung rung = entry.getValue();
      tails.add(
          new Tail(
              entry.getKey(),
              rung.shape(),
              TailShapes.rounded(strength * rung.unit(), 2, RoundingMode.UP),
              TailShapes.rounded(threshold * rung.unit(), 3, RoundingMode.UP)));
    }
    return tails;
  }

  private double floor(Map<Integer, Rung> rungs) {
    double steepest = 0;
    double[] at = point.clone();
    for (Map.Entry<Integer, Rung> entry : rungs.entrySet()) {
      at[entry.getKey()] = ladder(entry.getKey()).at(FAR);
      double effect = -entry.getValue().log(1).at(at);
      steepest = Math.max(steepest, Double.isNaN(effect) ? 1 : effect);
    }
    return Math.max(WEAKEST, MIN_EFFECT / steepest);
  }

  /** A finite integral can still have its mass far away. Looks for a higher peak out there. */
  private boolean leaks(Map<Integer, Rung> rungs, double strength) {
    for (int v : rungs.keySet().stream().limit(8).toList()) {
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
                  .map(rungs::get)
                  .filter(Objects::nonNull)
                  .map(rung -> rung.log(strength))
                  .toList());
      ToDoubleFunction<double[]> depth = at -> -local.at(at) - tails.at(at);
      Expression own = Objects.requireNonNull(rungs.get(v)).log(1);
      double[] at = point.clone();
      at[v] = ladder(v).at(0);
      double central =
          new WitnessMinimiser(scope).descend(depth, near, at, 2, Double.NEGATIVE_INFINITY);
      double rounding = 1e-14 * local.expression().magnitude(at);
      for (int side : new int[] {1, -1}) {
        double[] far = at.clone();
        for (double widths = FAR; widths <= 1024; widths *= 2) {
          far[v] = ladder(v).at(side * widths);
          // A tail that does not fall this way cannot help.
          if (own.at(far) < own.at(at)
              && new WitnessMinimiser(scope).descend(depth, near, far, 2, Double.NEGATIVE_INFINITY)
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
