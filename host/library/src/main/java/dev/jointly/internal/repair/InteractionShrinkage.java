package dev.jointly.internal.repair;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.integrability.Propriety;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.Family;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.variable.Range;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Shrinks a kernel's interactions by a common factor, found by bisection, until its integral is
 * proved finite.
 */
final class InteractionShrinkage {
  private static final int BISECTIONS = 14;

  private static final double MAX_MARGIN = 0.1;
  private static final MathContext FOUR_DIGITS = new MathContext(4, RoundingMode.DOWN);

  private static final double SMALL_FACTOR = 1e-6;

  private final Expanded model;
  private final Centre centre;
  private final Polynomial mainEffects;
  private final int[] modelled;

  /** For each variable in a block, the name of its family, or else of its conditional. */
  private final Map<Integer, String> families = new HashMap<>();

  private Polynomial interactions;
  private double factor = 1;
  private int dropped;

  /** Both sums are centred: the terms in one modelled variable, and those in several. */
  InteractionShrinkage(
      Expanded model, Centre centre, Polynomial mainEffects, Polynomial interactions) {
    this.model = model;
    this.centre = centre;
    this.mainEffects = mainEffects;
    this.interactions = interactions;
    for (Conditional conditional : model.set().conditionals()) {
      for (int v : conditional.block()) {
        families.put(v, conditional.family().map(Family::name).orElse(conditional.origin()));
      }
    }
    modelled = families.keySet().stream().mapToInt(v -> v).sorted().toArray();
    if (!model.set().isFinite() && !isProper(interactions)) {
      shrink();
    }
  }

  /** The log of a joint density, up to a constant. */
  Polynomial kernel() {
    return kernel(interactions.times(factor));
  }

  /** What the interactions were multiplied by. */
  double factor() {
    return factor;
  }

  /** How many interactions were dropped, since the integral diverges however weak they are. */
  int dropped() {
    return dropped;
  }

  private void shrink() {
    Propriety alone = propriety(Polynomial.ZERO);
    if (alone.verdict() != Propriety.Verdict.PROPER) {
      throw new NoAnswerException(
          "even without interactions, the integral is not proved finite: "
              + alone.reason()
              + ". Try --order");
    }
    if (!isProper(interactions.times(SMALL_FACTOR))) {
      Map<String, Boolean> integrable = new HashMap<>();
      Predicate<Term> stays =
          term ->
              term.coefficient() == 0
                  || integrable.computeIfAbsent(
                      signature(term), _ -> isProper(Polynomial.of(term.times(SMALL_FACTOR))));
      // x²·y has a slope at the centre that x·y may be there to offset, as in (x − 5)²·y.
      Linearisation linearisation = new Linearisation(model, centre);
      Polynomial.Builder kept = new Polynomial.Builder().add(interactions.only(stays), 1);
      for (Term term : interactions.only(stays.negate()).terms()) {
        kept.add(linearisation.linear(term), 1);
        dropped++;
      }
      interactions =
          kept.build()
              .only(term -> Math.abs(term.coefficient()) > Linearisation.ACCURACY * term.size())
              .only(stays);
      if (isProper(interactions)) {
        return;
      }
    }
    double low = 0;
    for (int k = 1; k <= BISECTIONS; k++) {
      double trial = low + Math.scalb(1.0, -k);
      low = isProper(interactions.times(trial)) ? trial : low;
    }
    // Variances are infinite at the edge, so the factor goes as far inside as 1 was outside.
    factor = new BigDecimal(low - Math.min(1 - low, MAX_MARGIN * low), FOUR_DIGITS).doubleValue();
  }

  /**
   * What decides whether a small multiple of a term keeps the integral finite: its sign, its
   * functions and their families.
   */
  private String signature(Term term) {
    StringBuilder signature = new StringBuilder(term.coefficient() < 0 ? "-" : "+");
    for (int i = 0; i < term.monomial().size(); i++) {
      Atom atom = term.monomial().atom(i);
      signature
          .append(families.getOrDefault(atom.variable(), "given"))
          .append(
              model.variables().get(atom.variable()).domain() instanceof Range range ? range : "");
      signature.append(atom.key()).append(term.monomial().exponent(i));
    }
    return signature.toString();
  }

  private boolean isProper(Polynomial scaled) {
    return propriety(scaled).verdict() == Propriety.Verdict.PROPER;
  }

  private Propriety propriety(Polynomial scaled) {
    return Propriety.of(kernel(scaled), List.of(), model.algebra(), modelled);
  }

  private Polynomial kernel(Polynomial scaled) {
    return centre
        .uncentred(mainEffects.plus(scaled))
        .only(term -> term.isSignificant() && term.monomial().mentions(families::containsKey));
  }
}
