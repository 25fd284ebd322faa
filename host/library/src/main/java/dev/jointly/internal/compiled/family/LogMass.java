package dev.jointly.internal.compiled.family;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.compiled.family.FamilyKernel.SeparableTerm;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.Tabulator;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Σ wᵣ·log ∫ exp K(y, rowᵣ; θ) dy: a family's kernel K with some variables y integrated out, summed
 * over weighted rows of all the others. With no y it is the kernel's own sum over the rows, and
 * with every modelled variable in y it is the sum of the log normalising constants.
 *
 * <p>The terms without y are reduced to sufficient statistics. The others are written as Σ cₘ(θ,
 * row)·Tₘ(y), and integrated once for each distinct row of what the cₘ depend on. Thread-safe.
 */
public final class LogMass {
  /** The most states of finite variables by which one function of the parameters is split. */
  private static final int MAX_CASES = 1 << 16;

  /** One statistic's coefficient: separable terms in the row, and a function for the others. */
  private record Coefficient(List<SeparableTerm> terms, SmoothFunction rest) {}

  private final FamilyKernel kernel;
  private final int[] integrated;
  private final Integration settings;

  /** The terms without y that separate, each with its statistic summed into its coefficient. */
  private final List<SeparableTerm> sufficient = new ArrayList<>();

  private final SmoothFunction observed;
  private final WeightedRows observedRows;
  private final List<Coefficient> coefficients = new ArrayList<>();
  private final WeightedRows groups;
  private final @Nullable CumulantFunction cumulants;

  /** Sorts the terms, sums the sufficient statistics and chooses the route. */
  public LogMass(FamilyKernel kernel, int[] integrated, WeightedRows rows, Integration settings) {
    this.kernel = kernel;
    this.integrated = integrated;
    this.settings = settings;
    Partition parts = new Partition();
    sum(parts.separable.getOrDefault(Monomial.ONE, List.of()), rows);
    observed = parts.function(Monomial.ONE);
    int[] read = observed.formula().variables();
    observedRows = read.length == 0 ? rows.select(new int[0]) : rows.distinct(read);

    parts.statistics.remove(Monomial.ONE);
    List<Monomial> statistics = List.copyOf(parts.statistics);
    for (Monomial statistic : statistics) {
      coefficients.add(
          new Coefficient(
              parts.separable.getOrDefault(statistic, List.of()), parts.function(statistic)));
    }
    groups = rows.distinct(parts.neighbours.stream().toArray());
    cumulants = integrated.length == 0 ? null : route(statistics, parts.remainder.build());
  }

  /** The kernel's terms, by the statistic of y that each has as a factor. */
  private final class Partition {
    final Set<Monomial> statistics = new LinkedHashSet<>();
    final Map<Monomial, List<SeparableTerm>> separable = new HashMap<>();
    final Map<Monomial, Polynomial.Builder> others = new HashMap<>();

    /** The terms with a function of a numeric y and of something else. */
    final Polynomial.Builder remainder = new Polynomial.Builder();

    /** The other variables of the terms with y. */
    final BitSet neighbours = new BitSet();

    Partition() {
      for (SeparableTerm term : kernel.separable()) {
        if (entangled(term.statistic()).length > 0) {
          kernel.expanded(term).terms().forEach(this::add);
        } else {
          separable
              .computeIfAbsent(statistic(term.statistic()), _ -> new ArrayList<>())
              .add(new SeparableTerm(term.coefficient(), term.slot(), cofactor(term.statistic())));
        }
      }
      kernel.inseparable().terms().forEach(this::add);
    }

    void add(Term term) {
      Variables variables = kernel.variables();
      int[] entangled = entangled(term.monomial());
      if (entangled.length == 0) {
        others
            .computeIfAbsent(statistic(term.monomial()), _ -> new Polynomial.Builder())
            .add(term.with(cofactor(term.monomial())));
      } else if (IntStream.of(entangled).allMatch(v -> variables.get(v).isFinite())) {
        requireTabulable(entangled, variables, MAX_CASES);
        int v = entangled[0];
        int levels = variables.levels()[v];
        for (int level = 0; level < levels; level++) {
          double at = level;
          kernel
              .model()
              .algebra()
              .fix(term, u -> u == v ? at : Double.NaN)
              .times(Polynomial.of(Term.indicator(v, level, levels)))
              .significant()
              .terms()
              .forEach(this::add);
        }
      } else {
        noteNeighbours(term.monomial());
        remainder.add(term);
      }
    }

    Monomial statistic(Monomial product) {
      Monomial statistic = product.only(atom -> isIntegrated(atom.variable()));
      statistics.add(statistic);
      if (statistic.size() > 0) {
        noteNeighbours(product);
      }
      return statistic;
    }

    Monomial cofactor(Monomial product) {
      return product.only(atom -> !isIntegrated(atom.variable()));
    }

    void noteNeighbours(Monomial product) {
      for (int v : product.variables()) {
        neighbours.set(v, !isIntegrated(v));
      }
    }

    /** The variables of y that share a factor with a parameter or with a variable of the rows. */
    int[] entangled(Monomial product) {
      Monomial mixed =
          product.only(atom -> {
            int[] scope = atom.variables();
            return scope.length > 1 && Tables.shared(scope, integrated).length % scope.length != 0;
          });
      return Tables.shared(mixed.variables(), integrated);
    }

    SmoothFunction function(Monomial statistic) {
      Polynomial.Builder sum = others.get(statistic);
      return new SmoothFunction(
          sum == null ? new Constant(0) : sum.build().expression(), kernel.variables());
    }
  }

  private boolean isIntegrated(int variable) {
    return Arrays.binarySearch(integrated, variable) >= 0;
  }

  static void requireTabulable(int[] scope, Variables variables, int limit) {
    if (Tables.cells(scope, variables.levels()) > limit) {
      throw new NoAnswerException(
          "a term of the family in %s has more than %s states; write it as a sum of smaller terms"
              .formatted(Words.list(variables.names(scope)), limit));
    }
  }

  private void sum(List<SeparableTerm> terms, WeightedRows rows) {
    double[] totals = new double[terms.size()];
    double[] point = new double[kernel.variables().size()];
    for (int r = 0; r < rows.size() && totals.length > 0; r++) {
      rows.load(r, point);
      for (int j = 0; j < totals.length; j++) {
        totals[j] += rows.weight(r) * terms.get(j).statistic().at(point);
      }
    }
    for (int j = 0; j < totals.length; j++) {
      SeparableTerm term = terms.get(j);
      sufficient.add(new SeparableTerm(term.coefficient() * totals[j], term.slot(), Monomial.ONE));
    }
  }

  private CumulantFunction route(List<Monomial> statistics, Polynomial remainder) {
    Variables variables = kernel.variables();
    boolean finite = IntStream.of(integrated).allMatch(v -> variables.get(v).isFinite());
    Optional<CumulantFunction> closed =
        !remainder.terms().isEmpty()
                || (finite
                    && Tables.cells(integrated, variables.levels()) > settings.enumeratedStates())
            ? Optional.empty()
            : GaussianCumulants.of(kernel, integrated, statistics)
                .or(() -> PoissonCumulants.of(kernel, integrated, statistics))
                .or(() -> GammaBetaCumulants.of(kernel, integrated, statistics));
    if (closed.isPresent()) {
      return closed.get();
    }
    if (finite) {
      return new FiniteCumulants(variables, integrated, statistics, settings.engine());
    }
    int[] parametric =
        IntStream.range(0, statistics.size())
            .filter(m ->
                coefficients.get(m).rest.arguments().length > 0
                    || coefficients.get(m).terms.stream()
                        .anyMatch(term -> term.slot() != FamilyKernel.NO_SLOT))
            .toArray();
    return new QuadratureCumulants(kernel, integrated, statistics, parametric, remainder, settings);
  }

  /** Whether the integrated variables are finite or conditionally Gaussian, in closed form. */
  public boolean isGaussian() {
    return cumulants instanceof GaussianCumulants;
  }

  /** Whether it takes no quadrature. */
  public boolean isClosedForm() {
    return !(cumulants instanceof QuadratureCumulants);
  }

  /**
   * Adds a multiple of the sum to a tape.
   *
   * @param covariance gets the same multiple of the scores' covariance, if the tape wants a Hessian
   */
  public void addTo(Tape tape, double sign, double[][] covariance) {
    addObserved(tape, sign);
    for (int g = 0; g < groups.size() && cumulants != null; g++) {
      settings.checkLimits().run();
      double weight = sign * groups.weight(g);
      double[] c = coefficients(g, tape.point());
      CumulantFunction.Scores scores =
          tape.order().compareTo(Tape.Order.COVARIANCE) >= 0
              ? new CumulantFunction.Scores(jacobian(tape), covariance)
              : null;
      add(tape, weight, cumulants.at(c, tape, weight, scores));
    }
  }

  /** Adds the sum to tapes that want no Hessian. Finite variables are summed as one batch. */
  void addTo(List<Tape> tapes) {
    if (!(cumulants instanceof FiniteCumulants finite)) {
      tapes.forEach(tape -> addTo(tape, 1, new double[0][]));
      return;
    }
    tapes.forEach(tape -> addObserved(tape, 1));
    boolean plain = tapes.getFirst().order() == Tape.Order.VALUE;
    for (int g = 0; g < groups.size(); g++) {
      int group = g;
      double[][] c =
          tapes.stream().map(tape -> coefficients(group, tape.point())).toArray(double[][]::new);
      double[][] means = new double[c.length][plain ? 0 : coefficients.size()];
      double[] logs = finite.at(c, plain ? null : means);
      for (int t = 0; t < c.length; t++) {
        add(tapes.get(t), groups.weight(g), new CumulantFunction.Moments(logs[t], means[t], 0));
      }
    }
  }

  /** Whether the kernel's second derivative is unbounded at a point that moves with θ. */
  public boolean hasMovingCorner() {
    return cumulants instanceof QuadratureCumulants quadrature && quadrature.hasMovingCorner();
  }

  /** Fails, naming the parameters, unless every integral is finite. */
  void requireFinite(double[] point) {
    for (int g = 0; g < groups.size() && cumulants != null; g++) {
      cumulants.requireFinite(coefficients(g, point), point);
    }
  }

  private void addObserved(Tape tape, double sign) {
    for (SeparableTerm term : sufficient) {
      tape.addValue(sign * term.at(tape.point()), 0);
      if (term.slot() != FamilyKernel.NO_SLOT) {
        tape.addDerivatives(term.slot(), sign * term.coefficient());
      }
    }
    for (int r = 0; r < observedRows.size(); r++) {
      observedRows.load(r, tape.point());
      tape.addValue(sign * observedRows.weight(r) * observed.at(tape.point()), 0);
      tape.addDerivatives(observed, sign * observedRows.weight(r));
    }
  }

  /** Loads a group's row into a point, and returns c there. */
  private double[] coefficients(int group, double[] point) {
    groups.load(group, point);
    double[] c = new double[coefficients.size()];
    for (int m = 0; m < c.length; m++) {
      Coefficient coefficient = coefficients.get(m);
      c[m] = coefficient.rest.at(point);
      for (SeparableTerm term : coefficient.terms) {
        c[m] += term.at(point) * term.statistic().at(point);
      }
      boolean trueZero = c[m] == Double.NEGATIVE_INFINITY && coefficient.rest.formula().hasCode();
      if (!(Math.abs(c[m]) <= Tabulator.LARGEST) && !trueZero) {
        Polynomial.Builder sum = new Polynomial.Builder();
        coefficient.terms.forEach(term -> sum.add(kernel.expanded(term), 1));
        int[] scope =
            new Sum(List.of(coefficient.rest.formula(), sum.build().expression())).variables();
        throw ParameterRegion.notFinite(kernel.parameters().at(point, scope), c[m]);
      }
    }
    return c;
  }

  private SparseVector[] jacobian(Tape tape) {
    SparseVector[] rows = new SparseVector[coefficients.size()];
    double[] dense = new double[tape.dimension()];
    for (int m = 0; m < rows.length; m++) {
      for (SeparableTerm term : coefficients.get(m).terms) {
        if (term.slot() != FamilyKernel.NO_SLOT) {
          tape.tangent(term.slot())
              .addTo(dense, term.coefficient() * term.statistic().at(tape.point()));
        }
      }
      rows[m] = SparseVector.drain(tape.addTangent(coefficients.get(m).rest, dense));
    }
    return rows;
  }

  /** The chain rule: A has the derivative E[Tₘ] in cₘ. */
  private void add(Tape tape, double weight, CumulantFunction.Moments moments) {
    tape.addValue(weight * moments.logMass(), Math.abs(weight) * moments.error());
    for (int m = 0; m < coefficients.size() && tape.order() != Tape.Order.VALUE; m++) {
      double adjoint = weight * moments.means()[m];
      for (SeparableTerm term : coefficients.get(m).terms) {
        if (term.slot() != FamilyKernel.NO_SLOT) {
          tape.addDerivatives(
              term.slot(), adjoint * term.coefficient() * term.statistic().at(tape.point()));
        }
      }
      if (coefficients.get(m).rest.arguments().length > 0) {
        tape.addDerivatives(coefficients.get(m).rest, adjoint);
      }
    }
  }
}
