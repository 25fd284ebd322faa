package dev.jointly.internal.compatibility;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.MathFunction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * The log of a joint density, up to a constant.
 *
 * @param terms the part in normal form, in which covariates and parameters that have no value stay
 *     as symbols
 * @param tables the rest, over finite variables
 * @param cancelled the size of what cancelled in the terms of finite variables alone, whose
 *     rounding stays in their weights
 */
public record LogKernel(Polynomial terms, List<Factor> tables, double cancelled) {
  /** A kernel in whose making nothing cancelled. */
  public LogKernel(Polynomial terms, List<Factor> tables) {
    this(terms, tables, 0);
  }

  /**
   * Theorem 1's kernel, as {@link OrderedKernel} defines it.
   *
   * @param order the indices of all the conditionals, most trusted first
   * @param point where it is assembled, which matters only if the conditionals conflict
   */
  public static LogKernel of(Expanded model, int[] order, double[] point) {
    List<Conditional> ordered = new ArrayList<>();
    Polynomial.Builder sum = new Polynomial.Builder();
    // For each variable, the position of the first conditional whose block holds it.
    int[] firstBlocks = new int[point.length];
    Arrays.fill(firstBlocks, order.length);
    double inherited = 0;
    for (int k = 0; k < order.length; k++) {
      int position = k;
      Conditional conditional = model.set().conditionals().get(order[k]);
      ordered.add(conditional);
      for (int v : conditional.block()) {
        firstBlocks[v] = Math.min(firstBlocks[v], k);
      }
      IntToDoubleFunction earlier = v -> firstBlocks[v] < position ? point[v] : Double.NaN;
      IntToDoubleFunction own = v -> firstBlocks[v] <= position ? point[v] : Double.NaN;
      for (Term term : model.terms().get(order[k]).terms()) {
        if (term.coefficient() != 0 && term.monomial().mentions(v -> firstBlocks[v] == position)) {
          add(sum, model.algebra().fix(term, earlier), 1, conditional);
          inherited += cancelledInLogs(term, v -> firstBlocks[v] < position, point);
          if (term.monomial().mentions(v -> firstBlocks[v] > position)) {
            add(sum, model.algebra().fix(term, own), -1, conditional);
          }
        }
      }
    }
    int[] state = new Given(point).over(new int[point.length], model.variables());
    List<Factor> tables = new OrderedKernel(model.variables().levels(), state).factors(ordered, 0);
    Polynomial terms = sum.build().only(term -> term.monomial().size() > 0);
    return new LogKernel(
        terms.significant(), tables, inherited + cancelled(terms, model.variables()));
  }

  /** The size of what has cancelled in the terms of finite variables alone. */
  public static double cancelled(Polynomial sum, Variables variables) {
    double size = 0;
    for (Term term : sum.terms()) {
      double lost = term.size() - Math.abs(term.coefficient());
      if (lost > 0
          && term.monomial().size() > 0
          && !term.monomial().mentions(v -> !variables.get(v).isFinite())) {
        size += lost / 2;
      }
    }
    return size;
  }

  /** The magnitude of a term's logs that become numbers, where their arguments cancel there. */
  private static double cancelledInLogs(Term term, IntPredicate held, double[] point) {
    double size = 0;
    for (int i = 0; i < term.monomial().size(); i++) {
      if (term.monomial().atom(i) instanceof Atom.Applied log
          && log.function() == MathFunction.LOG
          && Arrays.stream(log.variables()).allMatch(held)) {
        double magnitude = log.expression().magnitude(point);
        if (magnitude > 1e3 * (1 + Math.abs(log.expression().at(point)))) {
          size += Math.abs(term.coefficient()) * magnitude;
        }
      }
    }
    return size;
  }

  private static void add(
      Polynomial.Builder sum, Polynomial part, double sign, Conditional source) {
    for (Term term : part.terms()) {
      if (!Double.isFinite(term.coefficient())) {
        throw new BadInputException(
            source.origin()
                + " is 0, infinite or NaN with some variables at the reference point; choose a"
                + " 'reference' inside the range of each variable");
      }
      if (term.coefficient() != 0) {
        sum.add(sign == 1 ? term : term.times(sign));
      }
    }
  }

  /**
   * The indices of the conditionals by trust: those of the variables named come first, and the rest
   * follow in file order.
   */
  public static int[] order(ConditionalSet set, List<String> trusted) {
    int[] ranks = Assembler.ranks(set.variables(), trusted);
    IntStream indices = IntStream.range(0, set.conditionals().size());
    return trusted.isEmpty()
        ? indices.toArray()
        : indices
            .boxed()
            .sorted(Comparator.comparingInt(c -> Assembler.rank(set.conditionals().get(c), ranks)))
            .mapToInt(Integer::intValue)
            .toArray();
  }

  /** The value at a point. */
  public double at(double[] point, Variables variables) {
    int[] state = new Given(point).over(new int[point.length], variables);
    return terms.at(point) + new FactorGraph(variables.levels(), tables, 0).logWeight(state);
  }
}
