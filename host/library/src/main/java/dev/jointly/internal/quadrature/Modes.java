package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.LocalMaximum;
import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import dev.jointly.internal.quadrature.univariate.UnivariateTerm;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.expression.MathFunction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The local modes that coordinate ascent finds from seeded restarts. Each step moves one variable
 * to the global mode of its conditional.
 *
 * @param found the distinct modes, highest first; there is at least one
 * @param everyState whether there was a restart for every state of the finite variables that
 *     interact with an axis
 */
record Modes(List<Mode> found, boolean everyState) {
  /**
   * A mode, with its log density.
   *
   * @param logDensityLowerBound that, less what rounding may have added
   * @param logMass a Laplace-like estimate of the log of its mass, which serves to compare modes.
   *     In many dimensions, a low wide mode can outweigh a high one.
   */
  record Mode(
      IntegrandPoint point, double logDensity, double logDensityLowerBound, double logMass) {
    Mode(IntegrandPoint point, double logDensity) {
      this(point, logDensity, logDensity, logDensity);
    }
  }

  /** The rounding error of a log density, relative to the size of its terms. */
  private static final double RELATIVE_ROUNDING = 1e-13;

  private static final int MAX_STATES = 64;
  private static final int MAX_SWEEPS = 400;
  private static final double[] DISTANCES = {3, 100, 1e4, 1e7};

  static Modes of(Integrand integrand, double[] start, Runnable checkLimits) {
    int[] finite =
        integrand.axes.stream()
            .flatMapToInt(axis -> Arrays.stream(integrand.finiteNeighbours(axis.variable())))
            .distinct()
            .toArray();
    int[] levels = integrand.variables.levels();
    double states = Tables.cells(finite, levels);
    boolean everyState = states <= MAX_STATES;
    double effort = integrand.axes.stream().mapToDouble(axis -> axis.degree() < 0 ? 20 : 1).sum();
    // Where branch and bound will find every mode, coordinate ascent need only find one.
    boolean searched =
        integrand.axes.size() <= AxisGroup.MAX_SEARCHED_AXES
            && AxisGroup.of(integrand).stream().allMatch(g -> g.isLowDimensional() && !g.hasCode());
    int restarts =
        effort == 0
            ? 1
            : (int) Math.clamp(2000 / effort / (everyState ? states : 1), 3, searched ? 3 : 32);
    Random random = new Random(1);
    List<IntegrandPoint> starts = new ArrayList<>();
    int[] state = new int[levels.length];
    for (int s = 0; s < (everyState ? states : 1); s++) {
      Tables.locate(s, finite, levels, state);
      for (int attempt = 0; attempt < restarts; attempt++) {
        IntegrandPoint point = disperse(new IntegrandPoint(integrand, start), attempt, random);
        for (int v : finite) {
          int level =
              attempt < 3 ? (attempt - 1 + levels[v]) % levels[v] : random.nextInt(levels[v]);
          point.set(v, everyState ? state[v] : attempt == 0 ? start[v] : level);
        }
        starts.add(point);
      }
    }
    List<Mode> modes = new ArrayList<>();
    for (IntegrandPoint point : starts) {
      if (!modes.isEmpty()) {
        checkLimits.run();
      }
      add(modes, coordinateAscent(point, everyState ? finite : new int[0]));
    }
    for (Polynomial exponent : exponents(integrand.terms).limit(MAX_STATES).toList()) {
      Integrand alone =
          new Integrand(integrand.variables, exponent.variables(), exponent, List.of());
      double[] top = coordinateAscent(new IntegrandPoint(alone, start), new int[0]).point.point;
      add(modes, coordinateAscent(new IntegrandPoint(integrand, top), new int[0]));
    }
    if (modes.isEmpty()) {
      throw new NoAnswerException("no point was found at which the density is above 0");
    }
    return new Modes(ranked(modes), everyState);
  }

  /**
   * Far out along a ridge, rounding alone can make a point look highest. So the best is the one
   * that is surely highest, and no other counts as higher.
   */
  private static List<Mode> ranked(List<Mode> modes) {
    if (modes.size() == 1) {
      return modes;
    }
    Mode best =
        Collections.max(
            modes,
            Comparator.comparingDouble(
                mode -> mode.logDensity - RELATIVE_ROUNDING * mode.point.magnitude()));
    List<Mode> ranked = new ArrayList<>(List.of(withLaplaceMass(best, best.logDensity)));
    modes.stream()
        .filter(mode -> !mode.equals(best))
        .map(mode -> withLaplaceMass(mode, Math.min(mode.logDensity, best.logDensity)))
        .sorted(Comparator.comparingDouble(mode -> -mode.logDensity))
        .forEach(ranked::add);
    return ranked;
  }

  private static Mode withLaplaceMass(Mode mode, double logDensity) {
    IntegrandPoint point = mode.point;
    double lowerBound = mode.logDensity - RELATIVE_ROUNDING * point.magnitude();
    double logVolume =
        point.integrand.axes.stream().mapToDouble(axis -> Math.log(point.width(axis))).sum();
    return new Mode(point, logDensity, lowerBound, lowerBound + logVolume);
  }

  /** The modes whose mass may be within so much of the heaviest one's, in logs. */
  List<Mode> withinMassOf(double logCutoff) {
    double maxLogMass = found.stream().mapToDouble(Mode::logMass).max().orElseThrow();
    return found.stream().filter(mode -> mode.logMass() >= maxLogMass - logCutoff).toList();
  }

  /** The same modes with points of their own, for use by one thread. */
  Modes copy() {
    return in(best().point.integrand);
  }

  /** The same for another integrand of this density, whose axes have the same transforms. */
  Modes in(Integrand integrand) {
    return new Modes(
        found.stream()
            .map(m ->
                new Mode(m.point.in(integrand), m.logDensity, m.logDensityLowerBound, m.logMass))
            .toList(),
        everyState);
  }

  Mode best() {
    return found.getFirst();
  }

  /** The size of the terms, before they cancel, wherever there is mass. */
  double magnitude() {
    double largest = 0;
    for (Mode mode : significant()) {
      largest =
          Math.max(
              largest,
              Math.exp(Math.min(0, mode.logDensity - best().logDensity + 10))
                  * mode.point.magnitude());
    }
    IntegrandPoint point = best().point;
    for (Axis axis : point.integrand.axes) {
      UnivariateDensity conditional = point.conditional(axis);
      List<LocalMaximum> peaks = LocalMaximum.of(conditional);
      double top = conditional.at(point.coordinates[axis.variable()]);
      for (LocalMaximum peak : peaks.size() > 1 ? peaks : List.<LocalMaximum>of()) {
        double relativeMass =
            Math.exp(
                Math.min(0, conditional.at(peak.t()) + conditional.roundingError() - top + 10));
        largest =
            Math.max(
                largest, relativeMass * conditional.roundingError() / UnivariateDensity.ROUNDING);
      }
    }
    return largest;
  }

  /**
   * The modes that surely could matter. In a large model a far lower one may still do so in part.
   */
  List<Mode> significant() {
    double threshold = best().logDensityLowerBound() - logCutoff();
    List<Mode> withinMassOf = withinMassOf(logCutoff());
    return found.stream()
        .filter(mode -> mode.logDensityLowerBound() > threshold || withinMassOf.contains(mode))
        .toList();
  }

  /** The same, with those that may look high only through rounding. */
  List<Mode> possiblySignificant() {
    List<Mode> significant = significant();
    return found.stream()
        .filter(
            mode -> mode.logDensity > best().logDensity - logCutoff() || significant.contains(mode))
        .toList();
  }

  private double logCutoff() {
    return 45 * Math.max(1, best().point.integrand.axes.size() / 8.0);
  }

  /** The size of the terms at the modes that rounding leaves in doubt. */
  double uncertainMagnitude() {
    List<Mode> significant = significant();
    return possiblySignificant().stream()
        .filter(mode -> !significant.contains(mode))
        .mapToDouble(mode -> mode.point.magnitude())
        .max()
        .orElse(0);
  }

  /** These modes and those nearest to some points, whose finite variables are held fixed. */
  Modes withLocalSearches(List<IntegrandPoint> starts) {
    List<Mode> modes = new ArrayList<>(found);
    for (IntegrandPoint start : starts) {
      add(modes, patternSearch(start));
    }
    return new Modes(ranked(modes), everyState);
  }

  /** A compass search, which unlike coordinate ascent stays in its own basin. */
  private static Mode patternSearch(IntegrandPoint point) {
    List<Axis> axes = point.integrand.axes;
    double[] steps = axes.stream().mapToDouble(axis -> point.width(axis) / 4).toArray();
    double logDensity = point.logDensity();
    for (int sweep = 0; sweep < 40; sweep++) {
      for (int a = 0; a < steps.length; a++) {
        int v = axes.get(a).variable();
        double t = point.coordinates[v];
        point.set(v, axes.get(a).transform().nearest(t + steps[a]));
        double there = point.logDensity();
        if (there > logDensity && Double.isFinite(there)) {
          logDensity = there;
          steps[a] *= 1.5;
        } else {
          point.set(v, t);
          steps[a] *= -0.7;
        }
      }
    }
    return new Mode(point, logDensity);
  }

  /** The first try starts in place, the next ones all to one side, and the rest anywhere. */
  private static IntegrandPoint disperse(IntegrandPoint point, int attempt, Random random) {
    if (attempt > 0) {
      double distance = DISTANCES[(attempt - 1) / 2 % DISTANCES.length];
      for (Axis axis : point.integrand.axes) {
        double side = attempt <= 8 ? attempt % 2 * 2 - 1 : random.nextGaussian();
        double move = side * (axis.transform().removesEndpoints() ? Math.log(distance) : distance);
        point.set(
            axis.variable(), axis.transform().nearest(point.coordinates[axis.variable()] + move));
      }
    }
    return point;
  }

  /**
   * The exponents of several variables, such as a mixture's, whose maxima coordinate ascent could
   * miss.
   */
  private static Stream<Polynomial> exponents(Polynomial sum) {
    return sum.terms().stream()
        .flatMap(term -> IntStream.range(0, term.monomial().size()).mapToObj(term.monomial()::atom))
        .filter(atom -> atom.variables().length > 1)
        .flatMap(atom ->
            atom instanceof Atom.Applied applied && applied.function() == MathFunction.EXP
                ? Stream.of(applied.argument())
                : UnivariateTerm.argument(atom).stream().flatMap(Modes::exponents));
  }

  private static void add(List<Mode> modes, Mode mode) {
    if (Double.isFinite(mode.logDensity)
        && modes.stream().noneMatch(other -> isSame(mode, other))) {
      modes.add(mode);
    }
  }

  /** Two searches found the same mode if there is no valley between their results. */
  private static boolean isSame(Mode a, Mode b) {
    Integrand integrand = a.point.integrand;
    for (int v : integrand.active) {
      if (integrand.axis(v).isEmpty() && a.point.coordinates[v] != b.point.coordinates[v]) {
        return false;
      }
    }
    double middle = extrapolate(a.point, b.point.coordinates, -0.5).logDensity();
    return Math.abs(a.logDensity - b.logDensity) < 0.5
        && Math.abs(middle - a.logDensity) < 0.5
        && Math.abs(extrapolate(a.point, b.point.coordinates, -0.3).logDensity() - a.logDensity)
            < 0.5;
  }

  private static Mode coordinateAscent(IntegrandPoint start, int[] held) {
    IntegrandPoint point = start;
    Integrand integrand = point.integrand;
    double logDensity = point.logDensity();
    double[] older = point.coordinates.clone();
    int sweeps = Math.clamp(20_000 / Math.max(1, integrand.axes.size()), 20, MAX_SWEEPS);
    for (int sweep = 0; sweep < sweeps; sweep++) {
      double[] before = point.coordinates.clone();
      for (int v : integrand.active) {
        if (Tables.indexOf(held, v) < 0) {
          point.moveToConditionalMode(v);
        }
      }
      double improved = point.logDensity();
      // Coordinate steps along a ridge are tiny, so extrapolate the last sweeps, as Hooke and
      // Jeeves do.
      for (double[] from :
          sweep == 0 || integrand.axes.isEmpty() ? List.<double[]>of() : List.of(before, older)) {
        for (int doubling = 0; doubling < 60; doubling++) {
          IntegrandPoint further = extrapolate(point, from, 1);
          double there = further.logDensity();
          if (there <= improved || Double.isInfinite(there)) {
            break;
          }
          point = further;
          improved = there;
        }
      }
      older = before;
      boolean converged =
          improved - logDensity <= 1e-4 * integrand.axes.size() + 1e-15 * Math.abs(improved);
      logDensity = improved;
      if (sweep > 0 && (converged || Double.isInfinite(logDensity))) {
        break;
      }
    }
    return new Mode(point, logDensity);
  }

  /** The point x + multiple·(x − from). */
  private static IntegrandPoint extrapolate(IntegrandPoint point, double[] from, double multiple) {
    IntegrandPoint moved = point.copy();
    for (Axis axis : point.integrand.axes) {
      double t = point.coordinates[axis.variable()];
      double further = t + multiple * (t - from[axis.variable()]);
      moved.set(axis.variable(), Double.isFinite(further) ? axis.transform().nearest(further) : t);
    }
    return moved;
  }
}
