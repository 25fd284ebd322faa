package dev.jointly.internal.compiled.family;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.compatibility.LogKernel;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Theorem 1's log kernel of a family, assembled once with the parameters as symbols. It is the
 * joint's wherever the constraints hold. Immutable.
 */
public final class FamilyKernel {
  /**
   * A term coefficient·η(θ)·T(y), in which the parameters separate from the variables.
   *
   * @param slot that of the natural parameter η, or {@link #NO_SLOT} if η is 1
   */
  record SeparableTerm(double coefficient, int slot, Monomial statistic) {
    double at(double[] point) {
      return slot == NO_SLOT ? coefficient : coefficient * point[slot];
    }
  }

  static final int NO_SLOT = -1;

  private final FreeParameters parameters;
  private final Expanded model;
  private final int[] modelled;
  private final double[] anchor;
  private final Polynomial terms;
  private final List<SeparableTerm> separable = new ArrayList<>();
  private final List<ParameterMap.Definition> naturalParameters = new ArrayList<>();
  private final List<Polynomial> naturalPolynomials = new ArrayList<>();
  private final Polynomial inseparable;

  private FamilyKernel(FreeParameters parameters, Expanded model, double[] anchor, Polynomial sum) {
    this.parameters = parameters;
    this.model = model;
    this.anchor = anchor;
    modelled = model.set().covered();
    terms = sum.only(term -> term.monomial().mentions(this::isModelled));
    inseparable = terms.only(term -> !isSeparable(term));
    collectNaturalParameters(terms.only(this::isSeparable));
  }

  /**
   * Assembles the kernel in each variable's distance from an origin.
   *
   * @param anchor a state with a positive density, measured from the origin
   */
  public static FamilyKernel of(
      ConditionalSet family, FreeParameters parameters, double[] origin, double[] anchor) {
    ConditionalSet set = Vectors.largest(origin) == 0 ? family : family.shifted(origin);
    Expanded model = Expanded.of(set);
    // Tables become terms too, so that every route reads one list.
    List<Conditional> bare = set.conditionals().stream().map(c -> c.with(List.of())).toList();
    Expanded whole =
        new Expanded(
            new ConditionalSet(set.variables(), bare, set.reference()),
            model.algebra(),
            model
                .wholeLogs()
                .orElseThrow(() -> new NoAnswerException("a table is too large for a family")));
    LogKernel kernel = LogKernel.of(whole, LogKernel.order(set, List.of()), anchor);
    return new FamilyKernel(parameters, model, anchor, kernel.terms());
  }

  /**
   * The kernel with each of some real variables y replaced by y + its prediction, which may depend
   * on the variables that come before it. The kernel must be a polynomial in them. Quadrature reads
   * the conditionals as well, so the result is for closed forms only.
   */
  public FamilyKernel inResiduals(Map<Integer, Polynomial> predictions) {
    Polynomial sum = terms;
    for (int v : new ArrayList<>(predictions.keySet()).reversed()) {
      Atom y = new Atom.Coordinate(v, Range.REAL);
      Polynomial value =
          Polynomial.of(Term.of(Monomial.of(y, 1), 1))
              .plus(predictions.getOrDefault(v, Polynomial.ZERO));
      sum = model.algebra().substitute(sum, y, 1, value);
    }
    return new FamilyKernel(parameters, model, anchor, sum);
  }

  /**
   * The statistics by which the first power of a real variable is multiplied in separable terms.
   */
  public List<Monomial> cofactors(int v) {
    Atom y = new Atom.Coordinate(v, Range.REAL);
    return separable.stream()
        .map(SeparableTerm::statistic)
        .filter(statistic -> statistic.exponentOf(y) == 1)
        .map(statistic -> statistic.only(atom -> atom.variable() != v))
        .toList();
  }

  /** Statistics whose coefficients are one function of θ share its slot. */
  private void collectNaturalParameters(Polynomial sum) {
    Map<Monomial, Polynomial.Builder> coefficients = new LinkedHashMap<>();
    for (Term term : sum.terms()) {
      coefficients
          .computeIfAbsent(
              term.monomial().only(atom -> !isParameter(atom.variable())),
              _ -> new Polynomial.Builder())
          .add(term.with(term.monomial().only(atom -> isParameter(atom.variable()))));
    }
    Map<List<Term>, Integer> slots = new HashMap<>();
    coefficients.forEach((statistic, builder) -> {
      Polynomial coefficient = builder.build();
      Term first = coefficient.terms().getFirst();
      boolean single = coefficient.terms().size() == 1;
      Polynomial eta = single ? Polynomial.of(Term.of(first.monomial(), 1)) : coefficient;
      int slot =
          single && first.monomial().size() == 0
              ? NO_SLOT
              : slots.computeIfAbsent(eta.terms(), _ -> define(eta));
      separable.add(new SeparableTerm(single ? first.coefficient() : 1, slot, statistic));
    });
  }

  private int define(Polynomial eta) {
    int slot = firstSlot() + naturalParameters.size();
    naturalParameters.add(new ParameterMap.Definition(slot, eta.expression()));
    naturalPolynomials.add(eta);
    return slot;
  }

  /** Each variable has a spare slot after the model's own, for a caller's change of coordinates. */
  private int firstSlot() {
    return 2 * variables().size();
  }

  private boolean isSeparable(Term term) {
    return isSeparable(term.monomial(), variables());
  }

  /** Whether no factor has both a parameter and a variable. */
  public static boolean isSeparable(Monomial monomial, Variables variables) {
    for (int i = 0; i < monomial.size(); i++) {
      int[] scope = monomial.atom(i).variables();
      if (scope.length > 1 && FreeParameters.among(scope, variables).length % scope.length != 0) {
        return false;
      }
    }
    return true;
  }

  boolean isParameter(int variable) {
    return variables().get(variable).role() == Variable.Role.PARAMETER;
  }

  /** Whether some conditional of a variable is of the named family. */
  boolean hasFamily(int variable, String name) {
    return model.set().conditionals().stream()
        .filter(c -> Tables.indexOf(c.block(), variable) >= 0)
        .anyMatch(c -> c.family().filter(f -> f.name().equals(name)).isPresent());
  }

  boolean isModelled(int variable) {
    return Arrays.binarySearch(modelled, variable) >= 0;
  }

  /** The natural parameters, as functions of all the parameters. */
  public List<ParameterMap.Definition> naturalParameters() {
    return naturalParameters;
  }

  /** Whether every term separates, so that the members form a curved exponential family. */
  public boolean isExponentialFamily() {
    return inseparable.terms().isEmpty();
  }

  /** Whether a parameter shares an absolute value with a variable. */
  public boolean hasParameterInAbs() {
    return inseparable.terms().stream()
        .map(term ->
            term.monomial()
                .only(atom ->
                    atom instanceof Atom.Applied call && call.function() == MathFunction.ABS))
        .anyMatch(factors -> !isSeparable(factors, variables()));
  }

  /** A separable term, with its parameters written out. */
  Polynomial expanded(SeparableTerm term) {
    Polynomial statistic = Polynomial.of(Term.of(term.statistic, term.coefficient));
    return term.slot == NO_SLOT
        ? statistic
        : statistic.times(naturalPolynomials.get(term.slot - firstSlot()));
  }

  /** The values of the free parameters behind the terms that pass a test, as " at a=1, b=2". */
  String at(double[] point, Predicate<Monomial> test) {
    return parameters.at(point, terms.only(term -> test.test(term.monomial())).variables());
  }

  /** The variables that have a conditional, ascending. */
  public int[] modelled() {
    return modelled;
  }

  Variables variables() {
    return model.variables();
  }

  FreeParameters parameters() {
    return parameters;
  }

  /** The conditionals, as measured from the origin. */
  Expanded model() {
    return model;
  }

  double[] anchor() {
    return anchor;
  }

  Polynomial terms() {
    return terms;
  }

  List<SeparableTerm> separable() {
    return separable;
  }

  Polynomial inseparable() {
    return inseparable;
  }
}
