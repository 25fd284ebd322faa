package dev.jointly.internal.compatibility;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.constraint.Substitutions;
import dev.jointly.internal.symbolic.expression.Interval;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Proof;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;

/**
 * Looks for a member of a family that meets its constraints, keeps all its terms, and passes the
 * check. Weak interactions are tried first, since they are the likeliest to have a finite integral.
 *
 * @param coefficients those that must not vanish
 */
record MemberSearch(
    Expanded model, Given setting, Substitutions solved, List<Polynomial> coefficients) {
  private static final int MAX_TRIES = 96;
  private static final int MIN_TRIES = 4;

  /** The tries before scales and strengths are drawn from a wide range. */
  private static final int PLAIN_TRIES = 24;

  private static final int MAX_TERMS = 50_000;
  private static final double FAR = 30;

  /**
   * Compatible if some member is, and otherwise undecided. The reason says what else was shown.
   *
   * @param integrates whether that member must have a finite integral
   */
  Compatibility best(Function<Given, SymbolicCheck> check, boolean integrates) {
    int terms = model.terms().stream().mapToInt(sum -> sum.terms().size()).sum();
    int tries = Math.clamp(MAX_TERMS / (terms + 1), MIN_TRIES, MAX_TRIES);
    BitSet scales = scales();
    Compatibility agreeing = null;
    Compatibility unproved = null;
    boolean spread = false;
    String failure = "No values were found that meet the constraints and keep every term.";
    for (int attempt = 0; attempt < tries; attempt++) {
      double[] point = start(attempt, scales, spread);
      if (attempt % 3 == 2) {
        makeTailsDecay(point);
      }
      solved.solveFrom(point);
      if (!keepsAllTerms(point)) {
        continue;
      }
      if (!integrates && spread && attempt % 2 == 1) {
        // A rate such as a + b·z is positive for no member at every z, but a fit has only some z.
        setCovariates(point);
      }
      try {
        SymbolicCheck memberCheck = check.apply(new Given(point));
        Compatibility ratios = memberCheck.verdict();
        Compatibility member = integrates ? memberCheck.integral(ratios) : ratios;
        if (member.verdict() == Verdict.COMPATIBLE && member.proof() == Proof.SAMPLED) {
          if (unproved != null) {
            break;
          }
          unproved = member;
        } else if (member.verdict() == Verdict.COMPATIBLE) {
          return Verdicts.withReason(
              member,
              model.set().isFinite()
                  ? "Each such member has a joint."
                  : "Such a member has a joint if its integral is finite, as it is for some.");
        }
        if (ratios.verdict() == Verdict.COMPATIBLE && agreeing == null) {
          agreeing = member;
        }
      } catch (BadInputException invalid) {
        spread = true;
        failure =
            "The values that were found to meet the constraints are no model: "
                + invalid.getMessage()
                + ".";
      }
    }
    if (unproved != null) {
      return unproved;
    }
    return Verdicts.withoutConflicts(
        Verdict.UNDECIDED,
        Proof.SYMBOLIC,
        agreeing == null
            ? failure
            : "None of the members that were tried was shown to have a finite integral. For one of"
                + " them: "
                + agreeing.reason());
  }

  /** Puts each numeric covariate that is not set at its usual reference. */
  private void setCovariates(double[] point) {
    for (int v : setting.free()) {
      Variable variable = model.variables().get(v);
      if (variable.role() == Variable.Role.COVARIATE && variable.domain() instanceof Range range) {
        point[v] = range.usualReference();
      }
    }
  }

  /** Changes the sign of each parameter that makes a conditional's steepest own term rise. */
  private void makeTailsDecay(double[] point) {
    Variables variables = model.variables();
    for (int c = 0; c < model.terms().size(); c++) {
      for (int v : model.set().conditionals().get(c).block()) {
        if (variables.get(v).domain() instanceof Range range && !range.isBounded()) {
          int[] own = {v};
          Polynomial alone =
              model
                  .terms()
                  .get(c)
                  .only(term ->
                      Arrays.equals(
                          term.monomial()
                              .only(atom -> !SharedTerm.isOfParameters(atom, variables))
                              .variables(),
                          own));
          makeTailDecay(alone, v, range.usualReference() + FAR, point);
        }
      }
    }
  }

  private void makeTailDecay(Polynomial terms, int variable, double far, double[] point) {
    double[] there = point.clone();
    there[variable] = far;
    for (int parameter : Tables.without(terms.variables(), new int[] {variable})) {
      double before = terms.at(there);
      there[parameter] = -point[parameter];
      if (before > 0 && terms.at(there) < before) {
        point[parameter] = there[parameter];
      }
      there[parameter] = point[parameter];
    }
  }

  private boolean keepsAllTerms(double[] point) {
    Variables variables = model.variables();
    for (int v = 0; v < point.length; v++) {
      if (variables.get(v).role() == Variable.Role.PARAMETER
          && !(Double.isFinite(point[v])
              && Interval.of(variables.get(v).domain()).contains(point[v]))) {
        return false;
      }
    }
    for (Polynomial coefficient : coefficients) {
      double size = coefficient.terms().stream().mapToDouble(t -> Math.abs(t.at(point))).sum();
      if (!Double.isFinite(size) || Math.abs(coefficient.at(point)) <= 1e-7 * size + 1e-14) {
        return false;
      }
    }
    return true;
  }

  /** The parameters that are best started near 1: those of terms in a conditional's own block. */
  private BitSet scales() {
    Variables variables = model.variables();
    BitSet scales = new BitSet();
    for (int c = 0; c < model.terms().size(); c++) {
      int[] block = model.set().conditionals().get(c).block();
      for (Term term : model.terms().get(c).terms()) {
        int[] scope = term.monomial().variables();
        if (Arrays.stream(Tables.without(scope, block))
            .allMatch(v -> variables.get(v).role() == Variable.Role.PARAMETER)) {
          Arrays.stream(scope).forEach(scales::set);
        }
      }
    }
    return scales;
  }

  /** Scales are {@code spread} below 1 once that has failed, as it does for a correlation. */
  private double[] start(int attempt, BitSet scales, boolean spread) {
    SplittableRandom random = new SplittableRandom(attempt);
    boolean wide = attempt >= PLAIN_TRIES;
    double interactionScale = attempt % 6 == 5 ? 1 : 0.2 / model.terms().size();
    // Fixed coefficients in other units may call for far weaker interactions.
    interactionScale *= attempt % 4 == 3 ? Math.pow(1e-3, 1 + attempt / 4 % 3) : 1;
    double[] point = setting.point().clone();
    for (int v : setting.free()) {
      if (model.variables().get(v).role() == Variable.Role.PARAMETER) {
        boolean negative =
            scales.get(v)
                ? attempt >= PLAIN_TRIES / 2 && random.nextInt(3) == 0
                : attempt == 0 || (attempt > 1 && random.nextBoolean());
        double scale =
            wide
                ? Math.pow(10, random.nextDouble(-1, 1) * (1 + attempt % 3))
                : spread && random.nextBoolean() ? 0.2 : 1;
        point[v] =
            (negative ? -1 : 1)
                * (scales.get(v) ? scale : interactionScale)
                * random.nextDouble(1, 1.25);
      }
    }
    return point;
  }
}
