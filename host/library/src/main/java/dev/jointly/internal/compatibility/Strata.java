package dev.jointly.internal.compatibility;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility.Verdict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks a model at each value of some variables on which every conditional is conditioned. */
record Strata(FiniteCheck check, int[] scope) {
  private static final int MAX_COUNT = 1 << 16;

  /** The limit on strata times the pieces of all conditionals. */
  private static final long MAX_PIECES = 1 << 26;

  Strata {
    double strata = Tables.cells(scope, check.set().variables().levels());
    long pieces = check.set().conditionals().stream().mapToLong(c -> c.pieces().size()).sum();
    if (strata > MAX_COUNT || strata * (double) pieces > MAX_PIECES) {
      throw new NoAnswerException(
          "each value of %s needs a check of its own, and there are too many"
              .formatted(Words.list(check.declared().names(scope))));
    }
  }

  /** For covariates: a joint must exist wherever they can occur. */
  CheckResult atEveryValue() {
    CheckResult leastConclusive = null;
    int never = 0;
    for (int stratum = 0; stratum < count(); stratum++) {
      FiniteCheck within = at(stratum);
      if (neverOccurs(within)) {
        never++;
        continue;
      }
      CheckResult checkResult = within.decide().withReasonBetween(prefix(within), "");
      if (checkResult.is(Verdict.INCOMPATIBLE)) {
        return checkResult;
      }
      if (leastConclusive == null
          || inconclusiveness(checkResult) > inconclusiveness(leastConclusive)) {
        leastConclusive = checkResult;
      }
    }
    if (leastConclusive == null) {
      return CheckResult.noState();
    }
    String others =
        leastConclusive.is(Verdict.UNDECIDED)
            ? ""
            : " Every other value of the covariates has %s joint too%s."
                .formatted(
                    leastConclusive.isUnique() ? "one" : "a",
                    never == 0 ? "" : ", apart from " + never + " that the tables say never occur");
    return CheckResult.of(leastConclusive.withReasonBetween("", others).result());
  }

  /** For variables in no block: a joint may put its mass wherever the conditionals allow one. */
  CheckResult atSomeValue() {
    CheckResult failed = null;
    CheckResult undecided = null;
    CheckResult found = null;
    for (int stratum = 0; stratum < count(); stratum++) {
      FiniteCheck within = at(stratum);
      CheckResult checkResult = within.decide().withReasonBetween(prefix(within), "");
      if (checkResult.is(Verdict.UNDECIDED)) {
        undecided = checkResult;
      } else if (checkResult.is(Verdict.INCOMPATIBLE)) {
        failed = failed == null ? checkResult : failed;
      } else if (found != null || !checkResult.isUnique()) {
        return CheckResult.many(
            checkResult.result().proof(),
            "Many joints exist: no conditional fixes the distribution of %s.%s"
                .formatted(Words.list(check.declared().names(scope)), excluded(failed)));
      } else {
        found = confined(checkResult, stratum);
      }
    }
    if (undecided != null) {
      return undecided;
    }
    return found != null
        ? found.withReasonBetween("", excluded(failed))
        : Optional.ofNullable(failed)
            .orElseThrow()
            .withReasonBetween("", " Every other value fails too.");
  }

  private static String excluded(@Nullable CheckResult failed) {
    return failed == null ? "" : " Some values are excluded. " + failed.result().reason();
  }

  /** The stratum's joint, as one that gives all other strata probability 0. */
  private CheckResult confined(CheckResult checkResult, int stratum) {
    double[] logs = new double[count()];
    Arrays.fill(logs, Double.NEGATIVE_INFINITY);
    logs[stratum] = 0;
    return CheckResult.one(
        checkResult.result(),
        () -> {
          List<Factor> factors = new ArrayList<>(checkResult.kernel().orElseThrow().get());
          factors.add(new Factor(scope, logs));
          return factors;
        });
  }

  private static int inconclusiveness(CheckResult checkResult) {
    if (checkResult.is(Verdict.UNDECIDED)) {
      return 2;
    }
    return checkResult.isUnique() ? 0 : 1;
  }

  private static boolean neverOccurs(FiniteCheck within) {
    return within.set().conditionals().stream()
        .flatMap(conditional -> conditional.pieces().stream())
        .anyMatch(piece -> Arrays.stream(piece.table().logValues()).noneMatch(Double::isFinite));
  }

  private int count() {
    return (int) Tables.cells(scope, check.set().variables().levels());
  }

  private String prefix(FiniteCheck within) {
    return "At " + check.declared().describe(scope, within.setting().point()) + ": ";
  }

  private FiniteCheck at(int stratum) {
    int[] state = new int[check.declared().size()];
    Tables.locate(stratum, scope, check.set().variables().levels(), state);
    double[] point = check.setting().point().clone();
    for (int v : scope) {
      point[v] = state[v];
    }
    Given setting = new Given(point);
    return new FiniteCheck(check.set().at(setting), check.declared(), setting, check.tolerance());
  }
}
