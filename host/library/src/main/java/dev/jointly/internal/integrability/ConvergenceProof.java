package dev.jointly.internal.integrability;

import dev.jointly.internal.integrability.SeparableBound.Interaction;
import dev.jointly.internal.integrability.TailDecay.GrowthBound;
import dev.jointly.internal.integrability.TailDecay.SignedBounds;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.internal.symbolic.expression.MathFunction;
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
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A comparison test for a finite integral. Each variable's univariate terms must be integrable,
 * with leading order −Hᵢ, and each interaction must be dominated by ΣHᵢ through Young's inequality.
 * A failure records the terms at fault, which guide {@link DivergenceProof}.
 */
final class ConvergenceProof {
  /** The signs of a term's factors are told apart if there are at most so many factors. */
  private static final int MAX_SIGNED = 6;

  private final ProofScope scope;
  private final Map<Integer, TailDecay> decays = new HashMap<>();
  private final Map<Monomial, SignedBounds> growthBounds = new HashMap<>();
  private final Map<Integer, Set<Double>> singularPoints = new HashMap<>();

  /**
   * For each variable, the factor that stands for it in the quadratic form of the leading terms.
   */
  private final Map<Integer, Monomial> roots = new HashMap<>();

  private final Set<Integer> uncontrolled = new TreeSet<>();
  private final List<Monomial> undominated = new ArrayList<>();
  private final List<Monomial> critical = new ArrayList<>();
  private final LeadingTerms leadingTerms = new LeadingTerms();
  private final boolean holds;

  ConvergenceProof(Polynomial terms, int[] numeric, ProofScope scope) {
    this.scope = scope;
    SeparableBound separable = SeparableBound.of(Envelope.upperBound(terms, scope), scope);
    undominated.addAll(separable.inseparable());
    separable
        .univariate()
        .forEach((v, own) ->
            own.entrySet()
                .removeIf(term ->
                    !recordSingularities(v, term.getKey(), term.getValue(), term.getKey())));
    List<Interaction> interactions = new ArrayList<>(separable.interactions());
    interactions.removeIf(interaction ->
        !IntStream.range(0, interaction.variables().length)
            .allMatch(i ->
                recordSingularities(
                    interaction.variables()[i],
                    interaction.factors().get(i),
                    interaction.coefficient(),
                    interaction.whole())));
    for (int v : numeric) {
      TailDecay.of(
              v,
              separable.univariate().getOrDefault(v, Map.of()),
              singularPoints.getOrDefault(v, Set.of()),
              scope)
          .ifPresentOrElse(decay -> decays.put(v, decay), () -> uncontrolled.add(v));
    }
    interactions.forEach(this::dominate);
    holds = uncontrolled.isEmpty() && undominated.isEmpty() && leadingTerms.holds();
  }

  /** Notes where a factor is singular. If that is not known, its term can at best be left out. */
  private boolean recordSingularities(
      int variable, Monomial factor, Interval coefficient, Monomial term) {
    if (factor.size() == 1 && factor.atom(0) instanceof Atom.Coordinate && factor.exponent(0) > 0) {
      return true;
    }
    Optional<Set<Double>> found =
        Singularities.singularPoints(factor.expression(), variable, scope);
    found.ifPresent(
        points -> singularPoints.computeIfAbsent(variable, _ -> new TreeSet<>()).addAll(points));
    if (found.isEmpty() && !SeparableBound.isBoundedAbove(term, coefficient, scope)) {
      undominated.add(term);
    }
    return found.isPresent();
  }

  private void dominate(Interaction interaction) {
    int count = interaction.variables().length;
    List<SignedBounds> factors = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      TailDecay decay = decays.get(interaction.variables()[i]);
      if (decay == null) {
        markUndominated(interaction);
        return;
      }
      factors.add(growthBounds.computeIfAbsent(interaction.factors().get(i), decay::bound));
    }
    double[] exponents = new double[count];
    double bound = 0;
    for (int signs = 0; signs < (count > MAX_SIGNED ? 1 : 1 << count); signs++) {
      GrowthBound[] chosen = new GrowthBound[count];
      for (int i = 0; i < count; i++) {
        SignedBounds both = factors.get(i);
        chosen[i] =
            count > MAX_SIGNED
                ? both.either()
                : (signs >> i & 1) == 0 ? both.positive() : both.negative();
      }
      Interval c =
          count > MAX_SIGNED
              ? MathFunction.ABS.over(interaction.coefficient())
              : interaction.coefficient();
      double youngBound =
          youngBound(chosen, Integer.bitCount(signs) % 2 == 0 ? c.high() : -c.low());
      if (youngBound > 0) {
        double[] own = Arrays.stream(chosen).mapToDouble(GrowthBound::exponent).toArray();
        if (Double.isInfinite(youngBound) || (bound > 0 && !Arrays.equals(own, exponents))) {
          markUndominated(interaction);
          return;
        }
        exponents = own;
        bound = Math.max(bound, youngBound);
      }
    }
    LeadingTerms.YoungBound youngBound =
        new LeadingTerms.YoungBound(interaction.variables(), exponents, bound);
    if (isPair(interaction, factors)) {
      double scale = factors.get(0).either().bound() * factors.get(1).either().bound();
      leadingTerms.add(
          new LeadingTerms.BilinearTerm(interaction.coefficient().high() * scale, youngBound));
      critical.add(interaction.whole());
    } else if (bound > 0) {
      leadingTerms.add(youngBound);
      critical.add(interaction.whole());
    }
  }

  private void markUndominated(Interaction interaction) {
    if (!SeparableBound.isBoundedAbove(interaction.whole(), interaction.coefficient(), scope)) {
      undominated.add(interaction.whole());
    }
  }

  /** The k for which a product is at most k · Π H^θ with Σθ = 1: 0 if any will do, ∞ if none. */
  private static double youngBound(GrowthBound[] factors, double coefficient) {
    double total = 0;
    double bound = coefficient;
    boolean over = false;
    boolean under = false;
    for (GrowthBound size : factors) {
      if (coefficient <= 0 || size.equals(GrowthBound.NONE)) {
        return 0;
      }
      total += size.exponent();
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

  private boolean isPair(Interaction interaction, List<SignedBounds> factors) {
    if (factors.size() != 2
        || interaction.coefficient().low() != interaction.coefficient().high()) {
      return false;
    }
    for (SignedBounds both : factors) {
      GrowthBound size = both.either();
      if (AsymptoticSeries.add(size.exponent(), -0.5) != 0
          || size.excess() != 0
          || !Double.isFinite(size.bound())) {
        return false;
      }
    }
    return IntStream.range(0, 2)
        .allMatch(i ->
            roots
                .computeIfAbsent(interaction.variables()[i], _ -> interaction.factors().get(i))
                .equals(interaction.factors().get(i)));
  }

  /** Whether the integral is proved finite. */
  boolean holds() {
    return holds;
  }

  /** The interactions that may outgrow ΣHᵢ. */
  List<Monomial> undominated() {
    return undominated;
  }

  /** The interactions of the same order as ΣHᵢ, whose coefficients decide. */
  List<Monomial> critical() {
    return critical;
  }

  /**
   * The variables that are not shown to be integrable, or are in an undominated or critical term.
   */
  Set<Integer> unprovedVariables() {
    Set<Integer> unprovedVariables = new LinkedHashSet<>(uncontrolled);
    Stream.concat(undominated.stream(), critical.stream())
        .forEach(interaction ->
            Arrays.stream(scope.numeric(interaction.variables())).forEach(unprovedVariables::add));
    return unprovedVariables;
  }

  List<Endpoint> endpoints(int variable) {
    return Endpoint.of(
        variable, scope.range(variable), singularPoints.getOrDefault(variable, Set.of()));
  }

  Optional<TailDecay> decay(int variable) {
    return Optional.ofNullable(decays.get(variable));
  }

  /** The value of Hᵢ at each endpoint towards which the quadratic form fails with this sign. */
  Map<Endpoint, Double> failingDirection(int sign) {
    Map<Endpoint, Double> decayLevels = new LinkedHashMap<>();
    leadingTerms
        .failingDirection()
        .forEach((v, phi) -> {
          Monomial root = roots.get(v);
          endpoints(v).stream()
              .filter(end ->
                  root != null && sign * phi * TailDecay.towards(end, scope).of(root).sign() > 0)
              .findFirst()
              .ifPresent(end -> decayLevels.put(end, phi * phi));
        });
    return decayLevels;
  }

  /** Why the integral is finite, in words. */
  String grounds(Component component) {
    String names = scope.names(component.numeric());
    if (Arrays.stream(component.numeric()).noneMatch(scope::isUnbounded)) {
      return "the range of " + names + " is bounded, and the density is integrable at its ends";
    }
    if (component.numeric().length == 1) {
      return "the density falls off fast enough towards each end of " + names;
    }
    return "each of "
        + names
        + " has terms of its own that make the density fall off, and these "
        + (critical.isEmpty() ? "outgrow" : "outweigh")
        + " the terms that join them";
  }

  /** What was not proved, in words. */
  String obstacle() {
    List<Monomial> terms = undominated.isEmpty() ? critical : undominated;
    String claim =
        uncontrolled.isEmpty() && !terms.isEmpty()
            ? "the other terms outweigh "
                + Words.list(
                    terms.stream()
                        .map(term -> Words.quote(scope.write(term.expression())))
                        .distinct()
                        .toList())
            : "the density falls off in "
                + scope.names(uncontrolled.stream().mapToInt(Integer::intValue).toArray());
    return "no proof was found that " + claim + ", and no direction in which the integral diverges";
  }
}
