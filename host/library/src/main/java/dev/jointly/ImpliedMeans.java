package dev.jointly;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.io.DataFile;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.repair.Repair;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A joint's means beside those of some data. A finite variable has an entry {@code name=level} for
 * the share of each level. What the model does not generate is taken from the data: a number at its
 * mean, and finite variables in their shares, as if they were independent.
 */
public record ImpliedMeans(Map<String, Double> implied, Map<String, Double> observed) {
  private static final int MAX_SETTINGS = 1024;

  /** Compares a model that has a joint with data that have a column for each of its variables. */
  public static ImpliedMeans of(Jointly jointly, Model model, Path data) {
    Variables variables = model.specification().variables();
    DataFile columns = DataFile.read(data, variables);
    BitSet given = new BitSet();
    if (model.specification() instanceof ConditionalSet set) {
      given.set(0, variables.size());
      set.conditionals().forEach(c -> Arrays.stream(c.block()).forEach(given::clear));
    }
    Map<String, Double> implied = new LinkedHashMap<>();
    settings(given.stream().mapToObj(variables::get).toList(), columns)
        .forEach((setting, share) ->
            jointly
                .joint(model, List.of(), setting)
                .marginals()
                .byName()
                .forEach((name, marginal) ->
                    add(
                        implied,
                        name,
                        marginal.levels(),
                        marginal.levels().isEmpty()
                            ? new double[] {marginal.mean()}
                            : marginal.probabilities(),
                        share)));
    Map<String, Double> observed = new LinkedHashMap<>();
    for (int v = given.nextClearBit(0); v < variables.size(); v = given.nextClearBit(v + 1)) {
      Variable variable = variables.get(v);
      if (variable.isFinite()) {
        add(observed, variable.name(), variable.levelNames(), columns.shares(variable), 1);
      } else {
        observed.put(variable.name(), columns.mean(variable));
      }
    }
    return new ImpliedMeans(implied, observed);
  }

  /** A repair whose cost also has these means. */
  public Repair addedTo(Repair repair) {
    Map<String, Map<String, Double>> cost = new LinkedHashMap<>(repair.cost());
    cost.put("implied_mean", implied);
    cost.put("data_mean", observed);
    return new Repair(repair.text(), repair.changes(), repair.kept(), cost, repair.assembledAt());
  }

  private static void add(
      Map<String, Double> means, String name, List<String> levels, double[] values, double share) {
    for (int i = 0; i < values.length; i++) {
      means.merge(
          levels.isEmpty() ? name : name + "=" + levels.get(i), share * values[i], Double::sum);
    }
  }

  /** Each combination of the given variables' values, with its weight. */
  private static Map<Map<String, String>, Double> settings(List<Variable> given, DataFile data) {
    Map<Map<String, String>, Double> settings = Map.of(Map.of(), 1.0);
    for (Variable variable : given) {
      Map<Map<String, String>, Double> longer = new LinkedHashMap<>();
      values(variable, data, settings, longer);
      if (longer.size() > MAX_SETTINGS) {
        throw new NoAnswerException(
            "the implied means can be averaged over at most "
                + MAX_SETTINGS
                + " combinations of the covariates");
      }
      settings = longer;
    }
    return settings;
  }

  private static void values(
      Variable variable,
      DataFile data,
      Map<Map<String, String>, Double> before,
      Map<Map<String, String>, Double> after) {
    double[] shares = variable.isFinite() ? data.shares(variable) : new double[] {1};
    for (int level = 0; level < shares.length; level++) {
      double share = shares[level];
      double coordinate = variable.isFinite() ? level : data.mean(variable);
      boolean whole = variable.domain() instanceof Range range && range.whole();
      String value = variable.domain().text(whole ? Math.rint(coordinate) : coordinate);
      before.forEach((setting, weight) -> {
        Map<String, String> longer = new LinkedHashMap<>(setting);
        longer.put(variable.name(), value);
        if (share > 0) {
          after.put(longer, weight * share);
        }
      });
    }
  }
}
