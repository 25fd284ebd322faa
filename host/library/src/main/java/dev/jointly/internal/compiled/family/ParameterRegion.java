package dev.jointly.internal.compiled.family;

import dev.jointly.error.BadInputException;
import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.compatibility.AssemblyConditions;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.compatibility.SymbolicCheck;
import dev.jointly.internal.integrability.Validity;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Family;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.Tabulator;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Bounds;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The values of a family's parameters at which its constraints have a solution and its conditionals
 * are distributions. A rule that interval bounds prove for all values is not looked at again. That
 * the joint's integral is finite is shown by the route that computes it. Thread-safe.
 */
public final class ParameterRegion {
  /** A family's rule that some values may break. */
  private record Unproved(Family.Rule rule, String origin, int[] scope) {}

  private final ConditionalSet family;
  private final FamilyKernel kernel;
  private final FreeParameters parameters;
  private final boolean assumeCompatible;
  private final List<Unproved> rules = new ArrayList<>();

  /** The variables of the terms in which a parameter and a modelled number share a function. */
  private final int[] inseparable;

  /** Whether an interaction is inseparable, so that equal coefficients do not show agreement. */
  private final boolean comparesMembers;

  private final WeightedRows covariates;

  /** Takes the family and the rows of its covariates in their own units, whatever the kernel's. */
  public ParameterRegion(
      ConditionalSet family, FamilyKernel kernel, WeightedRows rows, boolean assumeCompatible) {
    this.family = family;
    this.kernel = kernel;
    this.assumeCompatible = assumeCompatible;
    parameters = kernel.parameters();
    Variables variables = family.variables();
    BitSet read = new BitSet();
    BitSet irregular = new BitSet();
    boolean interacts = false;
    for (int c = 0; c < family.conditionals().size(); c++) {
      Conditional conditional = family.conditionals().get(c);
      for (Family.Rule rule : conditional.family().map(Family::rules).orElse(List.of())) {
        if (rule.limit() != Family.Limit.NUMBER
            && !holds(rule, Bounds.of(rule.value(), variables))) {
          rules.add(new Unproved(rule, conditional.origin(), rule.value().variables()));
          IntStream.of(rules.getLast().scope).forEach(read::set);
        }
      }
      for (Term term : kernel.model().terms().get(c).terms()) {
        if (!FamilyKernel.isSeparable(term.monomial(), variables)) {
          int[] scope = term.monomial().variables();
          Monomial mixed = term.monomial().only(atom -> atom.variables().length > 1);
          boolean joins =
              IntStream.of(Tables.without(scope, conditional.block())).anyMatch(kernel::isModelled);
          interacts |= joins;
          if (joins || mixed.mentions(v -> kernel.isModelled(v) && !variables.get(v).isFinite())) {
            IntStream.of(scope).forEach(irregular::set);
          }
        }
      }
    }
    inseparable = irregular.stream().toArray();
    comparesMembers = interacts;
    read.or(irregular);
    covariates = rows.distinct(read.stream().filter(v -> !kernel.isModelled(v)).toArray());
  }

  private static boolean holds(Family.Rule rule, Interval bounds) {
    return rule.limit() == Family.Limit.POSITIVE
        ? bounds.low() > 0
        : bounds.low() >= 0 && bounds.high() <= 1;
  }

  /** Fails, naming the parameters at fault, unless a tape's point is in the region. */
  public void require(double[] point) {
    for (int v : parameters.free()) {
      requireInRange(v, point, "");
    }
    for (ParameterMap.Definition definition : parameters.determined()) {
      requireInRange(definition.slot(), point, "by the constraints, ");
    }
    for (int r = 0; r < covariates.size(); r++) {
      covariates.load(r, point);
      requireValid(point);
    }
    for (ParameterMap.Definition eta : kernel.naturalParameters()) {
      if (!(Math.abs(point[eta.slot()]) <= Tabulator.LARGEST)) {
        throw notFinite(parameters.at(point, eta.function().arguments()), point[eta.slot()]);
      }
    }
  }

  static BadInputException notFinite(String at, double coefficient) {
    return new BadInputException(
        "the log density has a coefficient of %s%s, but each must be a number within ±1e100"
            .formatted(Words.number(coefficient), at));
  }

  private void requireInRange(int v, double[] point, String cause) {
    Variable parameter = family.variables().get(v);
    Range range = (Range) parameter.domain();
    boolean finite = Double.isFinite(point[v]);
    if (!finite || point[v] < range.low()) {
      throw new BadInputException(
          "%s%s is %s%s, but must be %s"
              .formatted(
                  cause,
                  parameter.name(),
                  Words.number(point[v]),
                  cause.isEmpty() ? "" : parameters.at(point, v),
                  finite ? "above 0" : "a finite number"));
    }
  }

  private void requireValid(double[] point) {
    int[] doubtful = inseparable;
    for (Unproved unproved : rules) {
      Family.Rule rule = unproved.rule;
      if (IntStream.of(unproved.scope).noneMatch(kernel::isModelled)) {
        double value = rule.value().at(point);
        if (Double.isNaN(value) || !holds(rule, Interval.of(value))) {
          throw new BadInputException(
              "%s: its %s is %s%s, but must be %s"
                  .formatted(
                      unproved.origin,
                      rule.subject(),
                      Words.number(value),
                      parameters.at(point, unproved.scope),
                      rule.limit() == Family.Limit.POSITIVE ? "above 0" : "from 0 to 1"));
        }
      } else if (!holds(rule, Bounds.of(rule.value(), v -> bounds(v, point)))) {
        doubtful = IntStream.concat(IntStream.of(doubtful), IntStream.of(unproved.scope)).toArray();
      }
    }
    if (doubtful.length > 0) {
      examine(point, doubtful);
    }
  }

  private Interval bounds(int v, double[] point) {
    return kernel.isModelled(v)
        ? Interval.of(family.variables().get(v).domain())
        : Interval.of(point[v]);
  }

  /** Checks one member as a model of numbers is checked. */
  private void examine(double[] point, int[] suspects) {
    double[] values = Arrays.copyOf(point, family.variables().size());
    IntStream.of(kernel.modelled()).forEach(v -> values[v] = Double.NaN);
    Given setting = new Given(values);
    String lead =
        "There is no answer"
            + parameters.at(point, inseparable.length > 0 ? parameters.all() : suspects)
            + ". ";
    try {
      Expanded member = Expanded.of(family.at(setting));
      if (comparesMembers) {
        AssemblyConditions.requireOneJoint(
            SymbolicCheck.oddsRatios(
                member, setting, Compatibility.DEFAULT_TOLERANCE, assumeCompatible));
        return;
      }
      Optional<String> doubt = Validity.require(member.set(), member.algebra(), member.terms());
      if (doubt.isPresent() && !assumeCompatible) {
        throw new NoAnswerException(
            Message.of("%s; %s accepts it", doubt.get(), Remedy.ASSUME_COMPATIBLE));
      }
    } catch (BadInputException invalid) {
      throw new BadInputException(Message.of("%s%s", lead, invalid.message()));
    } catch (NoJointException conflicting) {
      throw new NoJointException(Message.of("%s%s", lead, conflicting.message()));
    } catch (NoAnswerException undecided) {
      throw new NoAnswerException(Message.of("%s%s", lead, undecided.message()));
    }
  }
}
