package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Identities;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Bounds;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Opaque;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.internal.symbolic.expression.MathFunction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Predicate;

/**
 * Proves that a formula keeps its sign, or stays away from 0, over all values of its variables. It
 * tries harder than {@link Signs}, and a failure says nothing.
 */
public final class Positivity {
  private static final int MAX_BOXES = 2000;
  private static final int MAX_CORNER_VARIABLES = 12;
  private static final int SEEDED_POINTS = 4;

  private final ProofScope scope;
  private final Signs signs;

  /** For formulas in the variables of an algebra. */
  public Positivity(Algebra algebra) {
    scope = new ProofScope(algebra, _ -> true);
    signs = Signs.inside(scope);
  }

  /** Whether a formula is finite wherever it is defined, but on a set of measure 0. */
  public boolean isFiniteAlmostEverywhere(Expression formula) {
    return Singularities.in(formula).stream()
        .allMatch(singularity ->
            !singularity.pole()
                || (!(singularity.argument() instanceof Opaque)
                    && isNonzeroAlmostEverywhere(singularity.argument())));
  }

  boolean isPositive(Expression x) {
    return signs.isPositive(x)
        || (x instanceof Call(MathFunction function, Expression argument)
            && function == MathFunction.LOG
            && isPositive(minusOne(argument)))
        || Identities.holdsFactored(x, scope.variables(), signs::isPositive)
        || isQuadraticAboveZero(x, false)
        || inEveryBox(x, bounds -> bounds.low() > 0);
  }

  boolean isNonNegative(Expression x) {
    return scope.bounds(x).low() >= 0
        || signs.isPositive(x)
        || switch (x) {
          case Sum sum -> sum.terms().stream().allMatch(this::isNonNegative);
          case Product product -> product.factors().stream().allMatch(this::isNonNegative);
          case Power(Expression base, Expression exponent) ->
              (exponent instanceof Constant(double k) && k % 2 == 0) || isNonNegative(base);
          case Call(MathFunction function, Expression argument) ->
              switch (function) {
                case EXP, SQRT, ABS -> true;
                case TANH, PROBIT_LOG_ODDS -> isNonNegative(argument);
                case LOG -> isNonNegative(minusOne(argument));
                case LGAMMA -> false;
              };
          default -> false;
        }
        || ((x instanceof Sum || x instanceof Product) && isNonNegativeAsAWhole(x));
  }

  private boolean isNonNegativeAsAWhole(Expression x) {
    return Identities.holdsFactored(
            x, scope.variables(), form -> scope.bounds(form).low() >= 0 || signs.isPositive(form))
        || isQuadraticAboveZero(x, true)
        || isNonNegativeAtCorners(x)
        || inEveryBox(x, bounds -> bounds.low() >= 0);
  }

  /** Whether it is 0 on no set of positive measure, where each count and each level has some. */
  boolean isNonzeroAlmostEverywhere(Expression x) {
    return signs.isPositive(x)
        || switch (x) {
          case Product product ->
              product.factors().stream().allMatch(this::isNonzeroAlmostEverywhere);
          case Power power -> isNonzeroAlmostEverywhere(power.base());
          case Call(MathFunction function, Expression argument) ->
              switch (function) {
                case EXP -> true;
                case SQRT, ABS, TANH, PROBIT_LOG_ODDS -> isNonzeroAlmostEverywhere(argument);
                case LOG -> isNonzeroAlmostEverywhere(minusOne(argument));
                case LGAMMA -> isAnalyticAndNotZero(x);
              };
          case Opaque _ -> false;
          default ->
              isAnalyticAndNotZero(x)
                  || hasIsolatedPower(x)
                  || isPositive(x)
                  || isPositive(x.negated())
                  || inEveryBox(x, bounds -> bounds.low() > 0 || bounds.high() < 0);
        };
  }

  private static Expression minusOne(Expression x) {
    return new Sum(List.of(x, new Constant(-1)));
  }

  /** An analytic function of continuous variables is 0 everywhere, or almost nowhere. */
  private boolean isAnalyticAndNotZero(Expression x) {
    int[] variables = x.variables();
    if (variables.length == 0
        || !Arrays.stream(variables).allMatch(scope::isContinuous)
        || !isAnalytic(x)) {
      return false;
    }
    double[] point = new double[variables[variables.length - 1] + 1];
    SplittableRandom random = new SplittableRandom(0);
    for (int trial = 0; trial < SEEDED_POINTS; trial++) {
      new WitnessMinimiser(scope).randomise(variables, point, 5, random);
      if (Math.abs(x.at(point)) > GrowthRate.ROUNDING * x.magnitude(point)) {
        return true;
      }
    }
    return false;
  }

  private boolean isAnalytic(Expression x) {
    return switch (x) {
      case Constant _, Value _ -> true;
      case Indicator _, Opaque _ -> false;
      case Sum sum -> sum.terms().stream().allMatch(this::isAnalytic);
      case Product product -> product.factors().stream().allMatch(this::isAnalytic);
      case Power(Expression base, Expression exponent) ->
          isAnalytic(base)
              && isAnalytic(exponent)
              && ((exponent.variables().length == 0 && exponent.at(new double[0]) % 1 == 0)
                  || signs.isPositive(base));
      case Call(MathFunction function, Expression argument) ->
          isAnalytic(argument)
              && switch (function) {
                case EXP, TANH, PROBIT_LOG_ODDS -> true;
                case LOG, SQRT, ABS, LGAMMA -> signs.isPositive(argument);
              };
    };
  }

  /** Whether some continuous variable is in one term alone, as a power. */
  private boolean hasIsolatedPower(Expression x) {
    Polynomial sum = scope.algebra().expand(x).significant();
    return sum.terms().stream()
        .map(Term::monomial)
        .filter(m -> m.size() == 1 && m.atom(0) instanceof Atom.Coordinate)
        .mapToInt(m -> m.atom(0).variable())
        .filter(scope::isContinuous)
        .anyMatch(v -> sum.only(term -> term.monomial().mentions(u -> u == v)).terms().size() == 1);
  }

  /** A quadratic is positive if its matrix, bordered by the lower terms, is positive definite. */
  private boolean isQuadraticAboveZero(Expression x, boolean orZero) {
    Polynomial sum = scope.algebra().expand(x).significant();
    int[] variables = sum.variables();
    boolean bordered = !orZero || sum.terms().stream().anyMatch(t -> t.monomial().size() == 0);
    QuadraticForm form = new QuadraticForm(variables.length + (bordered ? 1 : 0));
    for (Term term : sum.terms()) {
      List<Integer> indices = new ArrayList<>();
      for (int i = 0; i < term.monomial().size(); i++) {
        double k = term.monomial().exponent(i);
        if (!(term.monomial().atom(i) instanceof Atom.Coordinate atom) || (k != 1 && k != 2)) {
          return false;
        }
        indices.addAll(
            Collections.nCopies((int) k, Arrays.binarySearch(variables, atom.variable())));
      }
      if (indices.size() > 2 || (indices.size() < 2 && !bordered)) {
        return false;
      }
      indices.addAll(Collections.nCopies(2, variables.length));
      form.add(indices.get(0), indices.get(1), -term.coefficient());
    }
    if (orZero) {
      form.addJitter();
    }
    return form.factor().isPositiveDefinite();
  }

  /** What is linear in each of some bounded variables is least at a corner of their ranges. */
  private boolean isNonNegativeAtCorners(Expression x) {
    Polynomial sum = scope.algebra().expand(x).significant();
    int[] variables = sum.variables();
    for (Term term : sum.terms()) {
      for (int i = 0; i < term.monomial().size(); i++) {
        if (!(term.monomial().atom(i) instanceof Atom.Coordinate atom)
            || !atom.range().isBounded()
            || term.monomial().exponent(i) != 1) {
          return false;
        }
      }
    }
    if (variables.length == 0 || variables.length > MAX_CORNER_VARIABLES) {
      return false;
    }
    double[] point = new double[variables[variables.length - 1] + 1];
    for (int corner = 0; corner < 1 << variables.length; corner++) {
      for (int i = 0; i < variables.length; i++) {
        Interval side = scope.closed(variables[i]);
        point[variables[i]] = (corner >> i & 1) == 0 ? side.low() : side.high();
      }
      if (sum.at(point) < 0) {
        return false;
      }
    }
    return true;
  }

  /** Branch and bound, in which the variables take turns to be halved. */
  private boolean inEveryBox(Expression x, Predicate<Interval> holds) {
    record Box(Interval[] sides, int turn) {}
    int[] variables = x.variables();
    Deque<Box> open = new ArrayDeque<>();
    open.add(new Box(Arrays.stream(variables).mapToObj(scope::closed).toArray(Interval[]::new), 0));
    for (int count = 0; count < MAX_BOXES && !open.isEmpty(); count++) {
      Box box = open.pop();
      if (holds.test(Bounds.of(x, v -> box.sides()[Arrays.binarySearch(variables, v)]))) {
        continue;
      }
      int turn = box.turn();
      while (turn < box.turn() + variables.length
          && isPoint(box.sides()[turn % variables.length])) {
        turn++;
      }
      if (turn == box.turn() + variables.length) {
        return false;
      }
      int axis = turn % variables.length;
      for (Interval half : halves(box.sides()[axis], scope.isContinuous(variables[axis]))) {
        Interval[] sides = box.sides().clone();
        sides[axis] = half;
        open.push(new Box(sides, turn + 1));
      }
    }
    return open.isEmpty();
  }

  private static boolean isPoint(Interval side) {
    return side.low() == side.high();
  }

  private static List<Interval> halves(Interval side, boolean continuous) {
    double middle =
        side.equals(Interval.ALL)
            ? 0
            : Double.isInfinite(side.high())
                ? side.low() + Math.abs(side.low()) + 1
                : Double.isInfinite(side.low())
                    ? side.high() - Math.abs(side.high()) - 1
                    : side.low() / 2 + side.high() / 2;
    return continuous
        ? List.of(new Interval(side.low(), middle), new Interval(middle, side.high()))
        : List.of(
            new Interval(side.low(), Math.floor(middle)),
            new Interval(Math.floor(middle) + 1, side.high()));
  }
}
