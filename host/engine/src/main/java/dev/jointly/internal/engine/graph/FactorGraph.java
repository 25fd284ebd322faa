package dev.jointly.internal.engine.graph;

import java.util.List;

/**
 * An unnormalised distribution over finite variables: {@code exp(logConstant)} times the product of
 * the factors.
 *
 * @param levels how many values each variable takes, at least 1
 * @param factors the tables; several may share a scope, and a variable may be in none
 * @param logConstant the log of a factor that involves no variable; negative infinity for zero
 */
public record FactorGraph(int[] levels, List<Factor> factors, double logConstant) {
  /** The log weight of one state, given as a level index per variable. */
  public double logWeight(int[] state) {
    double sum = logConstant;
    for (Factor factor : factors) {
      sum += factor.logValueAt(state, levels);
    }
    return sum;
  }
}
