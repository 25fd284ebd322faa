package dev.jointly.internal.quadrature;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.compatibility.LogKernel;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.quadrature.univariate.Axis;
import dev.jointly.internal.quadrature.univariate.UnivariateTerm;
import dev.jointly.internal.quadrature.univariate.VariableTransform;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * A density with its normal blocks integrated out, where that is the cheaper plan.
 *
 * @param integrand what is left
 * @param modes the modes of that
 * @param magnitude the size of the terms, before they cancel, wherever there is mass
 * @param closedFormMagnitude the part of that which closed forms have cancelled already
 */
record MarginalisedDensity(
    Algebra algebra,
    Integrand integrand,
    List<NormalBlock> blocks,
    Modes modes,
    double magnitude,
    double closedFormMagnitude) {
  /** The nodes that an axis is taken to have, before any is known. */
  private static final int USUAL_NODES = 16;

  /** A clique of neighbours with no more states than this is cheap whatever else the model has. */
  private static final double SMALL_CLIQUE_STATES = 1 << 16;

  private static final double SMALL_TOTAL_STATES = 1 << 26;
  private static final double MAX_CLIQUE_STATES = 0x1p60;

  /** Integrates out what it can, but keeps some variables as they are. */
  static MarginalisedDensity of(Density density, int[] kept, ContractionEngine engine) {
    return of(density, kept, List.of(), engine);
  }

  /**
   * The same for the moments of some functions. Each counts as a term whose coefficient is 0, so it
   * is at most quadratic in one block, and the plan is that of any other member of the family.
   */
  private static MarginalisedDensity of(
      Density density, int[] kept, List<Monomial> statistics, ContractionEngine engine) {
    Variables variables = density.variables();
    Polynomial.Builder all = new Polynomial.Builder().add(density.terms(), 1);
    statistics.forEach(statistic -> all.add(Term.of(statistic, 0)));
    Polynomial declared = all.build();
    List<NormalGroups.Group> groups =
        NormalGroups.of(variables, declared, Tables.without(density.free(), kept));
    int[] levels = new int[variables.size()];
    Arrays.setAll(levels, v -> variables.get(v).isFinite() ? variables.levels()[v] : USUAL_NODES);
    List<NormalGroups.Group> narrow = upTo(SMALL_CLIQUE_STATES, groups, levels);
    List<NormalGroups.Group> chosen = upTo(MAX_CLIQUE_STATES, groups, levels);
    if (chosen.size() > narrow.size()
        && Tables.cells(rest(density, chosen), levels) > SMALL_TOTAL_STATES
        && operations(density, declared, narrow, levels, engine)
            < operations(density, declared, chosen, levels, engine) / 4) {
      chosen = narrow;
    }
    BitSet eliminated = members(chosen);
    Polynomial.Builder sum = new Polynomial.Builder();
    sum.add(density.terms().only(term -> !term.monomial().mentions(eliminated::get)), 1);
    List<NormalBlock> blocks = new ArrayList<>();
    for (NormalGroups.Group group : chosen) {
      blocks.add(
          NormalBlock.of(
              density.algebra(),
              group.members(),
              group.terms().only(term -> term.coefficient() != 0),
              group.varying()));
      sum.add(blocks.getLast().logIntegral(), 1);
    }
    Polynomial left = sum.build();
    Integrand integrand =
        new Integrand(
            variables,
            rest(density, chosen),
            List.of(left.significant()),
            _ -> 0,
            density.tables(),
            without(statistics, eliminated));
    double cancelled = Math.max(density.cancelled(), LogKernel.cancelled(left, variables));
    ExecutionContext context = engine.context().started();
    Modes modes =
        Modes.of(integrand, density.start(), () -> context.checkLimits(NodeEvaluator.SEARCH));
    double fixed = Math.max(cancelled, density.magnitude(centre(modes, blocks)));
    return new MarginalisedDensity(
        density.algebra(),
        integrand,
        blocks,
        modes,
        Math.max(modes.magnitude(), fixed),
        blocks.isEmpty() ? cancelled : fixed);
  }

  /** The same density for the moments of some functions, with as little as possible found again. */
  MarginalisedDensity forStatistics(
      List<Monomial> statistics, Density density, ContractionEngine engine) {
    if (keepsBlocks(statistics, density)) {
      BitSet eliminated = new BitSet();
      blocks.forEach(block -> Arrays.stream(block.members()).forEach(eliminated::set));
      Integrand extended = integrand.withStatistics(without(statistics, eliminated));
      if (transforms(extended).equals(transforms(integrand))) {
        return new MarginalisedDensity(
            algebra, extended, blocks, modes.in(extended), magnitude, closedFormMagnitude);
      }
    }
    return of(density, new int[0], statistics, engine);
  }

  private static List<VariableTransform> transforms(Integrand integrand) {
    return integrand.axes.stream().map(Axis::transform).toList();
  }

  /** The factors of some functions that are free of the eliminated variables. */
  private static List<Monomial> without(List<Monomial> functions, BitSet eliminated) {
    return functions.stream()
        .map(function -> function.only(atom -> !eliminated.get(atom.variable())))
        .filter(function -> function.size() > 0)
        .distinct()
        .toList();
  }

  /**
   * Whether each function is free of the normal variables, or else is at most quadratic in them and
   * joins no block to a variable that the density does not.
   */
  private boolean keepsBlocks(List<Monomial> statistics, Density density) {
    Map<Integer, Integer> blockOf = NormalBlock.index(blocks);
    Set<Monomial> present =
        density.terms().terms().stream().map(Term::monomial).collect(Collectors.toSet());
    for (Monomial statistic : statistics) {
      double degree = 0;
      Set<Integer> owners = new HashSet<>();
      for (int i = 0; i < statistic.size(); i++) {
        Atom atom = statistic.atom(i);
        if (Arrays.stream(atom.variables()).anyMatch(blockOf::containsKey)
            && UnivariateTerm.degree(Monomial.of(atom, statistic.exponent(i))) < 0) {
          return false;
        }
        owners.add(blockOf.getOrDefault(atom.variable(), -1));
        degree += blockOf.containsKey(atom.variable()) ? statistic.exponent(i) : 0;
      }
      if (degree > 2 || (owners.size() > 1 && !present.contains(statistic))) {
        return false;
      }
    }
    return true;
  }

  /** The same with further modes, found by local search from these points. */
  MarginalisedDensity withModesFrom(List<IntegrandPoint> starts) {
    return new MarginalisedDensity(
        algebra,
        integrand,
        blocks,
        modes.withLocalSearches(starts),
        magnitude,
        closedFormMagnitude);
  }

  /** The error of an estimate of the log of the integral, with that of the closed forms. */
  double error(Refinement.Converged converged) {
    return converged.error()
        + converged.estimate().rounding()
        + blocks.stream().mapToDouble(NormalBlock::rounding).sum();
  }

  /** The highest mode, with the normal variables at their means there. */
  double[] centre() {
    return centre(modes, blocks);
  }

  private static double[] centre(Modes modes, List<NormalBlock> blocks) {
    double[] point = modes.best().point().point.clone();
    blocks.forEach(block -> block.setConditionalMean(point));
    return point;
  }

  private static List<NormalGroups.Group> upTo(
      double states, List<NormalGroups.Group> groups, int[] levels) {
    return groups.stream()
        .filter(g -> g.neighbours().length <= 2 || Tables.cells(g.neighbours(), levels) <= states)
        .toList();
  }

  private static BitSet members(List<NormalGroups.Group> groups) {
    BitSet members = new BitSet();
    groups.forEach(group -> Arrays.stream(group.members()).forEach(members::set));
    return members;
  }

  private static int[] rest(Density density, List<NormalGroups.Group> groups) {
    BitSet eliminated = members(groups);
    return Arrays.stream(density.free()).filter(v -> !eliminated.get(v)).toArray();
  }

  /** The planned cost of a graph with the same edges, once some groups are integrated out. */
  private static double operations(
      Density density,
      Polynomial terms,
      List<NormalGroups.Group> groups,
      int[] usual,
      ContractionEngine engine) {
    BitSet eliminated = members(groups);
    List<int[]> scopes = new ArrayList<>();
    terms.terms().stream()
        .filter(term -> !term.monomial().mentions(eliminated::get))
        .forEach(term -> scopes.add(term.monomial().variables()));
    density.tables().forEach(table -> scopes.add(table.variables()));
    groups.forEach(group -> scopes.add(group.neighbours()));
    int[] levels = new int[usual.length];
    Arrays.setAll(levels, v -> eliminated.get(v) ? 1 : usual[v]);
    Map<int[], Factor> links = new TreeMap<>(Arrays::compare);
    Map<Integer, double[]> patterns = new HashMap<>();
    for (int[] scope : scopes) {
      for (int i = 0; i < scope.length; i++) {
        for (int j = 0; j < i; j++) {
          int[] pair = {scope[j], scope[i]};
          double[] values =
              patterns.computeIfAbsent(
                  (int) Tables.cells(pair, levels),
                  size -> new SplittableRandom(1).doubles(size).toArray());
          links.put(pair, new Factor(pair, values));
        }
      }
    }
    try {
      return engine
          .plan(new FactorGraph(levels, List.copyOf(links.values()), 0), Goal.LOG_Z)
          .work()
          .operations();
    } catch (NoAnswerException tooLarge) {
      return Double.POSITIVE_INFINITY;
    }
  }
}
