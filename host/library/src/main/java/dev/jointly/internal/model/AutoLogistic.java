package dev.jointly.internal.model;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.strip.Strip;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Logistic regressions of 0/1 variables on one another: a network or a lattice. Each linked pair is
 * one edge, which holds the slope that each end has on the other.
 */
public final class AutoLogistic implements Specification {
  /** What takes time in proportion to the variables to write out. */
  record Coefficients(
      double[] intercepts,
      int[] first,
      int[] second,
      double[] slopeInFirst,
      double[] slopeInSecond) {}

  private final Variables variables;
  private final Memo<Coefficients> coefficients;
  private final int @Nullable [] reference;
  private final Optional<Lattice> lattice;
  private final Optional<Strip> strip;

  /** A null reference point is all zeros. */
  AutoLogistic(
      Variables variables,
      Memo<Coefficients> coefficients,
      int @Nullable [] reference,
      Optional<Lattice> lattice) {
    this.variables = variables;
    this.coefficients = coefficients;
    this.reference = reference;
    this.lattice = lattice;
    strip = reference == null ? lattice.flatMap(Lattice::strip) : Optional.empty();
  }

  @Override
  public Variables variables() {
    return variables;
  }

  /** Each variable's intercept. */
  public double[] intercepts() {
    return coefficients.get().intercepts;
  }

  /** Each edge's earlier variable, in ascending order. */
  public int[] first() {
    return coefficients.get().first;
  }

  /** Each edge's later variable. */
  public int[] second() {
    return coefficients.get().second;
  }

  /** The slope on each edge's later variable in the conditional of its earlier one. */
  public double[] slopeInFirst() {
    return coefficients.get().slopeInFirst;
  }

  /** The slope on each edge's earlier variable in the conditional of its later one. */
  public double[] slopeInSecond() {
    return coefficients.get().slopeInSecond;
  }

  /** The reference point y⁰. */
  public int[] reference() {
    return reference == null ? variables.firstState() : reference;
  }

  /** The lattice that it was declared as, if any. */
  public Optional<Lattice> lattice() {
    return lattice;
  }

  /** The model as a strip, if it is a long homogeneous lattice whose reference point is zero. */
  public Optional<Strip> strip() {
    return strip;
  }

  @Override
  public AutoLogistic withReference(Given chosen) {
    int[] state = chosen.over(variables.firstState(), variables);
    boolean zero = Arrays.equals(state, variables.firstState());
    return new AutoLogistic(variables, coefficients, zero ? null : state, lattice);
  }

  /** The index of the edge that joins an earlier variable to a later one. It must exist. */
  public int edge(int earlier, int later) {
    int e = Arrays.binarySearch(first(), earlier);
    while (e > 0 && first()[e - 1] == earlier) {
      e--;
    }
    while (second()[e] != later) {
      e++;
    }
    return e;
  }

  /** The name {@code a:b} of the parameter that joins two variables. */
  public String edgeName(int... pair) {
    return String.join(":", variables.names(pair));
  }

  /** The two variables that a name {@code a:b} joins, the earlier first(). */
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
    for (int e = 0; e < first().length; e++) {
      slopes.add(first()[e], second()[e], slopeInFirst()[e]);
      slopes.add(second()[e], first()[e], slopeInSecond()[e]);
    }
    names.forEach(name -> pair(name).ifPresent(pair -> slopes.add(pair[0], pair[1], 0)));
    return Optional.of(slopes.toModel(variables, intercepts(), lattice))
        .filter(larger -> larger.first().length > first().length)
        .map(larger -> larger.withReference(new Given(Variables.point(reference()))));
  }

  /** The regressions in the general form, one per variable. */
  public List<Conditional> conditionals() {
    List<Conditional> conditionals = new ArrayList<>();
    for (int v = 0; v < intercepts().length; v++) {
      int[] block = {v};
      List<LogKernelTable> pieces =
          new ArrayList<>(List.of(LogKernelTable.of(unary(v, intercepts()[v]), null, 0)));
      String origin = "the conditional of " + variables.get(v).name();
      conditionals.add(
          new Conditional(block, new int[0], Conditional.Form.FORMULA, pieces, List.of(), origin));
    }
    for (int e = 0; e < first().length; e++) {
      LogKernelTable inFirst =
          LogKernelTable.of(pairwise(first()[e], second()[e], slopeInFirst()[e]), null, 0);
      LogKernelTable inSecond =
          LogKernelTable.of(pairwise(first()[e], second()[e], slopeInSecond()[e]), null, 0);
      conditionals.get(first()[e]).pieces().add(inFirst);
      conditionals.get(second()[e]).pieces().add(inSecond);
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
