package dev.jointly.internal.integrability;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.integrability.Singularities.Singularity;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Family;
import dev.jointly.internal.model.LogKernelTable;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Opaque;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Landmarks;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.symbolic.expression.Underflow;
import dev.jointly.internal.text.Words;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Refuses conditionals that are not distributions. Each refusal has a witness, and what is neither
 * proved nor refuted is reported as unproved. A violation on a set of measure 0 may pass.
 */
public final class Validity {
  private static final int SEEDED_POINTS = 32;
  private static final int STARTS = 4;
  private static final int AT_LANDMARKS = 64;

  /** A value this far below 0, as a share of its size before cancellation, is not rounding. */
  private static final double ROUNDING = 1e-12;

  private final ProofScope scope;
  private final WitnessMinimiser search;
  private final double[] point;
  private final ProofBudget budget;
  private final Positivity positivity;
  private Optional<String> unproved = Optional.empty();

  private Validity(Algebra algebra, int terms) {
    scope = new ProofScope(algebra, _ -> true);
    search = new WitnessMinimiser(scope);
    positivity = new Positivity(algebra);
    point = new double[algebra.variables().size()];
    budget = new ProofBudget(terms);
  }

  /**
   * Throws {@link BadInputException} for a value outside its family's limits, a formula that is
   * NaN, or a conditional whose own integral diverges.
   *
   * @param terms for each conditional, the terms that involve its block
   * @return a clause on a rule that was neither proved nor found to be broken, if there is one
   */
  public static Optional<String> require(
      ConditionalSet set, Algebra algebra, List<Polynomial> terms) {
    Validity validity =
        new Validity(algebra, terms.stream().mapToInt(sum -> sum.terms().size()).sum());
    for (int c = 0; c < terms.size(); c++) {
      Conditional conditional = set.conditionals().get(c);
      if (conditional.family().isPresent()) {
        validity.family(conditional.family().get(), conditional.origin());
      } else {
        conditional
            .pending()
            .forEach(
                formula -> validity.defined(formula, "log density", false, conditional.origin()));
        validity.integrable(conditional, terms.get(c));
      }
    }
    return validity.unproved;
  }

  private void family(Family family, String origin) {
    family.arguments().forEach((key, formula) -> defined(formula, key, true, origin));
    for (Family.Rule rule : family.rules()) {
      Expression value = rule.value();
      Optional<String> broken =
          switch (rule.limit()) {
            case NUMBER -> Optional.empty();
            case POSITIVE ->
                isBelow(value, true, origin) ? Optional.of("above 0") : Optional.empty();
            case PROBABILITY ->
                isBelow(value, false, origin)
                        || isBelow(
                            new Sum(List.of(new Constant(1), value.negated())), false, origin)
                    ? Optional.of("from 0 to 1")
                    : Optional.empty();
          };
      if (broken.isPresent()) {
        throw new BadInputException(
            "%s: its %s is %s%s, but must be %s"
                .formatted(
                    origin,
                    rule.subject(),
                    Words.number(value.at(point)),
                    where(value),
                    broken.get()));
      }
    }
  }

  private String where(Expression formula) {
    int[] variables = formula.variables();
    return variables.length == 0 ? "" : " at " + scope.describe(variables, point);
  }

  private boolean hasParameter(int[] variables) {
    return Arrays.stream(variables).anyMatch(scope::isParameter);
  }

  /** Whether the point was moved to where a formula is below 0, or at 0 if that counts. */
  private boolean isBelow(Expression x, boolean orZero, String origin) {
    double low = scope.bounds(x).low();
    if (orZero ? low > 0 : low >= 0) {
      return false;
    }
    int[] variables = x.variables();
    if (hasParameter(variables) || Signs.inside(scope).isPositive(x)) {
      return false;
    }
    SplittableRandom random = new SplittableRandom(0);
    search.centre(variables, point);
    for (int start = 0;
        start < STARTS && (start == 0 || budget.spend(20L * variables.length));
        start++) {
      for (double goal : new double[] {orZero ? Double.MIN_VALUE : 0, -1e-3}) {
        double least = search.coordinateDescent(x::at, variables, point, 3, goal);
        if (isViolation(x, least, orZero)) {
          return true;
        }
      }
      search.randomise(variables, point, 20, random);
    }
    if (atLandmarks(x, variables, () -> isViolation(x, x.at(point), orZero))) {
      return true;
    }
    if (!x.hasCode()
        && (!positivity.isNonNegative(x) || (orZero && !positivity.isNonzeroAlmostEverywhere(x)))) {
      recordUnproved(origin, x, orZero ? "above 0" : "0 or more");
    }
    return false;
  }

  private boolean isViolation(Expression x, double value, boolean orZero) {
    return value < -ROUNDING * x.magnitude(point) || (orZero && value == 0 && isExact(x));
  }

  /** Whether a test of the point holds at or beside one of a formula's own constants. */
  private boolean atLandmarks(Expression x, int[] variables, BooleanSupplier test) {
    SplittableRandom random = new SplittableRandom(0);
    for (int trial = 0; trial < AT_LANDMARKS && budget.spend(variables.length); trial++) {
      search.randomise(variables, point, 7, random);
      Landmarks.approach(x, variables, scope.variables(), point, random);
      if (test.getAsBoolean()) {
        return true;
      }
    }
    return false;
  }

  private void recordUnproved(String origin, Expression x, String rule) {
    unproved =
        unproved.or(() ->
            Optional.of(
                "%s needs %s to be %s, and that was not proved"
                    .formatted(origin, Words.quote(scope.write(x)), rule)));
  }

  /** Whether no step of a formula is so far out at the point that it rounds to its limit. */
  private boolean isExact(Expression x) {
    return switch (x) {
      case Sum sum ->
          sum.terms().stream().allMatch(this::isExact)
              && (x.at(point) != 0 || isExactlyRepresentable(x));
      case Product product -> product.factors().stream().allMatch(this::isExact);
      case Power(Expression base, Expression exponent) ->
          isExact(base) && isExact(exponent) && (base.at(point) == 0 || isNormal(x.at(point)));
      case Call(MathFunction function, Expression argument) ->
          isExact(argument)
              && ((function != MathFunction.EXP && function != MathFunction.TANH)
                  || Math.abs(argument.at(point)) < 15);
      default -> true;
    };
  }

  private boolean isExactlyRepresentable(Expression x) {
    return Arrays.stream(x.variables())
        .allMatch(v ->
            !scope.isContinuous(v)
                || point[v] == 0
                || (Math.abs(point[v]) < 1e4 && point[v] * 64 == Math.rint(point[v] * 64)));
  }

  private static boolean isNormal(double value) {
    return Math.abs(value) > 1e-100 && Math.abs(value) < 1e100;
  }

  private void defined(Expression formula, String subject, boolean finite, String origin) {
    List<Singularity> singularities = Singularities.in(formula);
    singularities.removeIf(singularity -> scope.bounds(singularity.argument()).low() > 0);
    if (singularities.isEmpty() || hasParameter(formula.variables())) {
      return;
    }
    int[] variables = formula.variables();
    for (Singularity singularity : singularities) {
      search.centre(variables, point);
      if (singularity.branchCut()
          && isBelow(singularity.argument(), false, origin)
          && Double.isNaN(formula.at(point))) {
        throw new BadInputException(
            "%s: its %s is NaN%s, where %s is negative"
                .formatted(
                    origin,
                    subject,
                    where(formula),
                    Words.quote(scope.write(singularity.argument()))));
      }
    }
    singularities.removeIf(singularity ->
        !singularity.pole() || Signs.inside(scope).isNonzero(singularity.argument()));
    SplittableRandom random = new SplittableRandom(0);
    for (int trial = 0; trial < SEEDED_POINTS && !singularities.isEmpty(); trial++) {
      search.randomise(variables, point, trial == 0 ? 1 : 7, random);
      requireNumber(formula, subject, finite, origin);
    }
    // A pole has no mass in a continuous range, but one at a count has.
    for (Singularity singularity : singularities) {
      Expression pole = singularity.argument();
      int[] counts = pole.variables();
      if (!(pole instanceof Opaque)
          && Arrays.stream(counts).noneMatch(scope::isContinuous)
          && budget.spend(20L * counts.length)) {
        search.coordinateDescent(at -> Math.abs(pole.at(at)), counts, point, 3, Double.MIN_VALUE);
        requireNumber(formula, subject, finite, origin);
      }
      // The proof of a finite integral deals with the poles of a log density.
      if (finite && !pole.hasCode() && !positivity.isNonzeroAlmostEverywhere(pole)) {
        if (atLandmarks(pole, variables, () -> pole.at(point) == 0)) {
          requireNumber(formula, subject, true, origin);
        }
        recordUnproved(origin, pole, "other than 0");
      }
    }
  }

  /** A log density, which need not be {@code finite}, may be −∞. */
  private void requireNumber(Expression formula, String subject, boolean finite, String origin) {
    double value = formula.at(point);
    if (!Double.isFinite(value)
        && (finite || value != Double.NEGATIVE_INFINITY)
        && isExact(formula)) {
      throw new BadInputException(
          "%s: its %s is %s%s"
              .formatted(
                  origin, subject, Double.isNaN(value) ? "NaN" : "infinite", where(formula)));
    }
  }

  private void integrable(Conditional conditional, Polynomial terms) {
    int[] block = Arrays.stream(conditional.block()).sorted().toArray();
    ProofScope own = new ProofScope(scope.algebra(), v -> Arrays.binarySearch(block, v) >= 0);
    int[] numeric = own.numeric(block);
    if (Arrays.stream(numeric).anyMatch(own::isUnbounded)) {
      // However small a part of a mixture is, it decides the tails.
      Singularities.in(new Sum(conditional.pending())).stream()
          .flatMap(singularity -> weights(singularity.argument()))
          .filter(Underflow::isRoundedToZero)
          .forEach(weight ->
              unproved =
                  Optional.of(
                      "%s has %s, which rounds to 0 but may decide its tails"
                          .formatted(conditional.origin(), Words.quote(scope.write(weight)))));
    }
    if (numeric.length == 0
        || isPlainlyIntegrable(terms, numeric)
        || hasParameter(terms.variables())) {
      return;
    }
    List<Factor> tables = conditional.pieces().stream().map(LogKernelTable::table).toList();
    Propriety answer = new Prover(own, tables, budget).start(terms, numeric);
    if (answer.verdict() == Propriety.Verdict.IMPROPER) {
      throw new BadInputException(
          conditional.origin() + " cannot be normalised: " + answer.reason());
    }
  }

  /** The parts of a formula's sums and products, and the numbers of each sum together. */
  private static Stream<Expression> weights(Expression x) {
    return switch (x) {
      case Sum(List<Expression> terms) ->
          Stream.concat(
              Stream.of(
                  new Sum(terms.stream().filter(term -> term.variables().length == 0).toList())),
              terms.stream().flatMap(Validity::weights));
      case Product product -> product.factors().stream().flatMap(Validity::weights);
      default -> Stream.of(x);
    };
  }

  /** A polynomial in one variable whose highest power is even, alone and negative. */
  private static boolean isPlainlyIntegrable(Polynomial terms, int[] numeric) {
    double highest = 0;
    boolean falls = false;
    for (Term term : terms.terms()) {
      Monomial monomial = term.monomial();
      for (int i = 0; i < monomial.size(); i++) {
        double power = monomial.exponent(i);
        if (numeric.length > 1 || !(monomial.atom(i) instanceof Atom.Coordinate) || power < 0) {
          return false;
        }
        if (monomial.atom(i).variable() == numeric[0] && power >= highest) {
          falls =
              power > highest && power % 2 == 0 && monomial.size() == 1 && term.coefficient() < 0;
          highest = power;
        }
      }
    }
    return falls;
  }
}
