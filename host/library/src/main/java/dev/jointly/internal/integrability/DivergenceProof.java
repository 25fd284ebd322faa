package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tries to prove an integral infinite. Some variables tend to their endpoints within a thin tube
 * about a curve, and the others stay near a point. If the log density plus the log of the tube's
 * volume is bounded below, infinitely many disjoint segments of the tube each hold a fixed mass.
 */
final class DivergenceProof {
  private static final int MAX_CANDIDATES = 6;
  private static final int MAX_SEARCHED = 40;
  private static final double[] RELATIVE_RATES = {1, 2, 0.5, 1.125, 0.875, 4, 0.25};

  private final Polynomial terms;
  private final ConvergenceProof convergence;
  private final ProofScope scope;
  private final WitnessMinimiser search;
  private final ProofBudget budget;
  private final Predicate<Map<Integer, Integer>> possible;
  private final double[] centre;

  /** The test says whether the tables allow some levels of the finite variables. */
  DivergenceProof(
      Polynomial terms,
      ConvergenceProof convergence,
      ProofScope scope,
      ProofBudget budget,
      Predicate<Map<Integer, Integer>> possible) {
    this.terms = terms;
    this.convergence = convergence;
    this.scope = scope;
    this.search = new WitnessMinimiser(scope);
    this.budget = budget;
    this.possible = possible;
    int[] all = terms.variables();
    centre = new double[all.length == 0 ? 0 : all[all.length - 1] + 1];
    search.centre(all, centre);
  }

  /** The direction of divergence, in words, if one is found. */
  Optional<String> find(int[] numeric) {

    List<Monomial> interactions =
        Stream.concat(convergence.undominated().stream(), convergence.critical().stream())
            .limit(MAX_CANDIDATES)
            .toList();

    Set<List<Integer>> groups = new LinkedHashSet<>();
    interactions.forEach(interaction ->
        groups.add(Arrays.stream(scope.numeric(interaction.variables())).boxed().toList()));
    groups.add(Arrays.stream(numeric).boxed().toList());
    groups.removeIf(group -> group.size() < 2);
    return first(
            convergence.unprovedVariables().stream()
                .limit(MAX_CANDIDATES)
                .flatMap(v -> convergence.endpoints(v).stream())
                .toList(),
            this::alongOneVariable)
        .or(() -> first(List.of(1, -1), sign -> alongDirection(convergence.failingDirection(sign))))
        .or(() -> first(List.copyOf(groups), this::alongGroup))
        .or(() -> first(List.of(0, 1, 2, 3), this::alongLeadingTerms));
  }

  private static <T> Optional<String> first(
      List<T> choices, Function<T, Optional<String>> attempt) {
    return choices.stream()
        .map(attempt)
        .filter(Optional::isPresent)
        .findFirst()
        .flatMap(found -> found);
  }

  private double[] centre() {
    return centre.clone();
  }

  private Optional<String> alongOneVariable(Endpoint end) {
    Polynomial local = terms.only(term -> term.monomial().mentions(v -> v == end.variable()));
    Map<Endpoint, AsymptoticSeries> move = Map.of(end, AsymptoticSeries.of(1, GrowthRate.T));
    AsymptoticSeries coordinate = end.coordinate(AsymptoticSeries.of(1, GrowthRate.T));
    return first(
        basePoints(local, move.keySet()),
        base -> {
          Asymptotics path = path(Map.of(end.variable(), coordinate), base);
          return budget.spend(local.terms().size())
                  && Endpoint.diverges(end.withJacobian(path.of(local)))
              ? witness(move.keySet(), local, base)
              : Optional.empty();
        });
  }

  /**
   * Values for the fixed variables: simple ones, and ones that maximise the density far along the
   * path.
   */
  private List<double[]> basePoints(Polynomial local, Set<Endpoint> ends) {
    Set<Integer> moving = ends.stream().map(Endpoint::variable).collect(Collectors.toSet());
    int[] others = Arrays.stream(local.variables()).filter(v -> !moving.contains(v)).toArray();
    List<double[]> basePoints = new ArrayList<>(List.of(centre()));
    SplittableRandom random = new SplittableRandom(others.length);
    for (int trial = 0;
        trial < 6 && others.length > 0 && budget.spend(others.length + centre.length / 100);
        trial++) {
      double[] point = centre();
      search.randomise(others, point, trial < 3 ? 5 : 20, random);
      if (trial % 2 == 1
          && others.length <= MAX_SEARCHED
          && budget.spend((long) others.length * local.terms().size())) {
        double[] far = point.clone();
        double distance = trial == 1 ? 1e2 : trial == 3 ? 1e8 : 1e30;
        ends.forEach(end ->
            far[end.variable()] =
                end.coordinate(end.isInfinite() ? distance : Math.min(distance, 1e12)));
        search.coordinateDescent(at -> -local.at(at), others, far, 2, -2 * Math.log(distance));
        Arrays.stream(others).forEach(v -> point[v] = far[v]);
      }
      basePoints.add(point);
    }
    return basePoints;
  }

  /**
   * Sends a group to each choice of endpoints, with its first variable at several relative rates.
   */
  private Optional<String> alongGroup(List<Integer> group) {
    Polynomial local = local(Set.copyOf(group));
    int choices = group.size() <= 3 ? 1 << group.size() : 2;
    return first(
        IntStream.range(0, choices).boxed().toList(),
        choice -> {
          List<Endpoint> ends = new ArrayList<>();
          for (int i = 0; i < group.size(); i++) {
            List<Endpoint> own = convergence.endpoints(group.get(i));
            ends.add(own.get((group.size() <= 3 ? choice >> i & 1 : choice) % own.size()));
          }
          List<double[]> basePoints = basePoints(local, Set.copyOf(ends));
          return first(
              Arrays.stream(RELATIVE_RATES).boxed().toList(),
              relativeRate -> {
                Map<Endpoint, AsymptoticSeries> moves = new LinkedHashMap<>();
                ends.forEach(end ->
                    moves.put(
                        end,
                        distance(
                            end,
                            AsymptoticSeries.of(
                                1, GrowthRate.T.pow(moves.isEmpty() ? relativeRate : 1)))));
                return first(
                    relativeRate == 1 ? basePoints : basePoints.subList(0, 1),
                    base -> divergesInTube(moves, local, base));
              });
        });
  }

  /** Sends each variable to an endpoint, with its Hᵢ at a given multiple of t. */
  private Optional<String> alongDirection(Map<Endpoint, Double> decayLevels) {
    Map<Endpoint, AsymptoticSeries> moves = new LinkedHashMap<>();
    decayLevels.forEach((end, decayLevel) -> {
      if (decayLevel > 1e-200) {
        moves.put(end, distance(end, AsymptoticSeries.of(decayLevel, GrowthRate.T)));
      }
    });
    Polynomial local =
        local(moves.keySet().stream().map(Endpoint::variable).collect(Collectors.toSet()));
    return moves.isEmpty()
        ? Optional.empty()
        : first(basePoints(local, moves.keySet()), base -> divergesInTube(moves, local, base));
  }

  /** Maximises the ratio of the critical terms to ΣHᵢ, from a seeded start. */
  private Optional<String> alongLeadingTerms(int seed) {
    Set<Monomial> critical = Set.copyOf(convergence.critical());
    Polynomial leading =
        terms.only(term ->
            critical.contains(term.monomial().only(atom -> scope.isUnbounded(atom.variable()))));
    int[] variables = leading.variables();
    List<TailDecay> decays =
        Arrays.stream(variables)
            .filter(scope::isUnbounded)
            .mapToObj(convergence::decay)
            .flatMap(Optional::stream)
            .toList();
    if (decays.isEmpty()
        || variables.length > MAX_SEARCHED
        || !budget.spend(20L * variables.length * leading.terms().size())) {
      return Optional.empty();
    }
    double[] point = centre();
    search.randomise(variables, point, 5, new SplittableRandom(seed));
    ToDoubleFunction<double[]> ratio =
        at -> -leading.at(at) / decays.stream().mapToDouble(decay -> decay.valueAt(at)).sum();
    search.coordinateDescent(ratio, variables, point, 30, -1.01);
    Map<Endpoint, Double> decayLevels = new LinkedHashMap<>();
    decays.forEach(decay -> decayLevels.put(decay.endAt(point), decay.valueAt(point)));
    return alongDirection(decayLevels);
  }

  private Polynomial local(Set<Integer> moving) {
    return terms.only(term -> term.monomial().mentions(moving::contains));
  }

  private AsymptoticSeries distance(Endpoint end, AsymptoticSeries level) {
    return convergence.decay(end.variable()).map(decay -> decay.distance(end, level)).orElse(level);
  }

  /**
   * Tries a tube that widens with the distance, and one that does not, which suits exponentials.
   */
  private Optional<String> divergesInTube(
      Map<Endpoint, AsymptoticSeries> moves, Polynomial local, double[] base) {
    return first(
        List.of(true, false),
        widening -> {
          if (!budget.spend(4L * (local.terms().size() + moves.size()))) {
            return Optional.empty();
          }
          Map<Integer, AsymptoticSeries> coordinates = new HashMap<>();
          AsymptoticSeries volume = AsymptoticSeries.ZERO;
          for (Map.Entry<Endpoint, AsymptoticSeries> move : moves.entrySet()) {
            Endpoint end = move.getKey();
            AsymptoticSeries distance = move.getValue();
            if (widening || !end.isInfinite()) {
              volume = volume.plus(SeriesFunctions.log(distance).times(end.isInfinite() ? 1 : -1));
              distance =
                  distance.times(
                      AsymptoticSeries.of(
                          new Interval(1, 1 + WitnessMinimiser.NEAR), GrowthRate.ONE));
            } else {
              distance =
                  distance.plus(
                      AsymptoticSeries.of(
                          new Interval(
                              0, scope.isContinuous(end.variable()) ? WitnessMinimiser.NEAR : 1),
                          GrowthRate.ONE));
            }
            coordinates.put(end.variable(), end.coordinate(distance));
          }
          return path(coordinates, base).of(local).plus(volume).isBoundedBelow()
              ? witness(moves.keySet(), local, base)
              : Optional.empty();
        });
  }

  private Asymptotics path(Map<Integer, AsymptoticSeries> moving, double[] base) {
    return new Asymptotics(v -> {
      AsymptoticSeries coordinate = moving.get(v);
      // A parameter is some number, of which nothing is known.
      return coordinate != null
          ? coordinate
          : AsymptoticSeries.of(
              scope.isParameter(v) ? Interval.ALL : search.neighbourhood(v, base[v]),
              GrowthRate.ONE);
    });
  }

  /** The path in words, unless the density is 0 at the fixed variables' values. */
  private Optional<String> witness(Set<Endpoint> ends, Polynomial local, double[] base) {
    Set<Integer> moving = ends.stream().map(Endpoint::variable).collect(Collectors.toSet());
    Polynomial rest = terms.only(term -> !term.monomial().mentions(moving::contains));
    int[] held =
        Arrays.stream(local.variables())
            .filter(v -> !moving.contains(v) && !scope.isParameter(v))
            .toArray();
    Map<Integer, Integer> levels = new HashMap<>();
    Arrays.stream(held).filter(scope::isFinite).forEach(v -> levels.put(v, (int) base[v]));
    if (!Double.isFinite(rest.at(base)) || !possible.test(levels)) {
      return Optional.empty();
    }
    List<String> words = ends.stream().map(end -> end.describe(scope.variables())).toList();

    return Optional.of(
        "the density does not fall off fast enough as "
            + Words.list(words)
            + (held.length == 0 ? "" : ", with " + scope.describe(held, base)));
  }
}
