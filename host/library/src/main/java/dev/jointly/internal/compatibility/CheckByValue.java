package dev.jointly.internal.compatibility;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Landmarks;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Compatibility.Proof;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Checks a model at one value after another of variables that are in no block. */
final class CheckByValue {
  private static final int MAX_COUNT = 256;
  private static final int COVARIATE_SAMPLES = 64;

  private CheckByValue() {}

  /**
   * The check of finite variables at values of their numeric covariates. One value speaks for all
   * if the chain rule applies, or if the covariates only multiply the joint by a positive function.
   */
  static Compatibility ofCovariates(
      Expanded model, ZeroSearch zeros, Given setting, double tolerance) {
    ConditionalSet set = model.set();
    Variables variables = set.variables();
    int[] numeric =
        Arrays.stream(setting.free()).filter(v -> !variables.get(v).isFinite()).toArray();
    SamplePoints samples = new SamplePoints(variables, set.reference().point());
    Expression all =
        new Sum(set.conditionals().stream().flatMap(c -> c.pending().stream()).toList());
    SplittableRandom random = new SplittableRandom(0);
    double[] moved = new double[variables.size()];
    List<BadInputException> undefined = new ArrayList<>();
    Compatibility leastConclusive = null;
    for (int i = 0; i < 2 * COVARIATE_SAMPLES; i++) {
      samples.move(
          moved, numeric, i % 2 == 0 ? SamplePoints.NEAR - 1 + i / 2 : i % SamplePoints.NEAR);
      if (i % 2 == 1) {
        samples.move(moved, Tables.without(all.variables(), numeric), i);
        Landmarks.approach(all, numeric, variables, moved, random);
      }
      Given point = new Given(setting.point().clone());
      Arrays.stream(numeric).forEach(v -> point.point()[v] = moved[v]);
      FiniteCheck check;
      try {
        check = new FiniteCheck(set.at(point), variables, point, tolerance);
      } catch (BadInputException e) {
        undefined.add(e);
        continue;
      }
      Compatibility result = check.run();
      if (result.verdict() == Verdict.INCOMPATIBLE) {
        return Verdicts.withProof(result, Proof.SAMPLED);
      }
      if (result.verdict() == Verdict.UNDECIDED) {
        return result;
      }
      boolean weaker = leastConclusive == null || !result.unique().orElse(false);
      if (leastConclusive == null && holdsAtAllValues(check, model, zeros, setting)) {
        return Verdicts.withReason(
            result, result.reason() + " That holds at all values of the covariates.");
      }
      leastConclusive = weaker ? result : leastConclusive;
    }
    if (leastConclusive == null) {
      throw undefined.getFirst();
    }
    String proofGap =
        "only %s values of %s were tried"
            .formatted(
                2 * COVARIATE_SAMPLES - undefined.size(), Words.list(variables.names(numeric)));
    if (!undefined.isEmpty()) {
      proofGap +=
          "; the model is undefined at %s more: %s"
              .formatted(undefined.size(), undefined.getFirst().getMessage());
    }
    return Verdicts.withProofGap(
        leastConclusive, Optional.of(proofGap + ". Set them with --given to check one value"));
  }

  /** Whether the check at one value of the covariates gives the verdict at all of them. */
  private static boolean holdsAtAllValues(
      FiniteCheck check, Expanded model, ZeroSearch zeros, Given setting) {
    ConditionalSet set = model.set();
    if (set.conditionals().size() == 1
        || set.conditionals().stream().anyMatch(c -> c.marginalOver().length > 0)) {
      return ChainRule.decide(check, Proof.SYMBOLIC)
          .filter(chain -> chain.isUnique() || zeros.areFixed())
          .isPresent();
    }
    return zeros.areFixed()
        && new FormulaComparison(model, setting, check.tolerance())
            .agreeOnCovariates((block, term) -> canChange(block, term, check.set()));
  }

  /**
   * Whether a move of a block between states that the tables allow may change a term. It cannot if
   * the levels that the term indicates never occur, or if those outside the block force the rest.
   */
  private static boolean canChange(int[] block, Monomial term, ConditionalSet set) {
    double[] point = Given.none(set.variables()).point().clone();
    for (int i = 0; i < term.size(); i++) {
      if (term.atom(i) instanceof Atom.Table(int v, double[] values, String _)) {
        int[] active = IntStream.range(0, values.length).filter(l -> values[l] != 0).toArray();
        point[v] = active.length == 1 ? active[0] : Double.NaN;
      }
    }
    if (!canOccur(point, set)) {
      return false;
    }
    if (term.only(atom -> !(atom instanceof Atom.Table))
        .mentions(v -> Tables.indexOf(block, v) >= 0)) {
      return true;
    }
    double[] outside = point.clone();
    Arrays.stream(block).forEach(v -> outside[v] = Double.NaN);
    for (int v : Tables.shared(block, term.variables())) {
      for (int level = 0; level < set.variables().levels()[v]; level++) {
        double[] other = outside.clone();
        other[v] = level;
        if (level != point[v] && canOccur(other, set)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean canOccur(double[] point, ConditionalSet set) {
    try {
      return ReferencePoint.firstPossible(set, new Given(point)).isPresent();
    } catch (NoAnswerException searchGaveUp) {
      return true;
    }
  }

  /**
   * The verdict on a failure that involves variables in no block, whose bad values a joint may
   * avoid.
   *
   * @param check the verdict on the model with more values put in
   */
  static Compatibility ofUncovered(
      ConditionalSet set,
      Given setting,
      int[] involved,
      Compatibility failure,
      Function<Given, Compatibility> check) {
    Variables variables = set.variables();
    int[] finite = Arrays.stream(involved).filter(v -> variables.get(v).isFinite()).toArray();
    double cells = Tables.cells(finite, variables.levels());
    int count = finite.length > 0 && cells <= MAX_COUNT ? (int) cells : 0;
    boolean refuted = count > 0 && !dependsOnCovariates(failure, variables, setting);
    int[] state = new int[variables.size()];
    List<Compatibility> compatible = new ArrayList<>();
    String where = "";
    for (int stratum = 0; stratum < count; stratum++) {
      Tables.locate(stratum, finite, variables.levels(), state);
      double[] point = setting.point().clone();
      Arrays.stream(finite).forEach(v -> point[v] = state[v]);
      Compatibility within = check.apply(new Given(point));
      if (within.verdict() == Verdict.COMPATIBLE) {
        compatible.add(within);
        where = variables.describe(finite, point);
      } else {
        refuted &= within.verdict() == failure.verdict();
      }
    }
    if (!compatible.isEmpty()) {
      Compatibility last = compatible.getLast();
      Optional<Compatibility> unproved =
          compatible.stream().filter(w -> w.proof() == Proof.SAMPLED).findFirst();

      String reason =
          "The conditionals have a joint at %s, but not at every value of %s. A joint exists that gives the values that fail probability 0."
              .formatted(where, Words.list(variables.names(finite)));
      boolean unique = refuted && compatible.size() == 1 && last.unique().orElse(false);
      return new Compatibility(
          Verdict.COMPATIBLE,
          Optional.of(unique),
          unproved.orElse(last).proof(),
          List.of(),
          0,
          last.constraints(),
          unproved
              .map(w ->
                  w.reason()
                      + " If they agree, a joint exists at some values of "
                      + Words.list(variables.names(finite))
                      + ".")
              .orElse(reason));
    }
    return refuted
        ? failure
        : Verdicts.undecided(
            failure,
            "%s, but no full conditional covers %s, and a joint might avoid this by giving some values there probability 0."
                .formatted(
                    failure.verdict() == Verdict.IMPROPER
                        ? "The odds ratios agree and the integral diverges"
                        : "The conditionals conflict",
                    Words.list(variables.names(involved))));
  }

  /** If so, each stratum might fail at other values of them. */
  private static boolean dependsOnCovariates(
      Compatibility failure, Variables variables, Given setting) {
    IntStream suspects =
        failure.conflicts().isEmpty()
            ? Arrays.stream(setting.free())
            : failure.conflicts().stream()
                .flatMap(conflict -> conflict.variables().stream())
                .mapToInt(variables::indexOf);
    return suspects.anyMatch(v -> variables.get(v).role() == Variable.Role.COVARIATE);
  }
}
