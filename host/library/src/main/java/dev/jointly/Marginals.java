package dev.jointly;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The distribution of each free variable.
 *
 * @param byName in model order
 * @param logZ the normalising constant, from the same pass
 */
public record Marginals(Map<String, Marginal> byName, LogZ logZ) {
  /**
   * One variable's distribution.
   *
   * @param levels a finite variable's levels; empty for any other
   * @param probabilities theirs, in the same order
   * @param mean NaN if the levels are not numbers
   * @param sd the standard deviation; NaN likewise
   */
  public record Marginal(List<String> levels, double[] probabilities, double mean, double sd) {
    static Marginal of(Variable variable, double[] values) {
      if (!(variable.domain() instanceof Levels levels)) {
        return new Marginal(List.of(), new double[0], values[0], values[1]);
      }
      double mean = levels.isNumeric() ? 0 : Double.NaN;
      for (int level = 0; level < values.length; level++) {
        mean += values[level] * levels.number(level);
      }
      double variance = 0;
      for (int level = 0; level < values.length; level++) {
        variance += values[level] * Math.pow(levels.number(level) - mean, 2);
      }
      return new Marginal(levels.names(), values, mean, Math.sqrt(variance));
    }

    /** The probability of a level; bad input if there is no such level. */
    public double probability(String level) {
      int index = levels.indexOf(level);
      if (index < 0) {
        throw Words.unknown("level", level, levels);
      }
      return probabilities[index];
    }
  }

  /** From each free variable's probabilities, or its mean and standard deviation. */
  static Marginals of(Variables variables, int[] free, double[][] values, LogZ logZ) {
    return new Marginals(
        new LazyMap<>(() -> {
          Map<String, Marginal> byName = LinkedHashMap.newLinkedHashMap(free.length);
          for (int i = 0; i < free.length; i++) {
            Variable variable = variables.get(free[i]);
            byName.put(variable.name(), Marginal.of(variable, values[i]));
          }
          return byName;
        }),
        logZ);
  }

  /** The distribution of a variable; bad input if it is unknown or given. */
  public Marginal of(String name) {
    return Words.lookUp("free variable", name, byName);
  }

  /** Each variable's probabilities, in model order; empty for one that ranges over numbers. */
  public double[][] probabilities() {
    return byName.values().stream().map(Marginal::probabilities).toArray(double[][]::new);
  }

  /** Each variable's mean, in model order; NaN if its levels are not numbers. */
  public double[] means() {
    return byName.values().stream().mapToDouble(Marginal::mean).toArray();
  }

  /** Each variable's standard deviation, likewise. */
  public double[] sds() {
    return byName.values().stream().mapToDouble(Marginal::sd).toArray();
  }
}
