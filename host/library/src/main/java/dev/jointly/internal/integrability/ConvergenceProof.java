package dev.jointly.internal.integrability;

import dev.jointly.internal.integrability.SeparableBound.Link;
import dev.jointly.internal.integrability.TailDecay.Size;
import dev.jointly.internal.integrability.TailDecay.Sizes;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.internal.symbolic.expression.MathFunction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tries to prove an integral finite: each variable's own terms must make it converge, with enough
 * to spare for the terms that join variables. What it learns on failing guides {@link
 * DivergenceProof}.
 */
final class ConvergenceProof {
  /** The signs of a term's factors are told apart if there are at most so many factors. */
  private static final int MAX_SIGNED = 6;

  private final ProofScope scope;
  private final Map<Integer, TailDecay> sinks = new HashMap<>();
  private final Map<Monomial, Sizes> sizes = new HashMap<>();
  private final Map<Integer, Set<Double>> breaks = new HashMap<>();

  /** For each variable, the factor that stands for it in the face's quadratic form. */
  private final Map<Integer, Monomial> roots = new HashMap<>();

  private final Set<Integer> loose = new TreeSet<>();
  private final List<Monomial> doubtful = new ArrayList<>();
  private final List<Monomial> critical = new ArrayList<>();
  private final LeadingTerms face = new LeadingTerms();
  private final boolean holds;

  ConvergenceProof(Polynomial terms, int[] live, ProofScope scope) {
    this.scope = scope;
    SeparableBound separated = SeparableBound.of(Envelope.above(terms, scope), scope);
    doubtful.addAll(separated.doubtful());
    separated
        .own()
        .forEach((v, own) ->
            own.entrySet()
                .removeIf(term -> !admits(v, term.getKey(), term.getValue(), term.getKey())));
    List<Link> links = new ArrayList<>(separated.links());
    links.removeIf(link ->
        !IntStream.range(0, link.variables().length)
            .allMatch(i ->
                admits(
                    link.variables()[i], link.factors().get(i), link.coefficient(), link.whole())));
    for (int v : live) {
      TailDecay.of(
              v, separated.own().getOrDefault(v, Map.of()), breaks.getOrDefault(v, Set.of()), scope)
          .ifPresentOrElse(sink -> sinks.put(v, sink), () -> loose.add(v));
    }
    links.forEach(this::absorb);
    holds = loose.isEmpty() && doubtful.isEmpty() && face.holds();
  }

  /** Notes where a factor is singular. If that is not known, its term can at best be left out. */
  private boolean admits(int variable, Monomial factor, Interval coefficient, Monomial term) {
    if (factor.size() == 1 && factor.atom(0) instanceof Atom.Coordinate && factor.exponent(0) > 0) {
      return true;
    }
    Optional<Set<Double>> found = Singularities.breaks(factor.expression(), variable, scope);
    found.ifPresent(
        points -> breaks.computeIfAbsent(variable, _ -> new TreeSet<>()).addAll(points));
    if (found.isEmpty() && !SeparableBound.isBoundedAbove(term, coefficient, scope)) {
      doubtful.add(term);
    }
    return found.isPresent();
  }

  private void absorb(Link link) {
    int count = link.variables().length;
    List<Sizes> factors = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      TailDecay sink = sinks.get(link.variables()[i]);
      if (sink == null) {
        doubt(link);
        return;
      }
      factors.add(sizes.computeIfAbsent(link.factors().get(i), sink::measure));
    }
    double[] shares = new double[count];
    double bound = 0;
    for (int signs = 0; signs < (count > MAX_SIGNED ? 1 : 1 << count); signs++) {
      Size[] chosen = new Size[count];
      for (int i = 0; i < count; i++) {
        Sizes both = factors.get(i);
        chosen[i] =
            count > MAX_SIGNED
                ? both.either()
                : (signs >> i & 1) == 0 ? both.positive() : both.negative();
      }
      Interval c =
          count > MAX_SIGNED ? MathFunction.ABS.over(link.coefficient()) : link.coefficient();
      double load = load(chosen, Integer.bitCount(signs) % 2 == 0 ? c.high() : -c.low());
      if (load > 0) {
        double[] own = Arrays.stream(chosen).mapToDouble(Size::share).toArray();
        if (Double.isInfinite(load) || (bound > 0 && !Arrays.equals(own, shares))) {
          doubt(link);
          return;
        }
        shares = own;
        bound = Math.max(bound, load);
      }
    }
    LeadingTerms.Load load = new LeadingTerms.Load(link.variables(), shares, bound);
    if (isPair(link, factors)) {
      double scale = factors.get(0).either().bound() * factors.get(1).either().bound();
      face.add(new LeadingTerms.Pair(link.coefficient().high() * scale, load));
      critical.add(link.whole());
    } else if (bound > 0) {
      face.add(load);
      critical.add(link.whole());
    }
  }

  private void doubt(Link link) {
    if (!SeparableBound.isBoundedAbove(link.whole(), link.coefficient(), scope)) {
      doubtful.add(link.whole());
    }
  }

  /** The k for which a product is at most k · Π H^θ with Σθ = 1: 0 if any will do, ∞ if none. */
  private static double load(Size[] factors, double coefficient) {
    double total = 0;
    double bound = coefficient;
    boolean over = false;
    boolean under = false;
    for (Size size : factors) {
      if (coefficient <= 0 || size.equals(Size.NONE)) {
        return 0;
      }
      total += size.share();
      bound *= size.bound();
      over |= size.excess() > 0;
      under |= size.excess() < 0;
    }
    double gap = AsymptoticSeries.add(total, -1);
    if (gap != 0 || over || under) {
      return gap < 0 || (gap == 0 && !over) ? 0 : Double.POSITIVE_INFINITY;
    }
    return Double.isNaN(bound) ? Double.POSITIVE_INFINITY : bound;
  }

  private boolean isPair(Link link, List<Sizes> factors) {
    if (factors.size() != 2 || link.coefficient().low() != link.coefficient().high()) {
      return false;
    }
    for (Sizes both : factors) {
      Size size = both.either();
      if (AsymptoticSeries.add(size.share(), -0.5) != 0
          || size.excess() != 0
          || !Double.isFinite(size.bound())) {
        return false;
      }
    }
    return IntStream.range(0, 2)
        .allMatch(i ->
            roots
                .computeIfAbsent(link.variables()[i], _ -> link.factors().get(i))
                .equals(link.factors().get(i)));
  }

  /** Whether the integral is proved finite. */
  boolean holds() {
    return holds;
  }

  /** The variables whose own terms were not shown to be integrable. */
  Set<Integer> loose() {
    return loose;
  }

  /** The terms that may outgrow the sinks. */
  List<Monomial> doubtful() {
    return doubtful;
  }

  /** The terms that grow just as fast as the sinks. */
  List<Monomial> critical() {
    return critical;
  }

  /** The variables that are loose, or in a term that is doubtful or critical. */
  Set<Integer> suspects() {
    Set<Integer> suspects = new LinkedHashSet<>(loose);
    Stream.concat(doubtful.stream(), critical.stream())
        .forEach(link -> Arrays.stream(scope.live(link.variables())).forEach(suspects::add));
    return suspects;
  }

  List<Endpoint> ends(int variable) {
    return Endpoint.of(variable, scope.range(variable), breaks.getOrDefault(variable, Set.of()));
  }

  Optional<TailDecay> sink(int variable) {
    return Optional.ofNullable(sinks.get(variable));
  }

  /** For each end on which the quadratic form fails with this sign, the size of its sink there. */
  Map<Endpoint, Double> failing(int sign) {
    Map<Endpoint, Double> depths = new LinkedHashMap<>();
    face.failing()
        .forEach((v, phi) -> {
          Monomial root = roots.get(v);
          ends(v).stream()
              .filter(end ->
                  root != null && sign * phi * TailDecay.towards(end, scope).of(root).sign() > 0)
              .findFirst()
              .ifPresent(end -> depths.put(end, phi * phi));
        });
    return depths;
  }
}
