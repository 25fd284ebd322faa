package dev.jointly.internal.compatibility;

import dev.jointly.error.BadInputException;
import dev.jointly.error.Message;
import dev.jointly.error.NoJointException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.model.AutoLogistic;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.FactorProduct;
import dev.jointly.internal.model.Potts;
import dev.jointly.internal.model.Specification;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.Supplier;

/** Turns a model into the factor graph of its joint. */
public final class Assembler {
  private Assembler() {}

  /**
   * Assembles the joint, conditioned on given values.
   *
   * @param order variables, most trusted first, to ask for Theorem 1's partially compatible joint;
   *     if it is empty, the model must have exactly one joint
   * @param given levels of variables, and a value for every covariate
   * @param verdict the model's check at {@code tolerance}, which the caller may have cached
   */
  public static Assembly assemble(
      Specification model,
      List<String> order,
      Map<String, String> given,
      double tolerance,
      Supplier<Compatibility> verdict) {
    Checker.requireTolerance(tolerance);
    Given values = Given.of(model.variables(), given);
    int[] ranks = ranks(model.variables(), order);
    return switch (model) {
      case FactorProduct product -> product(product, values);
      case AutoLogistic network -> {
        if (order.isEmpty()) {
          AssemblyConditions.requireOneJoint(verdict.get());
        }
        yield NetworkAssembler.assemble(network, ranks, values, order.isEmpty());
      }
      case Potts potts -> {
        int[] origin = values.over(potts.reference(), potts.variables());
        List<Factor> kernel = potts.factors(origin);
        yield scaledAtReference(
            potts.variables(),
            kernel,
            origin,
            values,
            _ -> OptionalDouble.of(logDensities(potts, values, origin)));
      }
      case ConditionalSet set -> {
        // Values that every conditional is given choose the model; the others condition its joint.
        Given setting = AssemblyConditions.setting(set, values);
        boolean whole = setting.fixed().length == 0;
        ConditionalSet chosen = whole ? set : set.at(setting);
        FiniteCheck check = new FiniteCheck(chosen, set.variables(), setting, tolerance);
        if (!check.isFullAndPositive()) {
          CheckResult checkResult = check.decide();
          if (checkResult.isUnique()) {
            yield fromCheck(chosen, checkResult.kernel().orElseThrow().get(), values);
          }
          if (order.isEmpty()) {
            AssemblyConditions.requireOneJoint(checkResult.result());
          }
          AssemblyConditions.requireOrderable(chosen, setting);
        } else if (order.isEmpty()) {
          AssemblyConditions.requireOneJoint(whole ? verdict.get() : check.run());
        }
        boolean ownConditionals = order.isEmpty() || setting.fixed().length == given.size();
        yield conditionals(chosen, ranks, values, ownConditionals);
      }
    };
  }

  /** Each variable's place in the order. Those left out share the last place. */
  static int[] ranks(Variables variables, List<String> order) {
    int[] ranks = new int[variables.size()];
    if (!order.isEmpty()) {
      Arrays.fill(ranks, order.size());
      int[] listed = variables.indicesOf(order);
      for (int rank = 0; rank < listed.length; rank++) {
        if (variables.get(listed[rank]).covariate()) {
          throw new BadInputException(
              order.get(rank) + " is a covariate, so it has no place in the order");
        }
        ranks[listed[rank]] = rank;
      }
    }
    return ranks;
  }

  /** Fails unless every covariate has a value. */
  public static void requireCovariates(Variables variables, Given values) {
    int[] unset = Arrays.stream(values.free()).filter(v -> variables.get(v).covariate()).toArray();
    if (unset.length > 0) {
      throw new BadInputException(
          Message.of(
              "the joint depends on values that are not given; set %s, as in %s %s=VALUE",
              Words.list(variables.names(unset)),
              Message.naming(Remedy.FIX_VARIABLES, "JointOptions.given with"),
              variables.get(unset[0]).name()));
    }
  }

  /**
   * Assembles tabulated conditionals.
   *
   * @param ownConditionals whether the joint has the model's conditionals at y⁰ and the given
   *     values
   */
  private static Assembly conditionals(
      ConditionalSet set, int[] ranks, Given given, boolean ownConditionals) {
    Variables variables = set.variables();
    int[] levels = variables.levels();
    int[] origin = ReferencePoint.of(set);
    List<Factor> factors =
        new OrderedKernel(levels, origin).factors(ordered(set.conditionals(), ranks), 0);
    return scaledAtReference(
        variables,
        factors,
        origin,
        given,
        at -> ownConditionals ? logDensities(set, given, at) : OptionalDouble.empty());
  }

  /** Conditionals by the earliest place that one of their variables has in an order. */
  public static List<Conditional> ordered(
      List<Conditional> conditionals, Variables variables, List<String> order) {
    return ordered(conditionals, ranks(variables, order));
  }

  private static List<Conditional> ordered(List<Conditional> conditionals, int[] ranks) {
    List<Conditional> ordered = new ArrayList<>(conditionals);
    ordered.sort(Comparator.comparingInt(c -> rank(c, ranks)));
    return ordered;
  }

  /** A conditional takes the place of the most trusted variable of its block. */
  static int rank(Conditional conditional, int[] ranks) {
    return Arrays.stream(conditional.block()).map(v -> ranks[v]).min().orElse(0);
  }

  /** Assembles a joint that the check found. Chen's equation 4 does not describe it. */
  private static Assembly fromCheck(ConditionalSet set, List<Factor> kernel, Given given) {
    int[] origin = ReferencePoint.of(kernel, set.variables(), set.reference());
    return scaledAtReference(set.variables(), kernel, origin, given, _ -> OptionalDouble.empty());
  }

  /** Scales a kernel to 1 at y⁰, and conditions it. */
  private static Assembly scaledAtReference(
      Variables variables,
      List<Factor> kernel,
      int[] origin,
      Given given,
      Function<int[], OptionalDouble> logDensities) {
    int[] levels = variables.levels();
    List<Factor> factors = new ArrayList<>(kernel);
    factors.removeIf(Tables::isNeutral);
    int[] reference = given.over(origin, variables);
    FactorGraph whole = new FactorGraph(levels, factors, 0);
    if (whole.logWeight(reference) == Double.NEGATIVE_INFINITY) {
      reference =
          PossibleStates.first(factors, variables, given)
              .orElseThrow(() -> impossible(variables, given));
    }
    return new Assembly(
        condition(new FactorGraph(levels, factors, -whole.logWeight(reference)), variables, given),
        variables,
        given.free(),
        given,
        Optional.of(reference),
        logDensities.apply(reference));
  }

  private static OptionalDouble logDensities(ConditionalSet set, Given given, int[] reference) {
    boolean[] covered = new boolean[reference.length];
    double sum = 0;
    for (Conditional conditional : set.conditionals()) {
      int[] free = given.free(conditional.block());
      for (int v : free) {
        if (covered[v]) {
          return OptionalDouble.empty();
        }
        covered[v] = true;
      }
      if (!OddsRatioDecomposition.canNormalise(conditional, free, set.variables().levels())) {
        return OptionalDouble.empty();
      }
      int[] levels = set.variables().levels();
      sum +=
          OddsRatioDecomposition.density(conditional, free, reference, levels)
              .logValueAt(reference, levels);
    }
    return OptionalDouble.of(sum);
  }

  /** The same sum in one pass over a Potts model's edges. */
  private static double logDensities(Potts potts, Given given, int[] reference) {
    double[][] logs = new double[reference.length][];
    Arrays.setAll(logs, _ -> potts.alpha().clone());
    potts.forEachEdge((k, site, first, second) -> {
      double beta = potts.lattice().coefficients().get(k).at(site);
      logs[first][reference[second]] += beta;
      logs[second][reference[first]] += beta;
    });
    return Arrays.stream(given.free())
        .mapToDouble(v -> logs[v][reference[v]] - LogSumExp.of(logs[v]))
        .sum();
  }

  /** A product's evidence together with more given values, which must not contradict it. */
  public static Given withEvidence(FactorProduct product, Given more) {
    Variables variables = product.variables();
    double[] point = product.evidence().point().clone();
    for (int v : more.fixed()) {
      if (product.evidence().fixes(v) && point[v] != more.point()[v]) {
        throw new NoJointException(
            "%s is impossible: the evidence has %s"
                .formatted(
                    variables.describe(new int[] {v}, more.point()),
                    variables.describe(new int[] {v}, point)));
      }
      point[v] = more.point()[v];
    }
    return new Given(point);
  }

  private static Assembly product(FactorProduct product, Given more) {
    Variables variables = product.variables();
    Given given = withEvidence(product, more);
    FactorGraph graph =
        condition(new FactorGraph(variables.levels(), product.factors(), 0), variables, given);
    if (graph.logConstant() == Double.NEGATIVE_INFINITY) {
      throw impossible(variables, given);
    }
    return new Assembly(
        graph, variables, given.free(), given, Optional.empty(), OptionalDouble.empty());
  }

  /** The graph over the free variables alone, renumbered. */
  private static FactorGraph condition(FactorGraph whole, Variables variables, Given given) {
    int[] free = given.free();
    if (free.length == variables.size()) {
      return whole;
    }
    int[] state = given.over(new int[variables.size()], variables);
    List<Factor> factors = new ArrayList<>();
    double constant = whole.logConstant();
    for (Factor factor : whole.factors()) {
      int[] scope = given.free(factor.variables());
      double[] values =
          scope.length == factor.variables().length
              ? factor.logValues()
              : Tables.restrict(factor, scope, state, whole.levels()).logValues();
      if (scope.length == 0) {
        constant += values[0];
      } else {
        Arrays.setAll(scope, axis -> Arrays.binarySearch(free, scope[axis]));
        factors.add(new Factor(scope, values));
      }
    }
    int[] levels = Arrays.stream(free).map(v -> whole.levels()[v]).toArray();
    return new FactorGraph(levels, factors, constant);
  }

  /** The failure for a joint whose weight is zero wherever the given values hold. */
  public static NoJointException impossible(Variables variables, Given given) {
    List<String> values = new ArrayList<>();
    variables.values(given.fixed(), given.point()).forEach((name, v) -> values.add(name + "=" + v));
    return new NoJointException(
        values.isEmpty()
            ? ReferencePoint.NO_STATE
            : "The given values are impossible: the model has probability 0 at "
                + Words.list(values)
                + ".");
  }
}
