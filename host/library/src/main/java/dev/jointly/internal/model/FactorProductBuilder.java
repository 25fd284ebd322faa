package dev.jointly.internal.model;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.Words;
import dev.jointly.model.FactorBuilder;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Builds a {@link FactorProduct} from log tables. */
public final class FactorProductBuilder<M> implements FactorBuilder<M> {
  private final Function<Specification, M> finish;
  private final List<Variable> declared = new ArrayList<>();
  private final Map<String, Integer> indices = new LinkedHashMap<>();
  private final List<Factor> factors = new ArrayList<>();

  /** Starts a product with no variables. */
  public FactorProductBuilder(Function<Specification, M> finish) {
    this.finish = finish;
  }

  @Override
  public FactorProductBuilder<M> variable(String name, int levels) {
    if (levels < 1 || levels > Levels.MAX_COUNT) {
      throw new BadInputException(
          "%s must have 1 to %s levels, not %s".formatted(name, Levels.MAX_COUNT, levels));
    }
    return declare(name, Levels.numbered(levels));
  }

  @Override
  public FactorProductBuilder<M> variable(String name, List<String> levels) {
    return declare(name, Places.within(name, () -> Levels.of(levels)));
  }

  private FactorProductBuilder<M> declare(String name, Levels levels) {
    if (indices.putIfAbsent(name, declared.size()) != null) {
      throw new BadInputException("the name " + Words.quote(name) + " is used twice");
    }
    declared.add(new Variable(name, levels, false));
    return this;
  }

  @Override
  public FactorProductBuilder<M> factor(List<String> variables, double... logValues) {
    factors.add(Places.within(place(), () -> checked(scope(variables), logValues.clone())));
    return this;
  }

  @Override
  public FactorProductBuilder<M> factor(List<String> variables, double[][] logValues) {
    int[] scope = Places.within(place(), () -> scope(variables));
    if (scope.length != 2
        || logValues.length != levels(scope[0])
        || Stream.of(logValues).anyMatch(row -> row.length != levels(scope[1]))) {
      throw Places.bad(
          place(),
          "a matrix needs two variables, a row for each level of the first, and a column for each"
              + " level of the second");
    }
    return factor(variables, Stream.of(logValues).flatMapToDouble(Arrays::stream).toArray());
  }

  @Override
  public M build() {
    if (declared.isEmpty()) {
      throw new BadInputException("a model needs at least one variable");
    }
    Variables variables = Variables.of(declared);
    return finish.apply(new FactorProduct(variables, List.copyOf(factors), Given.none(variables)));
  }

  private String place() {
    return "factor " + (factors.size() + 1);
  }

  private int levels(int variable) {
    return declared.get(variable).levelNames().size();
  }

  private int[] scope(List<String> names) {
    if (Set.copyOf(names).size() < names.size()) {
      throw new BadInputException("a variable is listed twice in " + Words.list(names));
    }
    return names.stream().mapToInt(name -> Words.lookUp("variable", name, indices)).toArray();
  }

  private Factor checked(int[] scope, double[] logValues) {
    double cells = Arrays.stream(scope).mapToDouble(this::levels).reduce(1, (a, b) -> a * b);
    if (cells != logValues.length) {
      throw new BadInputException(
          "found %s, but its variables have %s states"
              .formatted(Words.count(logValues.length, "log value"), Words.number(cells, 15)));
    }
    for (int entry = 0; entry < logValues.length; entry++) {
      if (logValues[entry] != Double.NEGATIVE_INFINITY && !Slopes.isUsable(logValues[entry])) {
        throw Slopes.unusable("log value " + (entry + 1), logValues[entry]);
      }
    }
    return new Factor(scope, logValues);
  }
}
