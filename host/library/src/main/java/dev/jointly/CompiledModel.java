package dev.jointly;

import dev.jointly.error.BadInputException;
import dev.jointly.error.JointlyException;
import dev.jointly.error.NoJointException;
import dev.jointly.error.TooCostlyException;
import dev.jointly.internal.compiled.LogLinearModel;
import dev.jointly.internal.compiled.LogPartition;
import dev.jointly.internal.engine.schedule.HeapLimit;
import dev.jointly.internal.engine.schedule.RoundingError;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.io.DataTable;
import dev.jointly.internal.model.FactorProduct;
import dev.jointly.internal.model.Slopes;
import dev.jointly.internal.text.Words;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoublePredicate;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A model's log Z as a function of its parameters θ, with exact derivatives. The model is checked
 * and planned once, from its structure alone. Thread-safe, and usable while the {@link Jointly}
 * that made it is open.
 *
 * <pre>{@code
 * CompiledModel model = jointly.compile(Model.read(Path.of("field.yaml")));
 * ValueAndGradient at = model.logZAndGradient(model.parameters());
 * }</pre>
 *
 * <p>A θ of the wrong length, or with a value that is not a number, raises {@link
 * BadInputException}. One at which Z is not finite and positive raises that or {@link
 * NoJointException}. The message names the parameter and, in a batch, the row.
 */
public final class CompiledModel {
  /** An array's header and the reference to it, in doubles. */
  private static final int ARRAY_OVERHEAD = 3;

  private final Model model;
  private final LogPartition function;
  private final ModelCompiler compiler;
  private final List<String> names;
  private final boolean allowsZeros;

  CompiledModel(Model model, LogPartition function, ModelCompiler compiler) {
    this.model = model;
    this.function = function;
    this.compiler = compiler;
    names = function.parameterNames();
    allowsZeros = model.specification() instanceof FactorProduct;
  }

  /** The names of θ's entries, in order. */
  public List<String> parameterNames() {
    return names;
  }

  /** The model's own θ, in a new array. A family's parameter is NaN unless it was given. */
  public double[] parameters() {
    return function.parameters();
  }

  /** The model's own θ, with some parameters changed. */
  public double[] parameters(Map<String, Double> changes) {
    double[] theta = parameters();
    int[] places = places(List.copyOf(changes.keySet()));
    int k = 0;
    for (double value : changes.values()) {
      theta[places[k++]] = value;
    }
    return theta;
  }

  /** Log Z, as {@link Joint#logZ} defines it. */
  public double logZ(double[] theta) {
    return evaluate(theta, false).logZ();
  }

  /** Log Z at each θ of a batch. */
  public double[] logZ(double[][] thetas) {
    return batch(thetas, null, CompiledModel::row);
  }

  /**
   * Log Z at each row of a table whose columns are parameters. A parameter with no column keeps the
   * model's value.
   */
  public double[] logZ(Data thetas) {
    return batch(rows(thetas.table(), 1), null, thetas.table()::place);
  }

  /** Log Z and its gradient. For a model that is linear in θ, that is the statistics' mean. */
  public ValueAndGradient logZAndGradient(double[] theta) {
    LogPartition.Evaluation at = evaluate(theta, true);
    return new ValueAndGradient(at.logZ(), at.gradient(), at.error(), at.backend());
  }

  /** Log Z and its gradient by name, at the model's own parameters. */
  public Gradient gradient() {
    long start = System.nanoTime();
    index();
    LogPartition.Evaluation at = evaluate(requireSet(parameters()), true);
    Map<String, Double> byName = LinkedHashMap.newLinkedHashMap(names.size());
    for (int k = 0; k < names.size(); k++) {
      byName.put(names.get(k), at.gradient()[k]);
    }
    return new Gradient(
        compiler.describe(model, function, at, start), Collections.unmodifiableMap(byName));
  }

  /** Log Z and its gradient at each θ of a batch. */
  public ValuesAndGradients logZAndGradient(double[][] thetas) {
    return withGradients(thetas, CompiledModel::row);
  }

  /** As {@link #logZ(Data)}, with the gradients. */
  public ValuesAndGradients logZAndGradient(Data thetas) {
    return withGradients(rows(thetas.table(), 2), thetas.table()::place);
  }

  /** The Hessian of log Z. For a model that is linear in θ, that is the Fisher information. */
  public double[][] hessian(double[] theta) {
    require(theta);
    HeapLimit.require(
        (double) theta.length * theta.length,
        "the Hessian of " + Words.count(theta.length, "parameter"));
    if (allowsZeros && Arrays.stream(theta).anyMatch(Double::isInfinite)) {
      evaluate(theta, false);
    }
    return function.hessian(theta);
  }

  /**
   * For a network, the model that also has an edge, with a slope of 0, for each of these names that
   * is of the form {@code a:b}. Any other model is returned as it is.
   */
  public CompiledModel withEdges(List<String> pairs) {
    return model.withEdges(pairs).map(compiler::compile).orElse(this);
  }

  private LogPartition.Evaluation evaluate(double[] theta, boolean gradient) {
    require(theta);
    LogPartition.Evaluation at = function.evaluate(theta, gradient);
    if (at.logZ() == Double.NEGATIVE_INFINITY) {
      List<String> zeros = where(theta, Double::isInfinite);
      throw new NoJointException(
          "no state is possible" + (zeros.isEmpty() ? "" : ", with zeros at " + Words.list(zeros)));
    }
    if (gradient && function instanceof LogLinearModel) {
      RoundingError.requireProbabilities(at.logZ());
    }
    return at;
  }

  private ValuesAndGradients withGradients(double[][] thetas, IntFunction<String> place) {
    requireRoom(thetas.length, 1);
    double[][] gradients = new double[thetas.length][];
    return new ValuesAndGradients(batch(thetas, gradients, place), gradients);
  }

  /** A batch does not say which member failed, so its members are then tried one by one. */
  private double[] batch(
      double[][] thetas, double @Nullable [][] gradients, IntFunction<String> place) {
    for (int row = 0; row < thetas.length; row++) {
      try {
        require(thetas[row]);
      } catch (BadInputException e) {
        throw Places.at(place.apply(row), e);
      }
    }
    IntConsumer alone =
        row -> Places.within(place.apply(row), () -> evaluate(thetas[row], gradients != null));
    double[] values;
    try {
      values = function.logZ(thetas, gradients);
    } catch (TooCostlyException e) {
      throw e;
    } catch (JointlyException e) {
      IntStream.range(0, thetas.length).forEach(alone);
      throw e;
    }
    for (int row = 0; row < values.length; row++) {
      if (values[row] == Double.NEGATIVE_INFINITY) {
        alone.accept(row);
      }
    }
    return values;
  }

  private static String row(int index) {
    return "row %s (thetas[%s])".formatted(index + 1, index);
  }

  private void require(double[] theta) {
    if (theta.length != names.size()) {
      throw new BadInputException(
          "θ has %s, but the model has %s%s"
              .formatted(
                  Words.count(theta.length, "value"),
                  Words.count(names.size(), "parameter"),
                  theta.length < names.size()
                      ? "; there is none for "
                          + Words.list(names.subList(theta.length, names.size()))
                      : names.isEmpty() ? "" : ", of which the last is " + names.getLast()));
    }
    for (int k = 0; k < theta.length; k++) {
      if (!Slopes.isUsable(theta[k]) && !(allowsZeros && theta[k] == Double.NEGATIVE_INFINITY)) {
        throw Slopes.unusable("the parameter " + names.get(k), theta[k]);
      }
    }
  }

  /** Refuses a batch that would not fit the heap, with so many vectors like θ for each row. */
  private void requireRoom(int rows, int vectors) {
    HeapLimit.require(
        (double) rows * vectors * (names.size() + ARRAY_OVERHEAD),
        "a batch of %s and %s"
            .formatted(Words.count(rows, "row"), Words.count(names.size(), "parameter")));
  }

  private double[][] rows(DataTable table, int vectors) {
    requireRoom(table.rows(), vectors);
    for (int row = 0; row < table.rows(); row++) {
      if (table.index().applyAsInt(row) != row) {
        throw Places.bad(
            table.place(row),
            "every cell of a row above this one is empty; remove it, since the answers follow the"
                + " rows one for one");
      }
    }
    int[] places = places(table.names());
    double[] own = parameters();
    Arrays.stream(places).forEach(place -> own[place] = 0);
    requireSet(own);
    double[][] thetas = new double[table.rows()][];
    Arrays.setAll(thetas, _ -> own.clone());
    for (int c = 0; c < places.length; c++) {
      double[] cells = table.columns().get(c).numbers();
      for (int row = 0; row < cells.length; row++) {
        thetas[row][places[c]] = cells[row];
      }
    }
    return thetas;
  }

  /** Where some parameters are in θ. An edge may be named from either end. */
  private int[] places(List<String> wanted) {
    Map<String, Integer> index = index();
    int[] places = new int[wanted.size()];
    Set<Integer> seen = new HashSet<>();
    for (int c = 0; c < places.length; c++) {
      String name = wanted.get(c);
      Integer place = index.get(index.containsKey(name) ? name : model.edgeName(name).orElse(name));
      if (place == null) {
        throw Words.unknown("parameter", name, names);
      }
      if (!seen.add(place)) {
        throw new BadInputException("the parameter %s is set twice".formatted(names.get(place)));
      }
      places[c] = place;
    }
    return places;
  }

  private Map<String, Integer> index() {
    Map<String, Integer> index = HashMap.newHashMap(names.size());
    for (int k = 0; k < names.size(); k++) {
      if (index.put(names.get(k), k) != null) {
        throw new BadInputException(
            "two parameters are named %s; rename a variable".formatted(Words.quote(names.get(k))));
      }
    }
    return index;
  }

  private double[] requireSet(double[] theta) {
    List<String> unset = where(theta, Double::isNaN);
    if (!unset.isEmpty()) {
      throw new BadInputException(
          "no value is given for %s; set each, as in --given %s=VALUE"
              .formatted(Words.list(unset), unset.getFirst()));
    }
    return theta;
  }

  private List<String> where(double[] theta, DoublePredicate test) {
    return IntStream.range(0, theta.length)
        .filter(k -> test.test(theta[k]))
        .mapToObj(names::get)
        .toList();
  }
}
