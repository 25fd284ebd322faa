package dev.jointly.bench;

import dev.jointly.Model;
import dev.jointly.Regressions;
import dev.jointly.oddsratio.Compatibility;
import java.nio.file.Path;

/** The suite of how {@code import} and {@code check} scale with the number of terms. */
final class Imports {
  private static final int REGRESSIONS = 300;

  private Imports() {}

  static void suite(Bench bench) {
    Path model = Workload.temporary(".yaml", "");
    for (boolean agree : new boolean[] {true, false}) {
      Path few = Workload.temporary(".csv", regressions(30, agree));
      Path many = Workload.temporary(".csv", regressions(REGRESSIONS, agree));
      bench
          .gaps()
          .add(
              new Job(
                      "import and check, 300 regressions of 300 terms"
                          + (agree ? "" : ", all in conflict"),
                      () -> importAndCheck(many, model, agree))
                  .within(
                      12,
                      "30 terms",
                      () ->
                          Timing.fastest(
                              () -> importAndCheck(few, model, agree), Gaps.TURN_SECONDS)));
    }
  }

  private static void importAndCheck(Path table, Path model, boolean agree) {
    Regressions.read(table).write(model);
    Compatibility.Verdict verdict = Model.read(model).check().verdict();
    if (verdict
        != (agree ? Compatibility.Verdict.COMPATIBLE : Compatibility.Verdict.INCOMPATIBLE)) {
      throw new IllegalStateException("the check said " + verdict);
    }
  }

  /** Linear regressions on a ring, each on an intercept and its nearest neighbours. */
  private static String regressions(int terms, boolean agree) {
    StringBuilder text = new StringBuilder("response,family,term,estimate,std.error,sigma\n");
    for (int i = 0; i < REGRESSIONS; i++) {
      text.append("x%s,gaussian,(Intercept),%s,0.1,1.5\n".formatted(i, Math.cos(i)));
      for (int j = 0; j < REGRESSIONS; j++) {
        int distance = Math.min(Math.abs(i - j), REGRESSIONS - Math.abs(i - j));
        // The farthest neighbours pair up, so that each regression has just that many terms.
        boolean paired =
            distance == terms / 2 && (terms == REGRESSIONS || (i / distance ^ 1) == j / distance);
        if (i != j && (distance < terms / 2 || paired)) {
          double slope = Math.sin(i * j + 1 + (agree ? 0 : i)) / terms;
          text.append("x%s,gaussian,x%s,%s,0.01,1.5\n".formatted(i, j, slope));
        }
      }
    }
    return text.toString();
  }
}
