package dev.jointly.internal.compiled;

import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.model.AutoLogistic;
import dev.jointly.internal.model.Lattice;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.ComputedList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;

/** Compiles auto-logistic networks and lattices whose slopes are symmetric. */
public final class AutoModelCompiler {
  private AutoModelCompiler() {}

  /** The log-linear model over the variables that are not given. */
  public static LogLinearModel compile(AutoLogistic model, Given given, ContractionEngine engine) {
    BinaryTerms terms = new BinaryTerms(given.over(model.reference(), model.variables()), given);
    if (model.lattice().isPresent()) {
      return compile(model.lattice().get(), terms, engine);
    }
    int n = model.intercepts().length;
    for (int v = 0; v < n; v++) {
      terms.add(v, 1, v, BinaryTerms.NONE);
    }
    for (int e = 0; e < model.first().length; e++) {
      terms.add(n + e, 1, model.first()[e], model.second()[e]);
    }
    return terms.compile(names(model), parameters(model), engine);
  }

  /** A network's parameters: {@code a} for each intercept, and then {@code a:b} for each edge. */
  public static List<String> names(AutoLogistic network) {
    Variables variables = network.variables();
    int n = variables.size();
    return new ComputedList<>(
        n + network.first().length,
        k ->
            k < n
                ? variables.get(k).name()
                : network.edgeName(network.first()[k - n], network.second()[k - n]));
  }

  /** Their values. */
  public static double[] parameters(AutoLogistic network) {
    return DoubleStream.concat(
            Arrays.stream(network.intercepts()), Arrays.stream(network.slopeInFirst()))
        .toArray();
  }

  private static LogLinearModel compile(
      Lattice lattice, BinaryTerms terms, ContractionEngine engine) {
    LatticeParameters parameters = new LatticeParameters(lattice);
    lattice.forEachTerm((k, site, _, first, _) -> {
      Lattice.Coefficient coefficient = lattice.coefficients().get(k);
      if (site == Lattice.NONE && !coefficient.shared()) {
        throw lattice.noLinkAfter(coefficient, first);
      }
      parameters.use(k, site);
    });
    parameters.addCoefficientsFrom(0);
    lattice.forEachTerm((k, site, weight, first, second) ->
        terms.add(parameters.of(k, site), weight, first, second));
    return terms.compile(parameters.names(), parameters.values(), engine);
  }
}
