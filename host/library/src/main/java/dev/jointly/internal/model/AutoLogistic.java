package dev.jointly.internal.model;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Logistic regressions of 0/1 variables on one another: a network or a lattice. Each linked pair is
 * one edge, which holds the slope that each end has on the other.
 *
 * @param first each edge's earlier variable, in ascending order
 * @param second each edge's later variable
 * @param slopeInFirst the slope on {@code second} in the conditional of {@code first}
 * @param slopeInSecond the slope on {@code first} in the conditional of {@code second}
 * @param reference the reference point y⁰
 * @param lattice the lattice that it was declared as, if any
 */
public record AutoLogistic(
    Variables variables,
    double[] intercepts,
    int[] first,
    int[] second,
    double[] slopeInFirst,
    double[] slopeInSecond,
    int[] reference,
    Optional<Lattice> lattice)
    implements Specification {

  @Override
  public AutoLogistic withReference(Given chosen) {
    int[] state = chosen.over(new int[intercepts.length], variables);
    return new AutoLogistic(
        variables, intercepts, first, second, slopeInFirst, slopeInSecond, state, lattice);
  }

  /** The index of the edge that joins an earlier variable to a later one. It must exist. */
  public int edge(int earlier, int later) {
    int e = Arrays.binarySearch(first, earlier);
    while (e > 0 && first[e - 1] == earlier) {
      e--;
    }
    while (second[e] != later) {
      e++;
    }
    return e;
  }

  /** The name {@code a:b} of the parameter that joins two variables. */
  public String edgeName(int... pair) {
    return String.join(":", variables.names(pair));
  }

  /** The two variables that a name {@code a:b} joins, the earlier first. */
  public Optional<int[]> pair(String name) {
    for (int colon = name.indexOf(':'); colon >= 0; colon = name.indexOf(':', colon + 1)) {
      int a = variables.find(name.substring(0, colon));
      int b = variables.find(name.substring(colon + 1));
      if (a >= 0 && b >= 0 && a != b && variables.find(name) < 0) {
        return Optional.of(new int[] {Math.min(a, b), Math.max(a, b)});
      }
    }
    return Optional.empty();
  }

  /** The network with further edges of slope 0, if any of these names is one that it lacks. */
  public Optional<AutoLogistic> withEdges(List<String> names) {
    Slopes slopes = new Slopes();
    for (int e = 0; e < first.length; e++) {
      slopes.add(first[e], second[e], slopeInFirst[e]);
      slopes.add(second[e], first[e], slopeInSecond[e]);
    }
    names.forEach(name -> pair(name).ifPresent(pair -> slopes.add(pair[0], pair[1], 0)));
    return Optional.of(slopes.toModel(variables, intercepts, lattice))
        .filter(larger -> larger.first.length > first.length)
        .map(larger -> larger.withReference(new Given(Variables.point(reference))));
  }

  /** The regressions in the general form, one per variable. */
  public List<Conditional> conditionals() {
    List<Conditional> conditionals = new ArrayList<>();
    for (int v = 0; v < intercepts.length; v++) {
      int[] block = {v};
      List<LogKernelTable> pieces =
          new ArrayList<>(List.of(LogKernelTable.of(unary(v, intercepts[v]), null, 0)));
      String origin = "the conditional of " + variables.get(v).name();
      conditionals.add(
          new Conditional(block, new int[0], Conditional.Form.FORMULA, pieces, List.of(), origin));
    }
    for (int e = 0; e < first.length; e++) {
      LogKernelTable inFirst =
          LogKernelTable.of(pairwise(first[e], second[e], slopeInFirst[e]), null, 0);
      LogKernelTable inSecond =
          LogKernelTable.of(pairwise(first[e], second[e], slopeInSecond[e]), null, 0);
      conditionals.get(first[e]).pieces().add(inFirst);
      conditionals.get(second[e]).pieces().add(inSecond);
    }
    return conditionals;
  }

  /** The table of {@code coefficient * x}. */
  public static Factor unary(int x, double coefficient) {
    return new Factor(new int[] {x}, new double[] {0, coefficient});
  }

  /** The table of {@code coefficient * x * y}. */
  public static Factor pairwise(int x, int y, double coefficient) {
    return new Factor(new int[] {x, y}, new double[] {0, 0, 0, coefficient});
  }
}
