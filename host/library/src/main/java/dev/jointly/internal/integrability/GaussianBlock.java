package dev.jointly.internal.integrability;

import dev.jointly.internal.numerics.Cholesky;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Real variables x in which a log density is −½·m·x′Ax + b′x + c, where A holds numbers, and m, b
 * and c are free of x. If m > 0, their integral is finite just when A is positive definite, and its
 * log is c + b′A⁻¹b/(2m) − (n/2)·log m, but for a constant.
 *
 * @param linear b, as a vector of numbers for each function of the other variables
 */
record GaussianBlock(
    int[] variables,
    QuadraticForm form,
    Monomial multiplier,
    Map<Monomial, List<LinearCoefficient>> linear,
    Polynomial rest) {
  private static final int MAX_FUNCTIONS = 256;
  private static final int MAX_FORMS = 8;

  /** One entry of b. */
  record LinearCoefficient(int index, double value) {}

  /** Real variables in which the sum is a polynomial of degree 2 at most. */
  private static BitSet quadratic(Polynomial sum, int[] numeric, ProofScope scope) {
    BitSet in = new BitSet();
    Arrays.stream(numeric).filter(v -> scope.range(v).equals(Range.REAL)).forEach(in::set);
    for (Term term : sum.terms()) {
      Monomial monomial = term.monomial();
      for (int i = 0; i < monomial.size(); i++) {
        if (!(monomial.atom(i) instanceof Atom.Coordinate)
            || (monomial.exponent(i) != 1 && monomial.exponent(i) != 2)) {
          Arrays.stream(monomial.atom(i).variables()).forEach(in::clear);
        }
      }
    }
    for (Term term : sum.terms()) {
      Monomial monomial = term.monomial();
      if (degree(monomial, in) > 2) {
        // In x·y², it is y that is not normal.
        for (int i = 0; i < monomial.size(); i++) {
          if (monomial.exponent(i) == 2 || degree(monomial, in) > 2) {
            in.clear(monomial.atom(i).variable());
          }
        }
      }
    }
    return in;
  }

  /** The block of all variables that can join it, with m = 1 or else with one common m. */
  static Optional<GaussianBlock> find(
      Polynomial sum, int[] numeric, ProofScope scope, boolean scaled) {
    BitSet in = quadratic(sum, numeric, scope);
    Monomial multiplier =
        sum.terms().stream()
            .filter(term -> scaled && degree(term.monomial(), in) == 2)
            .map(term -> outside(term.monomial(), in))
            .filter(m -> m.size() > 0)
            .findFirst()
            .orElse(Monomial.ONE);
    for (boolean changed = true; changed; ) {
      changed = false;
      for (Term term : sum.terms()) {
        if (degree(term.monomial(), in) == 2 && !outside(term.monomial(), in).equals(multiplier)) {
          Arrays.stream(term.monomial().variables()).forEach(in::clear);
          changed = true;
        }
      }
    }
    boolean usable =
        !in.isEmpty()
            && (!scaled
                || (multiplier.size() > 0
                    && in.cardinality() > 1
                    && (Signs.inside(scope).isPositive(multiplier.expression())
                        || isPrecision(multiplier, sum, in, scope))));
    return usable ? Optional.of(read(sum, in, multiplier)) : Optional.empty();
  }

  /** A function of parameters that multiplies −x² must be positive, for x to have a conditional. */
  private static boolean isPrecision(
      Monomial multiplier, Polynomial sum, BitSet in, ProofScope scope) {
    return !multiplier.mentions(v -> !scope.isParameter(v))
        && sum.terms().stream()
            .anyMatch(term ->
                term.coefficient() < 0
                    && degree(term.monomial(), in) == 2
                    && term.monomial().size() == multiplier.size() + 1);
  }

  /**
   * Upper bounds on a sum of several quadratic forms, each with its own m, as in a hierarchical
   * model. In each, one form stays, with or without the one that has m = 1, and the others are
   * replaced by their maxima.
   */
  static Stream<Polynomial> relaxed(Polynomial sum, int[] numeric, ProofScope scope) {
    BitSet in = quadratic(sum, numeric, scope);
    List<Monomial> multipliers =
        sum.terms().stream()
            .map(Term::monomial)
            .filter(m -> degree(m, in) == 2)
            .map(m -> outside(m, in))
            .distinct()
            .toList();
    if (multipliers.size() < 2 || multipliers.size() > MAX_FORMS) {
      return Stream.empty();
    }
    Map<Monomial, Polynomial> gaps = new LinkedHashMap<>();
    multipliers.forEach(
        m -> gapToMaximum(sum, in, m, scope).ifPresent(gapToMaximum -> gaps.put(m, gapToMaximum)));
    return multipliers.stream()
        .flatMap(m -> Stream.of(List.of(m, Monomial.ONE), List.of(m)))
        .map(kept ->
            multipliers.stream().filter(m -> !kept.contains(m) && gaps.containsKey(m)).toList())
        .filter(dropped -> !dropped.isEmpty())
        .distinct()
        .map(dropped -> dropped.stream().map(gaps::get).reduce(sum, Polynomial::plus));
  }

  /** The maximum of the form with this multiplier, minus the form. */
  private static Optional<Polynomial> gapToMaximum(
      Polynomial sum, BitSet in, Monomial multiplier, ProofScope scope) {
    Predicate<Term> second =
        term -> degree(term.monomial(), in) == 2 && outside(term.monomial(), in).equals(multiplier);
    BitSet own = new BitSet();
    Arrays.stream(sum.only(second).variables()).filter(in::get).forEach(own::set);
    Polynomial form =
        sum.only(
            second.or(term ->
                degree(term.monomial(), in) == 1
                    && degree(term.monomial(), own) == 1
                    && outside(term.monomial(), in)
                        .only(atom -> scope.isNumeric(atom.variable()))
                        .equals(multiplier)));
    GaussianBlock block = read(form, own, multiplier);
    boolean singular = !block.form.factor().isPositiveDefinite();
    if (singular) {
      block.form.addJitter();
    }
    // Jitter lowers the maximum, and the remainder would pass for a decaying tail.
    double margin = singular ? 1 + 1e-6 : 1;
    return Signs.inside(scope).isPositive(multiplier.expression())
        ? block.maximum(scope).map(maximum -> maximum.times(margin).plus(form.times(-1)))
        : Optional.empty();
  }

  private static double degree(Monomial monomial, BitSet in) {
    double degree = 0;
    for (int i = 0; i < monomial.size(); i++) {
      degree += in.get(monomial.atom(i).variable()) ? monomial.exponent(i) : 0;
    }
    return degree;
  }

  private static Monomial outside(Monomial monomial, BitSet in) {
    return monomial.only(atom -> !in.get(atom.variable()));
  }

  private static GaussianBlock read(Polynomial sum, BitSet in, Monomial multiplier) {
    int[] variables = in.stream().toArray();
    QuadraticForm form = new QuadraticForm(variables.length);
    Map<Monomial, List<LinearCoefficient>> linear = new LinkedHashMap<>();
    for (Term term : sum.terms()) {
      Monomial inside = term.monomial().only(atom -> in.get(atom.variable()));
      if (inside.size() > 0) {
        int first = Arrays.binarySearch(variables, inside.atom(0).variable());
        if (degree(inside, in) == 2) {
          form.add(
              first,
              Arrays.binarySearch(variables, inside.atom(inside.size() - 1).variable()),
              term.coefficient());

        } else {
          linear
              .computeIfAbsent(outside(term.monomial(), in), _ -> new ArrayList<>())
              .add(new LinearCoefficient(first, term.coefficient()));
        }
      }
    }
    return new GaussianBlock(
        variables, form, multiplier, linear, sum.only(term -> degree(term.monomial(), in) == 0));
  }

  /** The verdict on the block's own integral, with the other variables held. */
  Propriety verdict(ProofScope scope) {
    String matrix = "the precision matrix of " + scope.names(variables);
    Optional<Cholesky> failed =
        form.isDiagonallyDominant()
            ? Optional.empty()
            : Optional.of(form.factor()).filter(factor -> !factor.isPositiveDefinite());
    if (failed.isEmpty()) {
      return Propriety.proper(matrix + " is positive definite");
    }
    double[] x = failed.get().failingDirection();
    if (form.mayBeDefinite(x)) {
      return Propriety.undecided(matrix + " is too ill-conditioned to be told from a singular one");
    }
    double largest = Arrays.stream(x).reduce(0, (a, b) -> Math.abs(b) > Math.abs(a) ? b : a);
    List<String> direction =
        IntStream.range(0, x.length)
            .boxed()
            .filter(i -> Math.abs(x[i] / largest) > 1e-9)
            .sorted(Comparator.comparingDouble(i -> -Math.abs((float) x[i])))
            .map(i -> scope.names(variables[i]) + "=" + Words.number(x[i] / largest))
            .toList();
    return Propriety.improper(
        matrix
            + " is not positive definite, so the density does not fall off along the line through "
            + Words.list(direction));
  }

  /** The log density of the other variables, if A is positive definite and b is not too varied. */
  Optional<Polynomial> integral(ProofScope scope) {
    Polynomial log = scope.algebra().apply(MathFunction.LOG, Polynomial.of(Term.of(multiplier, 1)));
    return maximum(scope).map(maximum -> maximum.plus(log.times(-variables.length / 2.0)));
  }

  /** The largest value over x. */
  private Optional<Polynomial> maximum(ProofScope scope) {
    Cholesky factor = form.factor();
    if (linear.size() > MAX_FUNCTIONS || !factor.isPositiveDefinite()) {
      return Optional.empty();
    }
    Polynomial.Builder square = new Polynomial.Builder();
    linear.forEach((function, coefficients) -> {
      double[] b = new double[variables.length];
      coefficients.forEach(coefficient -> b[coefficient.index] = coefficient.value);
      double[] solved = factor.solve(b);
      linear.forEach((other, entries) -> {
        double value =
            entries.stream()
                .mapToDouble(coefficient -> coefficient.value * solved[coefficient.index])
                .sum();
        double size =
            entries.stream()
                .mapToDouble(coefficient -> Math.abs(coefficient.value * solved[coefficient.index]))
                .sum();
        square.add(new Term(function, value / 2, size * variables.length).times(Term.of(other, 1)));
      });
    });
    Algebra algebra = scope.algebra();
    Polynomial m = Polynomial.of(Term.of(multiplier, 1));
    return Optional.of(rest.plus(algebra.power(square.build().times(algebra.power(m, -1)), 1)));
  }
}
