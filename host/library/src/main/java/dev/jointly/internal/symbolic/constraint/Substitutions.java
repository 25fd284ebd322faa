package dev.jointly.internal.symbolic.constraint;

import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.symbolic.expression.Rewrite;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * Solves equations in parameters by substitution, and watches some coefficients that ought not to
 * vanish. Each step solves one equation for a power of a parameter that only one of its terms has.
 */
public final class Substitutions {
  /** The most terms that substitutions may make, beyond ten for each sum. */
  private static final int MAX_TERMS = 1_000_000;

  private static final int MAX_POWER = 8;

  /** A parameter to this power equals a sum of the parameters that were still free. */
  record Step(int parameter, double exponent, Polynomial value) {
    /** The parameter itself. An odd root keeps the sign of the sum, and an even one is positive. */
    Expression root() {
      Expression sum = value.expression();
      if (Math.abs(exponent) % 2 != 1 || Math.abs(exponent) == 1) {
        return Rewrite.power(sum, 1 / exponent);
      }
      Expression size = new Expression.Call(MathFunction.ABS, sum);
      return Rewrite.product(List.of(sum, Rewrite.power(size, 1 / exponent - 1)));
    }
  }

  private record Pivot(Term term, int index, boolean safe, int uses) {
    double exponent() {
      return term.monomial().exponent(index);
    }
  }

  private final Algebra algebra;
  private final double tolerance;
  private final int equations;

  /** The equations, each of which says that a sum is 0, and then the coefficients. */
  private final List<Polynomial> sums = new ArrayList<>();

  private final Map<Integer, Set<Integer>> uses = new HashMap<>();
  private final Set<Monomial> nonZero = new HashSet<>();
  private final BitSet insideFunctions = new BitSet();
  private final BitSet divisors = new BitSet();
  private final BitSet unsolved = new BitSet();
  private final BitSet contradicted = new BitSet();
  private final List<Step> steps = new ArrayList<>();
  private long termsLeft;
  private boolean lostSolutions;

  /** Eliminates what it can. What cancels to within {@code tolerance} of its size counts as 0. */
  public Substitutions(
      Algebra algebra,
      List<Polynomial> equations,
      List<Polynomial> coefficients,
      double tolerance) {
    this.algebra = algebra;
    this.tolerance = tolerance;
    this.equations = equations.size();
    sums.addAll(equations);
    sums.addAll(coefficients);
    termsLeft = MAX_TERMS + 10L * sums.size();
    for (int i = 0; i < sums.size(); i++) {
      store(i, sums.get(i));
      if (i >= this.equations && sums.get(i).terms().size() == 1) {
        markNonZero(sums.get(i).terms().getFirst().monomial());
      }
    }
    unsolved.set(0, this.equations);
    // Zeros go first, so that nothing is divided by one of them.
    unsolved.stream()
        .filter(e -> sums.get(e).terms().size() == 1)
        .boxed()
        .toList()
        .forEach(this::solve);
    for (int before = -1; before != unsolved.cardinality(); ) {
      before = unsolved.cardinality();
      unsolved.stream().boxed().toList().forEach(this::solve);
    }
  }

  /** The equations that cannot hold with the others, unless some coefficient vanishes. */
  public int[] contradicted() {
    return contradicted.stream().toArray();
  }

  /** The coefficients that the equations force to vanish. */
  public int[] vanishing() {
    return IntStream.range(0, sums.size() - equations)
        .filter(i -> sums.get(equations + i).terms().isEmpty())
        .toArray();
  }

  /** Whether no solution was lost, as by dividing by something that might be 0. */
  public boolean isComplete() {
    return !lostSolutions;
  }

  /** A sum that equals this one at every solution, with what has been solved for put in. */
  public Polynomial reduce(Polynomial sum) {
    Polynomial reduced = sum;
    for (Step step :
        lostSolutions || (long) steps.size() * sum.terms().size() > MAX_TERMS
            ? List.<Step>of()
            : steps) {
      int v = step.parameter();
      Atom atom = new Atom.Coordinate(v, (Range) algebra.variables().get(v).domain());
      if (fits(reduced, atom, step.exponent(), step.value())) {
        reduced = algebra.substitute(reduced, atom, step.exponent(), step.value());
      }
    }
    return reduced;
  }

  /**
   * A formula for each parameter that was solved for, in the free ones and in those that come
   * before it. Empty if some equation could not be solved for a single parameter.
   */
  public Optional<Map<Integer, Expression>> solutions() {
    Map<Integer, Expression> formulas = new LinkedHashMap<>();
    steps.reversed().forEach(step -> formulas.put(step.parameter(), step.root()));
    return unsolved.isEmpty() && contradicted.isEmpty() ? Optional.of(formulas) : Optional.empty();
  }

  /** Moves a point onto the equations, as far as that succeeds; the caller must test the result. */
  public void solveFrom(double[] point) {
    Projections.solve(unsolved.stream().mapToObj(sums::get).toList(), point);
    for (Step step : steps.reversed()) {
      point[step.parameter()] = step.root().at(point);
    }
  }

  private void solve(int equation) {
    List<Term> terms = sums.get(equation).terms();
    boolean done =
        terms.isEmpty()
            || (terms.size() == 1
                ? zero(equation, terms.getFirst().monomial())
                : termsLeft > 0 && substitute(equation));
    unsolved.set(equation, !done);
  }

  /** A product is 0, so one of its factors is. */
  private boolean zero(int equation, Monomial product) {
    Monomial possiblyZero = product.only(atom -> !isNonZero(atom));
    Monomial choices = (possiblyZero.size() > 0 ? possiblyZero : product).only(this::canBeZero);
    if (choices.size() == 0 || (possiblyZero.size() == 0 && choices.size() > 1)) {
      contradicted.set(equation, possiblyZero.size() == 0);
      return possiblyZero.size() == 0;
    }
    lostSolutions |= possiblyZero.size() > 1;
    int parameter = choices.atom(0).variable();
    steps.add(new Step(parameter, 1, Polynomial.ZERO));
    for (int i : usesOf(parameter)) {
      store(i, algebra.fix(sums.get(i), v -> v == parameter ? 0 : Double.NaN));
    }
    return true;
  }

  private boolean substitute(int equation) {
    Polynomial sum = sums.get(equation);
    for (Pivot pivot : pivots(sum)) {
      Atom atom = pivot.term().monomial().atom(pivot.index());
      Polynomial rest = sum.only(term -> !term.monomial().equals(pivot.term().monomial()));
      Monomial divisor = without(pivot.term().monomial(), atom);
      Polynomial value =
          rest.times(
              algebra.power(Polynomial.of(Term.of(divisor, -pivot.term().coefficient())), -1));
      if (fits(atom, pivot.exponent(), value)) {
        lostSolutions |= !pivot.safe();
        Arrays.stream(divisor.variables()).forEach(divisors::set);
        if (isNonZero(atom) && isSquare(Monomial.of(atom, pivot.exponent())) && isNegative(value)) {
          contradicted.set(equation);
        } else {
          sums.set(equation, Polynomial.ZERO);
          replace(atom, pivot.exponent(), value);
        }
        return true;
      }
    }
    return false;
  }

  private List<Pivot> pivots(Polynomial sum) {
    Map<Integer, Integer> counts = new HashMap<>();
    sum.terms()
        .forEach(term ->
            Arrays.stream(term.monomial().variables())
                .forEach(v -> counts.merge(v, 1, Integer::sum)));
    List<Pivot> pivots = new ArrayList<>();
    for (Term term : sum.terms()) {
      for (int i = 0; i < term.monomial().size(); i++) {
        Atom atom = term.monomial().atom(i);
        int v = atom.variable();
        if (!insideFunctions.get(v) && counts.getOrDefault(v, 0) == 1) {
          boolean safe =
              without(term.monomial(), atom).only(other -> !isNonZero(other)).size() == 0;
          pivots.add(new Pivot(term, i, safe, uses.getOrDefault(v, Set.of()).size()));
        }
      }
    }
    pivots.sort(
        Comparator.comparing((Pivot pivot) -> !pivot.safe())
            .thenComparing(pivot -> pivot.exponent() != 1)
            .thenComparingInt(Pivot::uses));
    return pivots;
  }

  /** Whether each use of a parameter is a power of the value that multiplies out. */
  private boolean fits(Atom atom, double exponent, Polynomial value) {
    return usesOf(atom.variable()).stream().allMatch(i -> fits(sums.get(i), atom, exponent, value));
  }

  private static boolean fits(Polynomial sum, Atom atom, double exponent, Polynomial value) {
    for (Term term : sum.terms()) {
      double power = term.monomial().exponentOf(atom) / exponent;
      if (power != Math.rint(power)
          || (value.terms().size() > 1 && (power < 0 || power > MAX_POWER))) {
        return false;
      }
    }
    return true;
  }

  private void replace(Atom atom, double exponent, Polynomial value) {
    steps.add(new Step(atom.variable(), exponent, value));
    if (isNonZero(atom) && value.terms().size() == 1) {
      markNonZero(value.terms().getFirst().monomial());
    }
    for (int i : usesOf(atom.variable())) {
      store(i, algebra.substitute(sums.get(i), atom, exponent, value));
    }
  }

  private void store(int index, Polynomial sum) {
    Polynomial kept =
        sum.only(t ->
            t.isSignificant()
                && (!Double.isFinite(t.coefficient())
                    || Math.abs(t.coefficient()) > tolerance * t.size() / 2));
    sums.set(index, kept);
    termsLeft -= kept.terms().size();
    for (Term term : kept.terms()) {
      for (int i = 0; i < term.monomial().size(); i++) {
        Atom atom = term.monomial().atom(i);
        for (int v : atom.variables()) {
          uses.computeIfAbsent(v, _ -> new TreeSet<>()).add(index);
          if (!(atom instanceof Atom.Coordinate)) {
            insideFunctions.set(v);
          } else if (term.monomial().exponent(i) < 0) {
            divisors.set(v);
          }
        }
        if (term.monomial().exponent(i) < 0) {
          nonZero.add(Monomial.of(atom, 1));
        }
      }
    }
  }

  private List<Integer> usesOf(int parameter) {
    return List.copyOf(uses.getOrDefault(parameter, Set.of()));
  }

  private void markNonZero(Monomial product) {
    for (int i = 0; i < product.size(); i++) {
      nonZero.add(Monomial.of(product.atom(i), 1));
    }
  }

  private boolean isNonZero(Atom atom) {
    return atom instanceof Atom.Exponential
        || isPositive(atom)
        || nonZero.contains(Monomial.of(atom, 1));
  }

  private boolean canBeZero(Atom atom) {
    return atom instanceof Atom.Coordinate && !isPositive(atom) && !divisors.get(atom.variable());
  }

  private static boolean isPositive(Atom atom) {
    return atom instanceof Atom.Coordinate(int _, Range range) && range.low() > 0;
  }

  private static boolean isSquare(Monomial product) {
    return product
            .only(atom ->
                !isPositive(atom)
                    && !(atom instanceof Atom.Exponential)
                    && product.exponentOf(atom) % 2 != 0)
            .size()
        == 0;
  }

  private static boolean isNegative(Polynomial sum) {
    return sum.terms().stream()
        .allMatch(term -> term.coefficient() < 0 && isSquare(term.monomial()));
  }

  private static Monomial without(Monomial product, Atom atom) {
    return product.only(other -> other.compareTo(atom) != 0);
  }
}
