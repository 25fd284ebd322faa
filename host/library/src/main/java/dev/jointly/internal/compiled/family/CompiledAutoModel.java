package dev.jointly.internal.compiled.family;

import dev.jointly.internal.compiled.AutoModelCompiler;
import dev.jointly.internal.compiled.LogPartition;
import dev.jointly.internal.model.AutoLogistic;
import dev.jointly.internal.model.AutoModel;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.variable.Given;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An auto-Poisson or auto-normal network, compiled as a family. Its intercepts have the names of
 * their variables, which the family's own parameters cannot.
 */
public record CompiledAutoModel(AutoLogistic network, CompiledFamily family)
    implements LogPartition {
  /** Compiles conditionals that were declared as a network, from their family. */
  public static CompiledAutoModel of(
      ConditionalSet set, Function<ConditionalSet, CompiledFamily> compiler) {
    AutoModel model = set.network().orElseThrow();
    List<String> names = new ArrayList<>(AutoModelCompiler.names(model.network()));
    int n = set.variables().size();
    for (int v = 0; v < n; v++) {
      names.set(v, "the intercept of " + names.get(v));
    }
    ConditionalSet family = model.family(names);
    Given reference = Given.none(family.variables());
    System.arraycopy(set.reference().point(), 0, reference.point(), 0, n);
    return new CompiledAutoModel(model.network(), compiler.apply(family.withReference(reference)));
  }

  @Override
  public List<String> parameterNames() {
    return AutoModelCompiler.names(network);
  }

  @Override
  public double[] parameters() {
    return AutoModelCompiler.parameters(network);
  }

  @Override
  public Evaluation evaluate(double[] theta, boolean gradient) {
    return family.evaluate(theta, gradient);
  }

  @Override
  public double[][] hessian(double[] theta) {
    return family.hessian(theta);
  }

  @Override
  public double[] logZ(double[][] thetas, double @Nullable [][] gradients) {
    return family.logZ(thetas, gradients);
  }
}
