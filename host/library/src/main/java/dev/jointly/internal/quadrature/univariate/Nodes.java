package dev.jointly.internal.quadrature.univariate;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The values at which a variable is summed, with the log of each one's weight. */
public record Nodes(Abscissa[] abscissae, double[] logWeights) {
  /** Some values, each of weight 1. */
  public static Nodes of(Abscissa... abscissae) {
    return new Nodes(abscissae, new double[abscissae.length]);
  }

  /** The levels of a finite variable. */
  public static Nodes ofLevels(int count) {
    return of(IntStream.range(0, count).mapToObj(Abscissa::of).toArray(Abscissa[]::new));
  }

  /** The nodes of several rules in t, one after another. */
  public static Nodes of(VariableTransform transform, List<QuadratureRule> rules) {
    int count = rules.stream().mapToInt(rule -> rule.nodes().length).sum();
    Nodes nodes = of(new Abscissa[count]);
    int filled = 0;
    for (QuadratureRule rule : rules) {
      for (int i = 0; i < rule.nodes().length; i++, filled++) {
        nodes.abscissae[filled] = transform.at(rule.nodes()[i]);
        nodes.logWeights[filled] =
            Math.log(rule.weights()[i]) + nodes.abscissae[filled].logJacobian();
      }
    }
    return nodes;
  }

  /** The value at each node. */
  public double[] values() {
    return Arrays.stream(abscissae).mapToDouble(Abscissa::value).toArray();
  }

  /** How many there are. */
  public int size() {
    return abscissae.length;
  }
}
