package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.quadrature.interval.FeatureScan;
import dev.jointly.internal.quadrature.interval.ModeEnclosure;
import dev.jointly.internal.quadrature.interval.Resolution;
import dev.jointly.internal.quadrature.univariate.AdaptiveQuadrature;
import dev.jointly.internal.quadrature.univariate.AdaptiveQuadrature.Cell;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.QuadratureRule;
import dev.jointly.internal.quadrature.univariate.UnivariateDensity;
import dev.jointly.internal.quadrature.univariate.VariableTransform;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * What the nodes of a group of any dimension must resolve: a box that encloses all its modes, and
 * the bumps, steps and kinks of its terms. Outside the box the density decreases monotonically, so
 * the mass there shows at the outermost nodes.
 */
final class EnclosedModes {
  /**
   * The most that the log ratio of another mode's density to the rule's weight may change between
   * two nodes.
   */
  private static final double MAX_LOG_RATIO = 8;

  /** A cell in the box may be this many times as wide as a conditional's peak there. */
  private static final double PEAKS_IN_A_CELL = 6;

  /** Features are sought until a conditional's log has fallen by this much. */
  private static final double FEATURE_LOG_CUTOFF = 60;

  private static final int SAMPLED_CONDITIONALS = 16;
  private static final int MAX_FEATURES = 2000;

  private final AxisGroup group;
  private final Algebra algebra;
  private final IntegrandPoint mode;
  private final double logCutoff;
  private final ModeEnclosure enclosure;
  private final Polynomial irregularTerms;
  private final Map<Integer, Resolution> univariateFeatures;
  private final Map<Integer, Resolution> interactionFeatures;

  /**
   * Encloses the modes.
   *
   * @param logCutoff how far below the known mode, in logs, another still matters
   * @throws NoAnswerException if they cannot be kept from infinity
   */
  EnclosedModes(
      AxisGroup group, Algebra algebra, Modes modes, double logCutoff, Runnable checkLimits) {
    this.group = group;
    this.algebra = algebra;
    mode = modes.best().point();
    this.logCutoff = logCutoff;
    double[] units = group.axes().stream().mapToDouble(mode::width).toArray();
    boolean complete =
        (modes.everyState() || group.finiteVariables().length == 0) && group.isConcave(algebra);
    enclosure =
        new ModeEnclosure(
            group.terms(),
            group.axes(),
            algebra,
            modes.possiblySignificant().stream()
                .map(high -> group.coordinates(high.point()))
                .toList(),
            complete,
            units,
            checkLimits);
    for (int a = 0; a < units.length; a++) {
      if (!enclosure.isBounded(a) && !(enclosure.tighten(logCutoff) && enclosure.isBounded(a))) {
        throw new NoAnswerException(
            "interval bounds cannot rule out further modes far out along "
                + group.axes().get(a).name());
      }
    }
    irregularTerms = group.irregularTerms();
    univariateFeatures = scan(term -> term.monomial().variables().length == 1, new HashMap<>());
    interactionFeatures = scan(term -> term.monomial().variables().length > 1, new HashMap<>());
  }

  private Map<Integer, Resolution> scan(
      Predicate<Term> wanted, Map<Integer, Resolution> resolutions) {
    Map<Integer, Integer> coordinates = new HashMap<>();
    Map<int[], Polynomial.Builder> byScope = new TreeMap<>(Arrays::compare);
    for (Term term : irregularTerms.only(wanted).terms()) {
      for (int a = coordinates.size(); a < group.axes().size(); a++) {
        coordinates.put(group.axes().get(a).variable(), a);
      }
      int[] scope =
          Arrays.stream(term.monomial().variables())
              .map(v -> coordinates.getOrDefault(v, -1))
              .filter(a -> a >= 0)
              .toArray();
      byScope.computeIfAbsent(scope, _ -> new Polynomial.Builder()).add(term);
    }
    byScope.forEach((scope, sum) ->
        FeatureScan.require(
            sum.build(),
            Arrays.stream(scope).mapToObj(group.axes()::get).toList(),
            algebra,
            Arrays.stream(scope)
                .mapToDouble(a -> enclosure.slopes().tailPoint(a, -1, FEATURE_LOG_CUTOFF))
                .toArray(),
            Arrays.stream(scope)
                .mapToDouble(a -> enclosure.slopes().tailPoint(a, 1, FEATURE_LOG_CUTOFF))
                .toArray(),
            Arrays.stream(scope)
                .mapToObj(a -> resolutions.computeIfAbsent(a, this::emptyResolution))
                .toList()));
    return resolutions;
  }

  private Resolution emptyResolution(int axis) {
    return new Resolution(group.axes().get(axis));
  }

  /** An axis with breakpoints that isolate the bumps, steps and kinks of its own terms. */
  Axis withFeatureBreakpoints(int axis) {
    Resolution own = univariateFeatures.get(axis);
    Axis plain = group.axes().get(axis);
    return own == null
        ? plain
        : plain.withBreakpoints(
            CompositeRules.requireAtMost(plain, own.cells(MAX_FEATURES), MAX_FEATURES).stream()
                .skip(1)
                .mapToDouble(Cell::from));
  }

  /**
   * Whether single Gauss rules, whose weight functions hold the axes' own terms, resolve every
   * mode.
   */
  boolean isResolvedBy(Function<Axis, QuadratureRule> rules) {
    for (int a = 0; a < group.axes().size(); a++) {
      double[] nodes = rules.apply(group.axes().get(a)).nodes();
      if (!resolves(a, nodes) && !(enclosure.tighten(logCutoff) && resolves(a, nodes))) {
        return false;
      }
    }
    return true;
  }

  private boolean resolves(int axis, double[] nodes) {
    Axis own = group.axes().get(axis);
    int last = nodes.length - 1;
    if (last == 0) {
      return false;
    }
    double from = enclosure.from(axis);
    double to = enclosure.to(axis);
    if (!spans(axis, -1, nodes) || !spans(axis, 1, nodes)) {
      return false;
    }
    Resolution shared = interactionFeatures.get(axis);
    for (int i = 0; i < last; i++) {
      double gap = nodes[i + 1] - nodes[i];
      if (own.isCount() && gap < 1.05) {
        continue;
      }
      if (shared != null && !shared.allowsNodes(nodes[i], nodes[i + 1])) {
        return false;
      }
      boolean inside = (nodes[i + 1] >= from || i == last - 1) && (nodes[i] <= to || i == 0);
      if (inside
          && !(enclosure.slopes().slopeRange(axis, nodes[i] + gap / 2) * gap <= MAX_LOG_RATIO)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Nodes must span the bulk of every conditional, or reach the end of the range. A wide mixture
   * component that each of many axes covered only in part would be missed altogether.
   */
  private boolean spans(int axis, int side, double[] nodes) {
    VariableTransform scale = group.axes().get(axis).transform();
    int outer = side < 0 ? 0 : nodes.length - 1;
    double value = scale.at(nodes[outer]).value();
    double end = side < 0 ? scale.range().start() : scale.range().high();
    boolean atEnd =
        Math.abs(end - value) <= Math.abs(scale.at(nodes[outer - side]).value() - value);
    double edge = side < 0 ? enclosure.from(axis) : enclosure.to(axis);
    return (atEnd
            && side * (edge - nodes[outer]) <= Math.abs(nodes[outer - side] - nodes[outer]) / 2)
        || enclosure.slopes().decaysWithin(axis, side, nodes);
  }

  /** For each axis, cells that fill the box as finely as conditionals in it are narrow. */
  List<List<Cell>> cells(int maxCells) {
    enclosure.tighten(logCutoff);
    List<Axis> axes = group.axes();
    List<NavigableMap<Double, Double>> widths = new ArrayList<>();
    axes.forEach(_ -> widths.add(new TreeMap<>()));
    SplittableRandom random = new SplittableRandom(1);
    IntegrandPoint point = mode.copy();
    int[] finite = group.finiteVariables();
    for (int condition = 0; condition <= SAMPLED_CONDITIONALS; condition++) {
      for (int a = 0; a < axes.size(); a++) {
        UnivariateDensity conditional = point.conditional(axes.get(a));
        for (AdaptiveQuadrature.Peak peak : AdaptiveQuadrature.peaks(conditional)) {
          widths.get(a).merge(peak.t(), peak.width(), Math::min);
        }
      }
      for (int a = 0; a < axes.size(); a++) {
        double fraction = condition < 4 ? condition % 2 : random.nextDouble();
        double t = enclosure.interpolate(a, fraction, condition / 2 % 2 == 1);
        point.set(axes.get(a).variable(), axes.get(a).transform().nearest(t));
      }
      for (int v : finite) {
        point.set(v, random.nextInt(algebra.variables().levels()[v]));
      }
      // Independently dispersed coordinates give atypical conditionals, so take two sweeps of
      // coordinate ascent.
      for (int a = 0; condition >= 4 && a < 2 * axes.size(); a++) {
        point.moveToConditionalMode(axes.get(a % axes.size()).variable());
      }
    }
    Map<Integer, Resolution> resolutions = scan(_ -> true, new HashMap<>());
    List<List<Cell>> cells = new ArrayList<>();
    for (int a = 0; a < axes.size(); a++) {
      Resolution resolution = resolutions.computeIfAbsent(a, this::emptyResolution);
      fill(a, widths.get(a), resolution);
      cells.add(resolution.cells(maxCells));
    }
    return cells;
  }

  /**
   * Between two peaks that were measured, their widths are interpolated. Beyond the box, cells grow
   * until they hold the bulk of the widest conditional.
   */
  private void fill(int axis, NavigableMap<Double, Double> widths, Resolution resolution) {
    double pad = mode.width(group.axes().get(axis));
    double from = group.axes().get(axis).transform().nearest(enclosure.from(axis) - pad);
    double to = group.axes().get(axis).transform().nearest(enclosure.to(axis) + pad);
    while (from < to) {
      Map.Entry<Double, Double> below = widths.floorEntry(from);
      Map.Entry<Double, Double> above = widths.higherEntry(from);
      double next = above == null ? to : Math.min(to, above.getKey());
      Map.Entry<Double, Double> first = Objects.requireNonNullElse(below, above);
      Map.Entry<Double, Double> last = Objects.requireNonNullElse(above, below);
      double slope =
          first.equals(last)
              ? 0
              : (last.getValue() - first.getValue()) / (last.getKey() - first.getKey());
      double width = first.getValue() + slope * (from - first.getKey());
      double length = slope == 0 ? next - from : width / Math.abs(slope) / 2;
      next = Math.min(next, Math.max(from + length, Math.nextUp(from)));
      resolution.require(
          from, next, PEAKS_IN_A_CELL * Math.min(width, width + slope * (next - from)));
      from = next;
    }
    for (int side = -1; side <= 1; side += 2) {
      double bulkEnd = enclosure.slopes().tailPoint(axis, side, ModeEnclosure.BULK_LOG_DROP);
      double t = side < 0 ? enclosure.from(axis) : enclosure.to(axis);
      for (double step = PEAKS_IN_A_CELL * pad; side * (bulkEnd - t) > 0; step *= 3) {
        double next = side < 0 ? Math.max(bulkEnd, t - step) : Math.min(bulkEnd, t + step);
        next = group.axes().get(axis).transform().nearest(next);
        resolution.require(Math.min(t, next), Math.max(t, next), step);
        t = next;
      }
    }
  }
}
