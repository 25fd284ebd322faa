package dev.jointly.internal.fit;

import dev.jointly.error.JointlyException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.model.variable.Given;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Each row's exact log-likelihood in a family, with its empty cells summed or integrated out. */
final class FamilyLikelihood {
  /** A fit whose maximum has a joint meets few parameters that have none. */
  private static final int MAX_REFUSALS = 40;

  private final Members members;
  private final Budget budget;
  private final FamilyRows rows;
  private final List<double[]> filled;

  /** The rows that share their covariates, and so their joint. */
  private final Map<double[], List<Integer>> byCovariates = new TreeMap<>(Arrays::compare);

  private int refusals;
  private String refusal = "some row is impossible";

  FamilyLikelihood(Members members, Budget budget, FamilyRows rows) {
    this.members = members;
    this.budget = budget;
    this.rows = rows;
    filled = rows.filled();
    for (int r = 0; r < filled.size(); r++) {
      double[] covariates = filled.get(r).clone();
      IntStream.of(rows.modelled()).forEach(v -> covariates[v] = Double.NaN);
      byCovariates.computeIfAbsent(covariates, _ -> new ArrayList<>()).add(r);
    }
  }

  /** The rows' logs, which are negative infinity if these parameters give no joint. */
  double[] rowLogs(double[] parameters) {
    double[] logs = new double[filled.size()];
    for (Map.Entry<double[], List<Integer>> group : byCovariates.entrySet()) {
      budget.check();
      try {
        Members.Member joint = member(group.getKey(), parameters);
        Map<double[], Double> known = new TreeMap<>(Arrays::compare);
        for (int r : group.getValue()) {
          logs[r] = known.computeIfAbsent(rows.points().get(r), _ -> rowLog(joint, r, parameters));
        }
      } catch (JointlyException e) {
        refusal = String.valueOf(e.getMessage());
        if (++refusals > MAX_REFUSALS) {
          throw new NoAnswerException(
              "the fit has not converged: the likelihood keeps rising towards parameters whose"
                  + " joint cannot be computed. For the latest: "
                  + refusal);
        }
        Arrays.fill(logs, Double.NEGATIVE_INFINITY);
        break;
      }
    }
    return logs;
  }

  /** p(known) = p(known, y) / p(y | known), at any values y of the empty cells. */
  private double rowLog(Members.Member joint, int r, double[] parameters) {
    double[] row = rows.points().get(r);
    double[] point = FamilyRows.merged(filled.get(r), parameters);
    return joint.logDensity().applyAsDouble(point)
        - (rows.isComplete(row) ? 0 : member(row, parameters).logDensity().applyAsDouble(point));
  }

  private Members.Member member(double[] fixed, double[] parameters) {
    return members.at(new Given(FamilyRows.merged(fixed, parameters)));
  }

  /** Log Z, or NaN if it differs between the rows. */
  double logZ(double[] parameters) {
    return byCovariates.size() == 1
        ? member(byCovariates.keySet().iterator().next(), parameters).logZ()
        : Double.NaN;
  }

  /** Why the latest parameters that gave no joint did not. */
  String refusal() {
    return refusal;
  }
}
