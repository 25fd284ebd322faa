package dev.jointly.internal.engine.graph;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An unnormalised distribution over finite variables: {@code exp(logConstant)} times the product of
 * the factors.
 *
 * @param levels how many values each variable takes, at least 1
 * @param factors the tables; several may share a scope, and a variable may be in none
 * @param logConstant the log of a factor that involves no variable; negative infinity for zero
 * @param declared the structure from which alone the graph is to be planned; without one, a plan
 *     also exploits the zeros and the equal entries that it finds
 */
public record FactorGraph(
    int[] levels, List<Factor> factors, double logConstant, @Nullable GraphStructure declared) {
  /** A graph with no declared structure. */
  public FactorGraph(int[] levels, List<Factor> factors, double logConstant) {
    this(levels, factors, logConstant, null);
  }

  /** The same graph with a structure declared: its own, or else one with no ties. */
  public FactorGraph withDeclaredStructure() {
    if (declared != null) {
      return this;
    }
    int[][] scopes = factors.stream().map(Factor::variables).toArray(int[][]::new);
    return new FactorGraph(levels, factors, logConstant, GraphStructure.untied(levels, scopes));
  }

  /** The log weight of one state, given as a level index per variable. */
  public double logWeight(int[] state) {
    double sum = logConstant;
    for (Factor factor : factors) {
      sum += factor.logValueAt(state, levels);
    }
    return sum;
  }
}
