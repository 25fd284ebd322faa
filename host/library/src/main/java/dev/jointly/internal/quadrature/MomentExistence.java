package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.integrability.Propriety;
import dev.jointly.internal.integrability.Propriety.Verdict;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.LogGammaRemainder;
import dev.jointly.internal.quadrature.univariate.UnivariateTerm;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Bounds;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.symbolic.expression.SpecialDerivative;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Whether means and standard deviations exist. E|g| is finite if the density times a bound on |g|
 * has a finite integral, which is decided as the density's own was.
 */
final class MomentExistence {
  /** No more functions than this are decided one by one. */
  private static final int MAX_SEPARATE_PROOFS = 64;

  private static final double TILT = 1e-6;

  private final Algebra algebra;
  private final IntegrandPoint mode;
  private final Integrand integrand;
  private final Polynomial terms;

  private MomentExistence(MarginalisedDensity marginalised) {
    algebra = marginalised.algebra();
    integrand = marginalised.integrand();
    mode = marginalised.modes().best().point().copy();
    terms = LogGammaRemainder.restore(integrand.terms);
  }

  /**
   * Returns the variables whose moments are neither proved nor refuted.
   *
   * @throws NoAnswerException if one of them is proved not to exist
   */
  static List<String> undecided(MarginalisedDensity marginalised, TailWeights weights) {
    return marginalised.integrand().axes.isEmpty()
        ? List.of()
        : new MomentExistence(marginalised).undecided(weights);
  }

  private List<String> undecided(TailWeights weights) {
    Set<Monomial> wanted = new LinkedHashSet<>();
    for (Axis axis : weights.variances() ? integrand.axes : List.<Axis>of()) {
      wanted.add(Monomial.of(new Atom.Coordinate(axis.variable(), axis.transform().range()), 2));
    }
    Set<Monomial> squares = Set.copyOf(wanted);
    for (Monomial function : weights.functions()) {
      LogGammaRemainder.restore(Polynomial.of(Term.of(function, 1)))
          .terms()
          .forEach(term -> wanted.add(term.monomial()));
    }
    List<Monomial> left = wanted.stream().filter(m -> unbounded(m).size() > 0).toList();
    List<Monomial> powers =
        left.stream().map(this::unbounded).filter(MomentExistence::isPower).toList();
    if (powers.isEmpty() || hasAllPowers(powers)) {
      left = left.stream().filter(function -> !isPower(unbounded(function))).toList();
    }
    if (left.size() > 1 && decide(logMajorant(left)) == Verdict.PROPER) {
      return List.of();
    }
    Map<Monomial, Verdict> verdicts = new HashMap<>();
    Function<Monomial, Verdict> decision =
        function ->
            verdicts.size() < MAX_SEPARATE_PROOFS
                ? verdicts.computeIfAbsent(function, this::decide)
                : verdicts.getOrDefault(function, Verdict.UNDECIDED);
    List<String> undecided = new ArrayList<>();
    for (Monomial function : left) {
      String names = Words.list(integrand.variables.names(function.variables()));
      // A bounded factor can be left out of a proof, but may be what keeps the mean finite.
      Verdict verdict = decision.apply(unbounded(function));
      verdict = verdict == Verdict.PROPER ? verdict : decision.apply(function);
      if (verdict == Verdict.IMPROPER && function.size() == 1) {
        throw new NoAnswerException(
            (squares.contains(function)
                    ? "the tails of %s are too heavy for a standard deviation, and a mean may not"
                        + " exist either"
                    : !weights.variances()
                        ? "the tails of %s are so heavy that "
                            + weights.subject()
                            + " may not exist"
                        : "a normal variable that depends on %s has tails so heavy that its mean or"
                            + " standard deviation may not exist")
                .formatted(names));
      }
      if (verdict != Verdict.PROPER) {
        undecided.addAll(integrand.variables.names(function.variables()));
      }
    }
    return undecided.stream().distinct().toList();
  }

  private static boolean isPower(Monomial function) {
    return IntStream.range(0, function.size())
        .allMatch(i -> function.atom(i) instanceof Atom.Coordinate && function.exponent(i) > 0);
  }

  /**
   * Whether one weight that outgrows all these powers leaves the integral finite. The first tried
   * is exp(ε·x), or exp(ε·x²) on the whole line, which keeps exponential families as they are.
   */
  private boolean hasAllPowers(List<Monomial> powers) {
    Set<Atom.Coordinate> coordinates = new LinkedHashSet<>();
    for (Monomial power : powers) {
      IntStream.range(0, power.size())
          .forEach(i -> coordinates.add((Atom.Coordinate) power.atom(i)));
    }
    Polynomial.Builder tilt = new Polynomial.Builder();
    for (Atom.Coordinate value : coordinates) {
      int power = Double.isFinite(value.range().low()) ? 1 : 2;
      double width = mode.width(integrand.axis(value.variable()).orElseThrow());
      double unit = Math.max(width, Math.abs(mode.point[value.variable()]));
      tilt.add(Term.of(Monomial.of(value, power), TILT / Math.pow(unit, power)));
    }
    return decide(tilt.build()) == Verdict.PROPER || decide(logMajorant(powers)) == Verdict.PROPER;
  }

  /**
   * The log of one weight that is at least a multiple of each function, so that one proof serves
   * for them all. It is Π (1 + a²)^(p/2), over each atom or reciprocal a with its highest power p.
   */
  private Polynomial logMajorant(List<Monomial> functions) {
    Map<Monomial, Double> highest = new LinkedHashMap<>();
    for (Monomial function : functions) {
      Monomial kept = unbounded(function);
      for (int i = 0; i < kept.size(); i++) {
        double exponent = kept.exponent(i);
        highest.merge(
            Monomial.of(kept.atom(i), Math.signum(exponent)), Math.abs(exponent), Math::max);
      }
    }
    Polynomial.Builder log = new Polynomial.Builder();
    highest.forEach((a, power) ->
        log.add(
            a.exponent(0) > 0 && UnivariateTerm.specialDerivative(a.atom(0)).isPresent()
                ? logBound(a.atom(0), 2)
                : logOfOnePlusSquare(a),
            power / 2));
    return log.build();
  }

  /** A function without its bounded factors. */
  private Monomial unbounded(Monomial function) {
    Term kept = Term.of(1);
    for (int i = 0; i < function.size(); i++) {
      Monomial factor = Monomial.of(function.atom(i), function.exponent(i));
      Interval bounds = Bounds.of(factor.expression(), integrand.variables);
      // Of the positive numbers, the least double is no real bound.
      kept =
          Math.max(-bounds.low(), bounds.high()) < 1e30 && !isLog(factor)
              ? kept
              : kept.times(Term.of(factor, 1));
    }
    return kept.monomial();
  }

  private static boolean isLog(Monomial factor) {
    return factor.atom(0) instanceof Atom.Applied applied && applied.function() == MathFunction.LOG;
  }

  private Verdict decide(Monomial function) {
    Polynomial.Builder log = new Polynomial.Builder();
    for (int i = 0; i < function.size(); i++) {
      if (!(function.atom(i) instanceof Atom.Table)) {
        log.add(logBound(function.atom(i), function.exponent(i)), 1);
      }
    }
    return decide(log.build());
  }

  private Verdict decide(Polynomial logWeight) {
    return Propriety.of(terms.plus(logWeight), integrand.tables, algebra, integrand.active)
        .verdict();
  }

  /** The log of |atom|ᵖ, or of what is as large in the tails and has no zero. */
  private Polynomial logBound(Atom atom, double exponent) {
    Optional<SpecialDerivative> special = UnivariateTerm.specialDerivative(atom);
    if (exponent > 0 && special.isPresent()) {
      return algebra.expand(special.get().logMajorant()).times(exponent);
    }
    Polynomial value = Polynomial.of(Term.of(Monomial.of(atom, 1), 1));
    double least = Bounds.of(atom.expression(), integrand.variables).low();
    if (least > 0 || atom instanceof Atom.Exponential || (exponent < 0 && least == 0)) {
      return algebra.apply(MathFunction.LOG, value).times(exponent);
    }
    return (exponent < 0
            ? algebra.apply(MathFunction.LOG, algebra.power(value, 2))
            : logOfOnePlusSquare(Monomial.of(atom, 1)))
        .times(exponent / 2);
  }

  private Polynomial logOfOnePlusSquare(Monomial function) {
    Polynomial square = algebra.power(Polynomial.of(Term.of(function, 1)), 2);
    return algebra.apply(MathFunction.LOG, square.plus(Polynomial.of(1)));
  }
}
