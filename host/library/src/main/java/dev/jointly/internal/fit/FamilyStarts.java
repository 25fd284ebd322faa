package dev.jointly.internal.fit;

import dev.jointly.error.NoJointException;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.compiled.family.FreeParameters;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Family;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The points from which a family's likelihood is climbed, in its {@link FamilyCoordinates}. */
final class FamilyStarts {
  /** The random starts share this many values of the data, within the bounds below. */
  private static final int SEARCH_EFFORT = 1 << 12;

  private static final int MIN_STARTS = 12;
  private static final int MAX_STARTS = 48;

  /** The most points at which a parameter is tried as a location. */
  private static final int LOCATION_DRAWS = 384;

  /** Standard errors so many times those at a known maximum are taken for a plateau. */
  private static final double PLATEAU = 1e4;

  /** So many of their ends, whose values differ by more than the second, are climbed exactly. */
  private static final int MAX_CANDIDATES = 3;

  private static final double SAME_MAXIMUM = 0.02;

  /** By how much a pseudo-likelihood may understate the lead of one maximum over another. */
  private static final double MAX_DEFICIT = 5;

  /** Residuals below this share of the range are taken for none. */
  private static final double EXACT_FIT = 1e-8;

  /** A parameter that shares a function with a column. */
  private record Inner(int parameter, FamilyRows.Summary column) {}

  private final ConditionalSet set;
  private final FreeParameters parameters;
  private final FamilyCoordinates coordinates;
  private final FamilyRows rows;
  private final Budget budget;
  private @Nullable FamilyPseudoLikelihood pseudo;
  private @Nullable List<Polynomial> logs;

  FamilyStarts(
      ConditionalSet set,
      FreeParameters parameters,
      FamilyCoordinates coordinates,
      FamilyRows rows,
      Budget budget) {
    this.set = set;
    this.parameters = parameters;
    this.coordinates = coordinates;
    this.rows = rows;
    this.budget = budget;
  }

  private List<Polynomial> logs() {
    if (logs == null) {
      logs = Expanded.of(set).terms();
    }
    return logs;
  }

  private FamilyPseudoLikelihood pseudo() {
    if (pseudo == null) {
      pseudo = new FamilyPseudoLikelihood(set, parameters.all(), rows, budget);
    }
    return pseudo;
  }

  /** The model of independence: each normal at its column's mean and sd, and every slope at 0. */
  double[] independence() {
    int[] free = coordinates.free();
    double[] sums = new double[set.variables().size()];
    int[] counts = new int[sums.length];
    for (Conditional conditional : set.conditionals()) {
      Map<String, Expression> keys = conditional.family().map(Family::arguments).orElse(Map.of());
      for (int i = 1; i <= conditional.block().length; i++) {
        FamilyRows.Summary seen = rows.summary(conditional.block()[i - 1]);
        Expression mean = keys.getOrDefault("mean", keys.get("mean[" + i + "]"));
        for (int v : mean == null ? new int[0] : mean.variables()) {
          if (coordinates.isIntercept(v)) {
            sums[v] += seen.mean();
            counts[v]++;
          }
        }
        for (String key : List.of("sd", "variance", "covariance[" + i + "," + i + "]")) {
          Expression spread = keys.get(key);
          if (spread != null && spread.variables().length == 1) {
            // One row, as for a map, has no spread of its own.
            double sd = seen.sd() == 0 ? 1 : seen.sd();
            int v = spread.variables()[0];
            sums[v] += closest(spread, sd, key.equals("sd") ? sd : sd * sd);
            counts[v]++;
          }
        }
      }
    }
    return IntStream.of(free)
        .mapToDouble(v ->
            counts[v] == 0
                ? 0
                : coordinates.isPositive(v) ? Math.log(sums[v] / counts[v]) : sums[v] / counts[v])
        .toArray();
  }

  /** Of the usual ways to write a spread with one parameter, the value that comes nearest. */
  private double closest(Expression spread, double sd, double target) {
    double[] point = new double[set.variables().size()];
    int v = spread.variables()[0];
    double best = sd;
    double least = Double.POSITIVE_INFINITY;
    for (double value :
        new double[] {sd, sd * sd, Math.log(sd), 2 * Math.log(sd), 1 / sd, 1 / (sd * sd)}) {
      point[v] = value;
      double miss = Math.abs(Math.log(spread.at(point) / target));
      if (miss < least && (value > 0 || !coordinates.isPositive(v))) {
        least = miss;
        best = value;
      }
    }
    return best;
  }

  private List<NormalConditional> normals() {
    return set.conditionals().stream()
        .flatMap(c -> NormalConditional.of(c, set.variables()).stream())
        .toList();
  }

  /** Starts near the pseudo-likelihood estimate. Values that were given come before those. */
  Stream<double[]> nearPseudoLikelihood(Given given) {
    List<double[]> plain = new ArrayList<>(plain(given));
    plain.add(independence());
    plain.addAll(oneAtATime(given));
    Stream<double[]> fitted =
        Stream.of(plain)
            .flatMap(points ->
                Stream.concat(firstPseudoMaximum(points), fromLocations(given))
                    .reduce((one, other) -> other.value() > one.value() + MAX_DEFICIT ? other : one)
                    .stream())
            .flatMap(found -> weakened(found.origin()));
    return given.fixed().length > 0
        ? Stream.concat(plain.stream(), fitted)
        : Stream.concat(fitted, plain.stream());
  }

  private Stream<Whitening> firstPseudoMaximum(List<double[]> starts) {
    return starts.stream()
        .map(point -> requireResiduals(pseudo().separately(coordinates.point(point))))
        .flatMap(point -> pseudoMaximum(point).stream())
        .limit(1);
  }

  /**
   * A parameter that shares a function with a variable may be its location or its scale, and from 0
   * or 1 the climb then strays onto a plateau. So such parameters are tried at seeded combinations
   * of that column's centre and spread, and the best of those points are climbed.
   */
  private Stream<Whitening> fromLocations(Given given) {
    int[] free = given.free(parameters.free());
    List<Inner> inner = new ArrayList<>();
    for (int y : rows.modelled()) {
      for (int v : Tables.shared(free, sharingFunction(y))) {
        inner.add(new Inner(v, rows.summary(y)));
      }
    }
    SplittableRandom random = new SplittableRandom(1);
    TreeMap<Double, double[]> ranked = new TreeMap<>();
    for (int draw = 0; draw < Math.min(LOCATION_DRAWS, 24 * inner.size() * inner.size()); draw++) {
      double[] point = given.point().clone();
      IntStream.of(free).forEach(v -> point[v] = coordinates.isPositive(v) ? 1 : random.nextInt(2));
      Collections.shuffle(inner, random);
      // One location, or the two of a mixture's components.
      int locations = 1 + draw % 2;
      for (int k = 0; k < inner.size(); k++) {
        FamilyRows.Summary seen = inner.get(k).column;
        double spread = seen.sd() / locations;
        double[] others = {0, 0.5, 1, spread, spread};
        point[inner.get(k).parameter] =
            k < locations
                ? seen.mean() + (2 * k + 1 - locations) * seen.sd()
                : others[random.nextInt(others.length)];
      }
      double value =
          pseudo().in(coordinates).at(coordinates.coordinates(point), new double[0][]).value();
      if (ranked.subMap(value - SAME_MAXIMUM, value + SAME_MAXIMUM).isEmpty()) {
        ranked.put(value, point);
      }
    }
    return ranked.descendingMap().values().stream()
        .limit(MAX_CANDIDATES)
        .flatMap(point -> pseudoMaximum(point).stream());
  }

  /** The variables of the terms in which a number shares a function with a parameter. */
  private int[] sharingFunction(int y) {
    return set.variables().get(y).isFinite()
        ? new int[0]
        : logs().stream()
            .flatMap(log -> log.terms().stream())
            .map(term -> term.monomial().only(atom -> atom.variables().length > 1))
            .filter(mixed -> mixed.mentions(v -> v == y))
            .flatMapToInt(mixed -> IntStream.of(mixed.variables()))
            .distinct()
            .sorted()
            .toArray();
  }

  /** Starts that owe nothing to the data. */
  List<double[]> plain(Given given) {
    return DoubleStream.of(0, 1, 0.1, -0.1, -1)
        .mapToObj(value -> {
          double[] point = given.point().clone();
          for (int v : given.free(parameters.free())) {
            point[v] = coordinates.isPositive(v) ? 1 : value;
          }
          return coordinates.coordinates(point);
        })
        .toList();
  }

  /** Starts with all but one parameter at 0, as p = a + b·z needs if z is large. */
  private List<double[]> oneAtATime(Given given) {
    int[] free = given.free(parameters.free());
    return IntStream.of(free)
        .limit(MIN_STARTS)
        .mapToObj(chosen -> {
          double[] point = given.point().clone();
          for (int v : free) {
            point[v] = coordinates.isPositive(v) ? 1 : v == chosen ? 0.5 : 0;
          }
          return coordinates.coordinates(point);
        })
        .toList();
  }

  /** With no constraint to stop it, a normal that fits every row exactly has no least spread. */
  private double[] requireResiduals(double[] point) {
    OptionalInt spread = smallSpread(point, EXACT_FIT);
    if (parameters.determined().isEmpty() && spread.isPresent() && rows.incomplete() == 0) {
      throw new NoJointException(
          "there is no finite estimate: the mean fits every row to eight digits, so %s falls to 0; drop terms"
              .formatted(set.variables().get(spread.getAsInt()).name()));
    }
    return point;
  }

  /** A normal's lone spread, if its sd at a point is at most this share of the column's range. */
  OptionalInt smallSpread(double[] point, double share) {
    return normals().stream()
        .filter(normal -> {
          FamilyRows.Summary seen = rows.summary(normal.response());
          return normal.loneSpread() >= 0
              && Math.pow(point[normal.loneSpread()], 1 / normal.power())
                  <= share * (seen.max() - seen.min());
        })
        .mapToInt(NormalConditional::loneSpread)
        .findFirst();
  }

  /**
   * The highest maxima of the pseudo-likelihood, but for the one that a point leads to.
   *
   * @param plateaus whether to keep the ends of climbs that ran off along a plateau, where
   *     quadrature is at its slowest
   */
  List<double[]> otherPseudoMaxima(Whitening first, boolean plateaus) {
    double[] known = first.origin();
    SplittableRandom random = new SplittableRandom(1);
    int count = Math.clamp(SEARCH_EFFORT / rows.known(), MIN_STARTS, MAX_STARTS);
    double[] point = coordinates.point(known);
    double value = pseudoMaximum(point).map(Whitening::value).orElse(-Double.MAX_VALUE);
    TreeMap<Double, double[]> ends = new TreeMap<>(Map.of(value, known));
    for (int start = 0; start < count; start++) {
      pseudoMaximum(pseudo().separately(randomPoint(random, point)))
          .filter(end -> plateaus || !isPlateau(end, first))
          .filter(
              end -> ends.subMap(end.value() - SAME_MAXIMUM, end.value() + SAME_MAXIMUM).isEmpty())
          .ifPresent(end -> ends.put(end.value(), end.origin()));
    }
    ends.remove(value);
    return ends.tailMap(value - MAX_DEFICIT, true).descendingMap().values().stream()
        .limit(MAX_CANDIDATES)
        .toList();
  }

  private static boolean isPlateau(Whitening end, Whitening known) {
    return (end.conditioning() == Whitening.Conditioning.SINGULAR
            && known.conditioning() != Whitening.Conditioning.SINGULAR)
        || IntStream.range(0, end.axes().length)
            .anyMatch(k -> end.axes()[k][k] > PLATEAU * known.axes()[k][k]);
  }

  /** Parameters of any likely size, or with values from the data, as a location has. */
  private double[] randomPoint(SplittableRandom random, double[] known) {
    double[] point = known.clone();
    double[] row = Given.none(set.variables()).point();
    for (int v : parameters.all()) {
      rows.rows().load(random.nextInt(rows.rows().size()), row);
      double[] cells = DoubleStream.of(row).filter(Double::isFinite).toArray();
      double value =
          switch (random.nextInt(3)) {
            case 0 -> cells[random.nextInt(cells.length)];
            case 1 -> known[v] * random.nextGaussian(0, 2);
            default -> random.nextGaussian() * Math.pow(10, random.nextDouble(-2, 2));
          };
      point[v] = !coordinates.isPositive(v) ? value : value == 0 ? 1 : Math.abs(value);
    }
    return point;
  }

  /** Where the pseudo-likelihood leads from some parameters, if it has a value there. */
  private Optional<Whitening> pseudoMaximum(double[] point) {
    return Whitening.at(pseudo().in(coordinates), coordinates.coordinates(point))
        .map(Whitening::approach);
  }

  /** A start that may have no joint, and then the same with interactions weakened or reversed. */
  Stream<double[]> weakened(double[] start) {
    return withInteractions(start, 1, 0.8, 0.5, 0.1, -0.1, 0);
  }

  /** A start with its interactions multiplied by each of some numbers. */
  Stream<double[]> withInteractions(double[] start, double... shares) {
    BitSet interactions = onlyIn(modelled -> modelled.length > 1);
    return DoubleStream.of(shares)
        .limit(interactions.isEmpty() ? 1 : shares.length)
        .mapToObj(share ->
            IntStream.range(0, start.length)
                .mapToDouble(k -> start[k] * (interactions.get(parameters.free()[k]) ? share : 1))
                .toArray());
  }

  /** The parameters that appear in some terms, and only in those whose modelled variables pass. */
  BitSet onlyIn(Predicate<int[]> test) {
    BitSet passing = new BitSet();
    BitSet failing = new BitSet();
    for (Polynomial log : logs()) {
      for (Term term : log.terms()) {
        int[] scope = term.monomial().variables();
        int[] modelled =
            IntStream.of(scope).filter(v -> !set.variables().get(v).covariate()).toArray();
        IntStream.of(scope).forEach((test.test(modelled) ? passing : failing)::set);
      }
    }
    passing.andNot(failing);
    return passing;
  }
}
