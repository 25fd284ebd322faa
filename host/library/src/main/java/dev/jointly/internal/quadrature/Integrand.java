package dev.jointly.internal.quadrature;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.Incidence;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.LogGammaRemainder;
import dev.jointly.internal.quadrature.univariate.UnivariateTerm;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.SpecialDerivative;
import dev.jointly.variable.Domain;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A log density, indexed so that each variable's conditional is quick to read off. Immutable. */
final class Integrand {
  /**
   * A term, factored into functions of one variable and the rest.
   *
   * @param univariateTerms for each variable of the scope, the index of its own function, or -1
   * @param multivariate the atoms of several variables
   */
  record FactoredTerm(
      double coefficient, int[] scope, int[] univariateTerms, Monomial multivariate) {}

  final Variables variables;

  /** The variables that are summed or integrated, ascending. */
  final int[] active;

  final List<Axis> axes = new ArrayList<>();
  final List<FactoredTerm> factoredTerms = new ArrayList<>();
  final List<Factor> tables;
  final double constant;
  final Polynomial terms;

  /** Functions whose means are wanted. The axes allow for their singular ends and their kinks. */
  final List<Monomial> statistics;

  private final Map<Integer, List<FactoredTerm>> statisticsOf = new HashMap<>();
  private final UnivariateTerm[][] univariateTerms;
  private final List<List<FactoredTerm>> termsOf = new ArrayList<>();
  private final int[][] tablesOf;
  private final @Nullable Axis[] axisOf;

  /** A joint density. */
  Integrand(Variables variables, int[] active, Polynomial terms, List<Factor> tables) {
    this(variables, active, List.of(terms), _ -> 0, tables, List.of());
  }

  /** Conditionals that need not agree: each variable reads the sum that {@code source} picks. */
  Integrand(
      Variables variables,
      int[] active,
      List<Polynomial> sums,
      IntUnaryOperator source,
      List<Factor> tables,
      List<Monomial> statistics) {
    this.statistics = statistics;
    this.variables = variables;
    this.active = active;
    this.tables = tables;
    terms = sums.getFirst();
    List<List<Monomial>> functions = new ArrayList<>();
    for (int v = 0; v < variables.size(); v++) {
      functions.add(new ArrayList<>(4));
      termsOf.add(new ArrayList<>());
    }
    double number = 0;
    for (int s = 0; s < sums.size(); s++) {
      for (Term term : sums.get(s).terms()) {
        if (term.monomial().size() == 0) {
          number += term.coefficient();
        } else if (term.coefficient() != 0) {
          FactoredTerm part = factor(term, functions);
          factoredTerms.add(part);
          for (int v : part.scope) {
            if (source.applyAsInt(v) == s) {
              termsOf.get(v).add(part);
            }
          }
        }
      }
    }
    constant = number;
    for (Monomial statistic : statistics) {
      FactoredTerm part = factor(Term.of(statistic, 1), functions);
      for (int v : part.scope) {
        statisticsOf.computeIfAbsent(v, _ -> new ArrayList<>()).add(part);
      }
    }
    univariateTerms = new UnivariateTerm[variables.size()][];
    for (int v = 0; v < univariateTerms.length; v++) {
      Domain domain = variables.get(v).domain();
      List<Monomial> own = functions.get(v);
      univariateTerms[v] = new UnivariateTerm[own.size()];
      Arrays.setAll(univariateTerms[v], k -> new UnivariateTerm(own.get(k), domain));
    }
    axisOf = new Axis[variables.size()];
    for (int v : active) {
      if (variables.get(v).domain() instanceof Range range) {
        List<Monomial> multivariate = new ArrayList<>();
        for (FactoredTerm part :
            Stream.concat(termsOf.get(v).stream(), statisticsOf.getOrDefault(v, List.of()).stream())
                .toList()) {
          if (part.multivariate.mentions(other -> other == v)) {
            multivariate.add(part.multivariate);
          }
        }
        Axis axis = Axis.of(v, variables.get(v).name(), range, univariateTerms[v], multivariate);
        axisOf[v] = axis;
        axes.add(axis);
      }
    }
    tablesOf =
        Incidence.invert(
            variables.size(), tables.stream().map(Factor::variables).toArray(int[][]::new));
  }

  /** The same joint density, with axes that allow for some statistics. */
  Integrand withStatistics(List<Monomial> functions) {
    return axes.isEmpty()
        ? this
        : new Integrand(variables, active, List.of(terms), _ -> 0, tables, functions);
  }

  private static FactoredTerm factor(Term term, List<List<Monomial>> functions) {
    Monomial monomial = term.monomial();
    int[] scope = monomial.variables();
    int[] indices = new int[scope.length];
    for (int i = 0; i < scope.length; i++) {
      int v = scope[i];
      Monomial own = UnivariateTerm.factor(monomial, v);
      indices[i] = own.size() == 0 ? -1 : functions.get(v).indexOf(own);
      if (own.size() > 0 && indices[i] < 0) {
        indices[i] = functions.get(v).size();
        functions.get(v).add(own);
      }
    }
    return new FactoredTerm(
        term.coefficient(), scope, indices, monomial.only(a -> a.variables().length > 1));
  }

  UnivariateTerm[] univariateTerms(int variable) {
    return univariateTerms[variable];
  }

  List<FactoredTerm> termsOf(int variable) {
    return termsOf.get(variable);
  }

  List<Factor> tablesOf(int variable) {
    return Arrays.stream(tablesOf[variable]).mapToObj(tables::get).toList();
  }

  /** The axis of a variable, unless it is finite or not active. */
  Optional<Axis> axis(int variable) {
    return Optional.ofNullable(axisOf[variable]);
  }

  /** Whether some Java code reads an axis, and has no interval extension. */
  boolean isUnboundedCode(Expression.Opaque opaque) {
    if (opaque.code() instanceof SpecialDerivative special) {
      return special.argument().hasCode(this::isUnboundedCode);
    }
    return !(opaque.code() instanceof LogGammaRemainder)
        && IntStream.of(opaque.variables()).anyMatch(v -> axis(v).isPresent());
  }

  /** The finite variables that share a term with a variable. */
  int[] finiteNeighbours(int variable) {
    Set<Integer> found = new TreeSet<>();
    for (FactoredTerm part : termsOf(variable)) {
      for (int v : part.scope) {
        if (variables.get(v).isFinite()) {
          found.add(v);
        }
      }
    }
    return found.stream().mapToInt(Integer::intValue).toArray();
  }

  /** Whether a test holds for each function through which a variable interacts with others. */
  boolean allCouplingsSatisfy(int variable, Predicate<UnivariateTerm> test) {
    return termsOf(variable).stream()
        .allMatch(term -> term.scope.length == 1 || satisfies(term, variable, test));
  }

  /** Whether a test holds for each function of a variable in the statistics. */
  boolean allStatisticsSatisfy(int variable, Predicate<UnivariateTerm> test) {
    return statisticsOf.getOrDefault(variable, List.of()).stream()
        .allMatch(term -> satisfies(term, variable, test));
  }

  private boolean satisfies(FactoredTerm term, int variable, Predicate<UnivariateTerm> test) {
    int own = term.univariateTerms[Tables.indexOf(term.scope, variable)];
    return term.multivariate.size() == 0 && test.test(univariateTerms[variable][own]);
  }
}
