package dev.jointly;

import dev.jointly.internal.io.DrawsFile;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Draws from a joint: a value of each free variable in each of them. Immutable. */
public final class Draws {
  /** How draws were made. */
  public enum Method {
    /** Independently, from the joint itself. */
    EXACT,
    /** Independently, by inverting conditional CDFs that quadrature has integrated. */
    QUADRATURE,
    /** By Gibbs sampling, so only approximately from the joint. */
    GIBBS
  }

  private final List<Variable> variables;
  private final List<IntToDoubleFunction> columns;
  private final int count;
  private final Method method;
  private final double error;

  Draws(
      List<Variable> variables,
      List<IntToDoubleFunction> columns,
      int count,
      Method method,
      double error) {
    this.variables = variables;
    this.columns = columns;
    this.count = count;
    this.method = method;
    this.error = error;
  }

  /** From each variable's level in each draw. */
  static Draws ofLevels(List<Variable> variables, int[][] levels, int count, Method method) {
    return new Draws(
        variables,
        Arrays.stream(levels).<IntToDoubleFunction>map(own -> draw -> own[draw]).toList(),
        count,
        method,
        method == Method.EXACT ? 0 : Double.NaN);
  }

  /** From each variable's coordinate in each draw. */
  static Draws ofValues(
      List<Variable> variables, double[][] values, int count, Method method, double error) {
    return new Draws(
        variables,
        Arrays.stream(values).<IntToDoubleFunction>map(own -> draw -> own[draw]).toList(),
        count,
        method,
        error);
  }

  /** The free variables, in model order. */
  public List<Variable> variables() {
    return variables;
  }

  /** How many draws there are. */
  public int count() {
    return count;
  }

  /** How they were made. */
  public Method method() {
    return method;
  }

  /**
   * An estimate of how far the probability of any event can be from that under the joint, apart
   * from rounding: 0 for exact draws, and NaN for Gibbs sampling, where it is unknown.
   */
  public double error() {
    return error;
  }

  /** A variable in each draw: its value, or the index of its level if it is finite. */
  public double[] column(String name) {
    List<String> names = variables.stream().map(Variable::name).toList();
    if (!names.contains(name)) {
      throw Words.unknown("free variable", name, names);
    }
    return IntStream.range(0, count).mapToDouble(columns.get(names.indexOf(name))).toArray();
  }

  /**
   * A variable's value in one draw, as a number: a numeric level's own value, and the index of a
   * level that is a word. Both arguments count from 0.
   */
  public double value(int draw, int variable) {
    double coordinate = coordinate(draw, variable);
    return variables.get(variable).domain() instanceof Levels levels
        ? levels.number((int) coordinate)
        : coordinate;
  }

  /** One draw, counted from 0, as {@link Joint#logDensity(Map)} takes a point. */
  public Map<String, String> get(int draw) {
    Map<String, String> point = LinkedHashMap.newLinkedHashMap(variables.size());
    for (int i = 0; i < variables.size(); i++) {
      point.put(variables.get(i).name(), variables.get(i).domain().text(coordinate(draw, i)));
    }
    return point;
  }

  /** Writes a CSV file with a row for each draw, which appears whole or not at all. */
  public void write(Path file) {
    DrawsFile.write(file, variables, columns, count);
  }

  double coordinate(int draw, int variable) {
    return columns.get(variable).applyAsDouble(draw);
  }
}
