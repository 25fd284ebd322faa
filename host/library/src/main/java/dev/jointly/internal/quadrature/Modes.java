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
 * The modes that seeded climbs find. Each step of a climb moves one variable to the highest peak of
 * its whole conditional.
 *
 * @param found the distinct modes, highest first; there is at least one
 * @param everyState whether there was a climb for every state of the finite variables that meet an
 *     axis
 */
record Modes(List<Mode> found, boolean everyState) {
  /**
   * A mode, with its log density.
   *
   * @param sureHeight that, less what rounding may have added
   * @param logMass roughly the log of its mass, which serves to compare modes. Among many axes, a
   *     low wide mode can outweigh a high one.
   */
  record Mode(IntegrandPoint position, double height, double sureHeight, double logMass) {
    Mode(IntegrandPoint position, double height) {
      this(position, height, height, height);
    }
  }

  /** What rounding may add to a height, relative to the size of its terms. */
  private static final double DOUBT = 1e-13;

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
    // Where branch and bound will find every mode, climbs need only find a first one.
    boolean searched =
        integrand.axes.size() <= AxisGroup.MAX_SEARCHED_AXES
            && AxisGroup.of(integrand).stream().allMatch(g -> g.isSmall() && !g.hasCode());
    int tries =
        effort == 0
            ? 1
            : (int) Math.clamp(2000 / effort / (everyState ? states : 1), 3, searched ? 3 : 32);
    Random random = new Random(1);
    List<IntegrandPoint> starts = new ArrayList<>();
    int[] state = new int[levels.length];
    for (int s = 0; s < (everyState ? states : 1); s++) {
      Tables.locate(s, finite, levels, state);
      for (int attempt = 0; attempt < tries; attempt++) {
        IntegrandPoint position = scatter(new IntegrandPoint(integrand, start), attempt, random);
        for (int v : finite) {
          int level =
              attempt < 3 ? (attempt - 1 + levels[v]) % levels[v] : random.nextInt(levels[v]);
          position.set(v, everyState ? state[v] : attempt == 0 ? start[v] : level);
        }
        starts.add(position);
      }
    }
    List<Mode> modes = new ArrayList<>();
    for (IntegrandPoint position : starts) {
      if (!modes.isEmpty()) {
        checkLimits.run();
      }
      add(modes, climb(position, everyState ? finite : new int[0]));
    }
    for (Polynomial exponent : exponents(integrand.terms).limit(MAX_STATES).toList()) {
      Integrand alone =
          new Integrand(integrand.variables, exponent.variables(), exponent, List.of());
      double[] top = climb(new IntegrandPoint(alone, start), new int[0]).position.point;
      add(modes, climb(new IntegrandPoint(integrand, top), new int[0]));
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
            Comparator.comparingDouble(mode -> mode.height - DOUBT * mode.position.magnitude()));
    List<Mode> ranked = new ArrayList<>(List.of(measured(best, best.height)));
    modes.stream()
        .filter(mode -> !mode.equals(best))
        .map(mode -> measured(mode, Math.min(mode.height, best.height)))
        .sorted(Comparator.comparingDouble(mode -> -mode.height))
        .forEach(ranked::add);
    return ranked;
  }

  private static Mode measured(Mode mode, double height) {
    IntegrandPoint position = mode.position;
    double sure = mode.height - DOUBT * position.magnitude();
    double logVolume =
        position.integrand.axes.stream().mapToDouble(axis -> Math.log(position.width(axis))).sum();
    return new Mode(position, height, sure, sure + logVolume);
  }

  /** The modes whose mass may be within so much of the heaviest one's, in logs. */
  List<Mode> heavy(double depth) {
    double most = found.stream().mapToDouble(Mode::logMass).max().orElseThrow();
    return found.stream().filter(mode -> mode.logMass() >= most - depth).toList();
  }

  /** The same modes with positions of their own, for use by one thread. */
  Modes copy() {
    return new Modes(
        found.stream()
            .map(m -> new Mode(m.position.copy(), m.height, m.sureHeight, m.logMass))
            .toList(),
        everyState);
  }

  Mode best() {
    return found.getFirst();
  }

  /** The size of the terms, before they cancel, wherever there is mass. */
  double magnitude() {
    double largest = 0;
    for (Mode mode : high()) {
      largest =
          Math.max(
              largest,
              Math.exp(Math.min(0, mode.height - best().height + 10)) * mode.position.magnitude());
    }
    IntegrandPoint position = best().position;
    for (Axis axis : position.integrand.axes) {
      UnivariateDensity curve = position.curve(axis);
      List<LocalMaximum> peaks = LocalMaximum.of(curve);
      double top = curve.at(position.places[axis.variable()]);
      for (LocalMaximum peak : peaks.size() > 1 ? peaks : List.<LocalMaximum>of()) {
        double share = Math.exp(Math.min(0, curve.at(peak.t()) + curve.noise() - top + 10));
        largest = Math.max(largest, share * curve.noise() / UnivariateDensity.ROUNDING);
      }
    }
    return largest;
  }

  /**
   * The modes that surely could matter. In a large model a far lower one may still do so in part.
   */
  List<Mode> high() {
    double floor = best().sureHeight() - depth();
    List<Mode> heavy = heavy(depth());
    return found.stream()
        .filter(mode -> mode.sureHeight() > floor || heavy.contains(mode))
        .toList();
  }

  /** The same, with those that may look high only through rounding. */
  List<Mode> perhapsHigh() {
    List<Mode> high = high();
    return found.stream()
        .filter(mode -> mode.height > best().height - depth() || high.contains(mode))
        .toList();
  }

  private double depth() {
    return 45 * Math.max(1, best().position.integrand.axes.size() / 8.0);
  }

  /** The size of the terms at the modes that rounding leaves in doubt. */
  double doubtfulMagnitude() {
    List<Mode> high = high();
    return perhapsHigh().stream()
        .filter(mode -> !high.contains(mode))
        .mapToDouble(mode -> mode.position.magnitude())
        .max()
        .orElse(0);
  }

  /** These modes and those nearest to some positions, with their finite variables held. */
  Modes withClimbs(List<IntegrandPoint> starts) {
    List<Mode> modes = new ArrayList<>(found);
    for (IntegrandPoint start : starts) {
      add(modes, ascend(start));
    }
    return new Modes(ranked(modes), everyState);
  }

  /** A pattern search, which unlike a climb does not leap to a higher mode nearby. */
  private static Mode ascend(IntegrandPoint position) {
    List<Axis> axes = position.integrand.axes;
    double[] steps = axes.stream().mapToDouble(axis -> position.width(axis) / 4).toArray();
    double height = position.height();
    for (int sweep = 0; sweep < 40; sweep++) {
      for (int a = 0; a < steps.length; a++) {
        int v = axes.get(a).variable();
        double t = position.places[v];
        position.set(v, axes.get(a).scale().nearest(t + steps[a]));
        double there = position.height();
        if (there > height && Double.isFinite(there)) {
          height = there;
          steps[a] *= 1.5;
        } else {
          position.set(v, t);
          steps[a] *= -0.7;
        }
      }
    }
    return new Mode(position, height);
  }

  /** The first try starts in place, the next ones all to one side, and the rest anywhere. */
  private static IntegrandPoint scatter(IntegrandPoint position, int attempt, Random random) {
    if (attempt > 0) {
      double distance = DISTANCES[(attempt - 1) / 2 % DISTANCES.length];
      for (Axis axis : position.integrand.axes) {
        double side = attempt <= 8 ? attempt % 2 * 2 - 1 : random.nextGaussian();
        double move = side * (axis.scale().stretched() ? Math.log(distance) : distance);
        position.set(
            axis.variable(), axis.scale().nearest(position.places[axis.variable()] + move));
      }
    }
    return position;
  }

  /** The exponents of several variables, such as a mixture's, whose tops a climb could pass by. */
  private static Stream<Polynomial> exponents(Polynomial sum) {
    return sum.terms().stream()
        .flatMap(term -> IntStream.range(0, term.monomial().size()).mapToObj(term.monomial()::atom))
        .filter(atom -> atom.variables().length > 1)
        .flatMap(atom ->
            atom instanceof Atom.Applied applied && applied.function() == MathFunction.EXP
                ? Stream.of(applied.argument())
                : UnivariateTerm.inner(atom).stream().flatMap(Modes::exponents));
  }

  private static void add(List<Mode> modes, Mode mode) {
    if (Double.isFinite(mode.height) && modes.stream().noneMatch(other -> isSame(mode, other))) {
      modes.add(mode);
    }
  }

  /** Two climbs found one mode if there is no valley half-way between their ends. */
  private static boolean isSame(Mode a, Mode b) {
    Integrand integrand = a.position.integrand;
    for (int v : integrand.active) {
      if (integrand.axis(v).isEmpty() && a.position.places[v] != b.position.places[v]) {
        return false;
      }
    }
    double middle = along(a.position, b.position.places, -0.5).height();
    return Math.abs(a.height - b.height) < 0.5
        && Math.abs(middle - a.height) < 0.5
        && Math.abs(along(a.position, b.position.places, -0.3).height() - a.height) < 0.5;
  }

  private static Mode climb(IntegrandPoint start, int[] held) {
    IntegrandPoint position = start;
    Integrand integrand = position.integrand;
    double height = position.height();
    double[] older = position.places.clone();
    int sweeps = Math.clamp(20_000 / Math.max(1, integrand.axes.size()), 20, MAX_SWEEPS);
    for (int sweep = 0; sweep < sweeps; sweep++) {
      double[] before = position.places.clone();
      for (int v : integrand.active) {
        if (Tables.indexOf(held, v) < 0) {
          position.moveToPeak(v);
        }
      }
      double reached = position.height();
      // Along a ridge single steps are tiny, so go on the way that the last sweeps went.
      for (double[] from :
          sweep == 0 || integrand.axes.isEmpty() ? List.<double[]>of() : List.of(before, older)) {
        for (int doubling = 0; doubling < 60; doubling++) {
          IntegrandPoint further = along(position, from, 1);
          double there = further.height();
          if (there <= reached || Double.isInfinite(there)) {
            break;
          }
          position = further;
          reached = there;
        }
      }
      older = before;
      boolean settled =
          reached - height <= 1e-4 * integrand.axes.size() + 1e-15 * Math.abs(reached);
      height = reached;
      if (sweep > 0 && (settled || Double.isInfinite(height))) {
        break;
      }
    }
    return new Mode(position, height);
  }

  /** The position moved away from other places, by a multiple of its distance from them. */
  private static IntegrandPoint along(IntegrandPoint position, double[] from, double multiple) {
    IntegrandPoint moved = position.copy();
    for (Axis axis : position.integrand.axes) {
      double t = position.places[axis.variable()];
      double further = t + multiple * (t - from[axis.variable()]);
      moved.set(axis.variable(), Double.isFinite(further) ? axis.scale().nearest(further) : t);
    }
    return moved;
  }
}
