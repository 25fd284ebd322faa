package dev.jointly.internal.quadrature;

import dev.jointly.error.Message;
import dev.jointly.error.Remedy;
import dev.jointly.error.TooCostlyException;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.quadrature.univariate.UnivariateTerm;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * The moments of statistics given u, the variables that are left once the normal blocks are
 * integrated out. A block is z = m(u) + ε with ε ~ N(0, s(u)·R⁻¹), and a statistic is at most
 * quadratic in it: T = a(u) + b(u)′ε + ε′Q(u)ε. With Σ = s·R⁻¹, Isserlis' theorem gives
 *
 * <pre>E[T | u] = a + tr QΣ,    Cov(T₁, T₂ | u) = b₁′Σb₂ + 2·tr Q₁ΣQ₂Σ.</pre>
 *
 * <p>Blocks are independent given u, so their covariances add up.
 */
final class NormalMoments {
  /**
   * A term c·g(u)·z_i or c·g(u)·z_i·z_j of a statistic.
   *
   * @param factor the index of g among the block's
   * @param j −1 if the term is linear
   */
  private record Summand(int statistic, double coefficient, int factor, int i, int j) {}

  /** The terms in one block, with their distinct factors g. */
  private record BlockTerms(List<Summand> summands, Map<Monomial, Integer> factors) {}

  /** One entry b_i of a statistic's b, as coefficients of the functions ψ of a case. */
  private record Gradient(int statistic, int i, double[] coefficients) {}

  /**
   * What one case of a block adds to the conditional covariances.
   *
   * @param inverse the columns of R⁻¹ that the statistics involve
   * @param basisProducts s·ψ_p·ψ_q, for q ≤ p
   * @param factorProducts s²·g_p·g_q, for q ≤ p
   */
  private record CaseCovariance(
      double[][] inverse,
      List<Gradient> gradients,
      Polynomial[][] basisProducts,
      List<Summand> quadratic,
      Polynomial[][] factorProducts) {}

  private final List<Polynomial.Builder> means = new ArrayList<>();
  private final List<CaseCovariance> cases = new ArrayList<>();
  private final int covariances;

  /**
   * Forms the conditional moments.
   *
   * @param statistics each term of which is at most quadratic in one block, and free of the others
   * @param covariances how many of the first need their covariances
   */
  NormalMoments(
      List<NormalBlock> blocks, List<Polynomial> statistics, int covariances, long maxBytes) {
    this.covariances = covariances;
    Map<Integer, Integer> blockOf = NormalBlock.index(blocks);
    Map<Integer, BlockTerms> byBlock = new TreeMap<>();
    for (Polynomial statistic : statistics) {
      Polynomial.Builder mean = new Polynomial.Builder();
      for (Term term : statistic.terms()) {
        Monomial normal = term.monomial().only(atom -> blockOf.containsKey(atom.variable()));
        if (normal.size() == 0) {
          mean.add(term);
          continue;
        }
        int block = blockOf.getOrDefault(normal.atom(0).variable(), -1);
        int[] members = blocks.get(block).members();
        BlockTerms own =
            byBlock.computeIfAbsent(
                block, _ -> new BlockTerms(new ArrayList<>(), new LinkedHashMap<>()));
        Monomial factor = term.monomial().only(atom -> !blockOf.containsKey(atom.variable()));
        own.summands.add(
            new Summand(
                means.size(),
                term.coefficient(),
                own.factors.computeIfAbsent(factor, _ -> own.factors.size()),
                Arrays.binarySearch(members, normal.atom(0).variable()),
                UnivariateTerm.degree(normal) == 1
                    ? -1
                    : Arrays.binarySearch(members, normal.atom(normal.size() - 1).variable())));
      }
      means.add(mean);
    }
    byBlock.forEach((block, terms) -> add(blocks.get(block), terms, maxBytes));
  }

  private void add(NormalBlock block, BlockTerms terms, long maxBytes) {
    int size = block.members().length;
    List<Polynomial> factors =
        terms.factors.keySet().stream().map(g -> Polynomial.of(Term.of(g, 1))).toList();
    List<Summand> covaried =
        terms.summands.stream().filter(summand -> summand.statistic < covariances).toList();
    BitSet columns = new BitSet();
    covaried.forEach(summand -> columns.set(summand.i));
    covaried.forEach(summand -> columns.set(Math.max(summand.i, summand.j)));
    double bytes = (double) Double.BYTES * size * columns.cardinality() * block.cases().size();
    if (bytes > maxBytes) {
      throw new TooCostlyException(
          Message.of(
              "the covariances of %s jointly normal variables take %s; raise %s",
              size, Amounts.bytes(bytes), Remedy.RAISE_MEMORY_CAP));
    }
    for (NormalBlock.Case own : block.cases()) {
      Polynomial[][] products = new Polynomial[factors.size()][];
      Arrays.setAll(products, g -> times(factors.get(g), own.features()));
      double[][] inverse = new double[size][];
      columns.stream().forEach(i -> inverse[i] = inverseColumn(own, i, size));
      addMeans(own, terms.summands, products);
      addTraces(own, terms.summands, factors, inverse);
      if (!covaried.isEmpty()) {
        cases.add(covariance(own, covaried, factors, products, inverse));
      }
    }
  }

  /** a(u), with m_i = Σ_f loading_fi · feature_f. */
  private void addMeans(NormalBlock.Case own, List<Summand> summands, Polynomial[][] products) {
    double[][] loadings = own.loadings();
    Map<Integer, Polynomial[][]> squares = new HashMap<>();
    for (Summand term : summands) {
      Polynomial.Builder mean = means.get(term.statistic);
      if (term.j < 0) {
        for (int f = 0; f < loadings.length; f++) {
          mean.add(products[term.factor][f], term.coefficient * loadings[f][term.i]);
        }
        continue;
      }
      Polynomial[][] square =
          squares.computeIfAbsent(
              term.factor, g -> lowerTriangle(List.of(products[g]), own.features()));
      for (int f = 0; f < loadings.length; f++) {
        for (int h = 0; h <= f; h++) {
          double weight =
              loadings[f][term.i] * loadings[h][term.j]
                  + (f == h ? 0 : loadings[h][term.i] * loadings[f][term.j]);
          mean.add(square[f][h], term.coefficient * weight);
        }
      }
    }
  }

  /** tr QΣ. A column of R⁻¹ that no covariance needs is solved for, used and dropped. */
  private void addTraces(
      NormalBlock.Case own, List<Summand> summands, List<Polynomial> factors, double[][] inverse) {
    Polynomial[] scaled = times(own.varianceScale(), factors);
    Map<Integer, List<Summand>> byColumn = new TreeMap<>();
    for (Summand term : summands) {
      if (term.j >= 0) {
        byColumn.computeIfAbsent(term.j, _ -> new ArrayList<>()).add(term);
      }
    }
    byColumn.forEach((j, terms) -> {
      double[] column = inverse[j] == null ? inverseColumn(own, j, inverse.length) : inverse[j];
      for (Summand term : terms) {
        means.get(term.statistic).add(scaled[term.factor], term.coefficient * column[term.i]);
      }
    });
  }

  private static double[] inverseColumn(NormalBlock.Case own, int column, int size) {
    double[] unit = new double[size];
    unit[column] = 1;
    return own.precision().solve(unit);
  }

  private static CaseCovariance covariance(
      NormalBlock.Case own,
      List<Summand> summands,
      List<Polynomial> factors,
      Polynomial[][] products,
      double[][] inverse) {
    Map<List<Integer>, Polynomial.Builder> entries = new LinkedHashMap<>();
    BiFunction<Summand, Integer, Polynomial.Builder> entry =
        (term, i) ->
            entries.computeIfAbsent(List.of(term.statistic, i), _ -> new Polynomial.Builder());
    List<Polynomial> quadraticFactors =
        new ArrayList<>(Collections.nCopies(factors.size(), Polynomial.ZERO));
    for (Summand term : summands) {
      if (term.j < 0) {
        entry.apply(term, term.i).add(factors.get(term.factor), term.coefficient);
        continue;
      }
      quadraticFactors.set(term.factor, factors.get(term.factor).times(own.varianceScale()));
      Polynomial.Builder first = entry.apply(term, term.i);
      Polynomial.Builder second = entry.apply(term, term.j);
      for (int f = 0; f < own.loadings().length; f++) {
        first.add(products[term.factor][f], term.coefficient * own.loadings()[f][term.j]);
        second.add(products[term.factor][f], term.coefficient * own.loadings()[f][term.i]);
      }
    }
    Map<Monomial, Integer> basis = new LinkedHashMap<>();
    for (Polynomial.Builder sum : entries.values()) {
      sum.build().terms().forEach(term -> basis.putIfAbsent(term.monomial(), basis.size()));
    }
    List<Gradient> gradients = new ArrayList<>();
    entries.forEach((key, sum) -> {
      double[] coefficients = new double[basis.size()];
      for (Term term : sum.build().terms()) {
        coefficients[basis.getOrDefault(term.monomial(), -1)] = term.coefficient();
      }
      gradients.add(new Gradient(key.getFirst(), key.getLast(), coefficients));
    });
    List<Polynomial> functions =
        basis.keySet().stream().map(psi -> Polynomial.of(Term.of(psi, 1))).toList();
    return new CaseCovariance(
        inverse,
        gradients,
        lowerTriangle(List.of(times(own.varianceScale(), functions)), functions),
        summands.stream().filter(term -> term.j >= 0).toList(),
        lowerTriangle(quadraticFactors, quadraticFactors));
  }

  private static Polynomial[] times(Polynomial factor, List<Polynomial> functions) {
    return functions.stream().map(factor::times).toArray(Polynomial[]::new);
  }

  private static Polynomial[][] lowerTriangle(List<Polynomial> left, List<Polynomial> right) {
    Polynomial[][] products = new Polynomial[left.size()][];
    Arrays.setAll(products, p -> times(left.get(p), right.subList(0, p + 1)));
    return products;
  }

  /** E[T | u] for each statistic. */
  List<Polynomial> conditionalMeans() {
    return means.stream().map(sum -> sum.build().only(term -> term.coefficient() != 0)).toList();
  }

  /** The functions of u whose means {@link #addMeanCovariance} asks for. */
  Stream<Polynomial> functions() {
    return cases.stream()
        .flatMap(own -> Stream.of(own.basisProducts, own.factorProducts))
        .flatMap(Arrays::stream)
        .flatMap(Arrays::stream);
  }

  /** Adds E[Cov(T₁, T₂ | u)] to a matrix. */
  void addMeanCovariance(double[][] covariance, ToDoubleFunction<Polynomial> mean) {
    for (CaseCovariance own : cases) {
      double[][] inverse = own.inverse;
      double[][] gram = symmetric(own.basisProducts, mean);
      double[] image = new double[gram.length];
      for (Gradient a : own.gradients) {
        Arrays.setAll(image, p -> Expectations.mean(gram[p], a.coefficients));
        for (Gradient b : own.gradients) {
          covariance[a.statistic][b.statistic] +=
              inverse[a.i][b.i] * Expectations.mean(image, b.coefficients);
        }
      }
      double[][] weights = symmetric(own.factorProducts, mean);
      for (Summand a : own.quadratic) {
        double[] first = inverse[a.i];
        double[] second = inverse[a.j];
        for (Summand b : own.quadratic) {
          covariance[a.statistic][b.statistic] +=
              a.coefficient
                  * b.coefficient
                  * weights[a.factor][b.factor]
                  * (first[b.i] * second[b.j] + first[b.j] * second[b.i]);
        }
      }
    }
  }

  private static double[][] symmetric(Polynomial[][] lower, ToDoubleFunction<Polynomial> mean) {
    double[][] matrix = new double[lower.length][lower.length];
    for (int p = 0; p < lower.length; p++) {
      for (int q = 0; q <= p; q++) {
        matrix[p][q] = mean.applyAsDouble(lower[p][q]);
        matrix[q][p] = matrix[p][q];
      }
    }
    return matrix;
  }
}
