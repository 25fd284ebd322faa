package dev.jointly.internal.model.variable;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.ComputedList;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A model's variables and covariates, in order. A <em>state</em> is an {@code int[]} with a level
 * index for each, and a <em>point</em> is a {@code double[]} with a coordinate for each.
 */
public final class Variables {
  private final List<Variable> all;
  private final int[] levels;
  private volatile @Nullable Map<String, Integer> indices;
  private volatile int @Nullable [] firstState;

  private Variables(List<Variable> all, int[] levels) {
    this.all = all;
    this.levels = levels;
  }

  /** These variables, whose names must differ. */
  public static Variables of(List<Variable> all) {
    int[] levels = new int[all.size()];
    for (int v = 0; v < levels.length; v++) {
      levels[v] = all.get(v).isFinite() ? all.get(v).levelNames().size() : 1;
    }
    Variables variables = new Variables(List.copyOf(all), levels);
    variables.indices = variables.index();
    return variables;
  }

  /** Variables with levels numbered from 0, and distinct names that are made only on demand. */
  public static Variables numbered(int[] levels, IntFunction<String> name) {
    return new Variables(
        new ComputedList<>(
            levels.length, v -> new Variable(name.apply(v), Levels.numbered(levels[v]), false)),
        levels);
  }

  /** As {@link #numbered}, with the levels 0 and 1 throughout. */
  public static Variables binary(int count, IntFunction<String> name) {
    int[] levels = new int[count];
    Arrays.fill(levels, 2);
    return numbered(levels, name);
  }

  /** How many there are, covariates included. */
  public int size() {
    return levels.length;
  }

  /** The variable at an index. */
  public Variable get(int index) {
    return all.get(index);
  }

  /** All of them, in order. */
  public List<Variable> list() {
    return all;
  }

  /** Each one's count of levels, with 1 for a range. The array is shared and must not change. */
  public int[] levels() {
    return levels;
  }

  /** The state with each at its first level. The array is shared and must not change. */
  public int[] firstState() {
    int[] state = firstState;
    if (state == null) {
      state = new int[size()];
      firstState = state;
    }
    return state;
  }

  /** The index of the variable with this name, or -1. */
  public int find(String name) {
    Map<String, Integer> known = indices;
    if (known == null) {
      known = index();
      indices = known;
    }
    return known.getOrDefault(name, -1);
  }

  /** The index of the variable with this name; bad input if there is none. */
  public int indexOf(String name) {
    int index = find(name);
    if (index < 0) {
      throw Words.unknown("variable", name, new ComputedList<>(size(), v -> get(v).name()));
    }
    return index;
  }

  /** The indices of these variables; bad input if one is unknown or repeated. */
  public int[] indicesOf(List<String> names) {
    int[] found = new int[names.size()];
    Set<Integer> seen = new HashSet<>();
    for (int i = 0; i < found.length; i++) {
      found[i] = indexOf(names.get(i));
      if (!seen.add(found[i])) {
        throw new BadInputException(names.get(i) + " is listed twice");
      }
    }
    return found;
  }

  /** The names of some variables. */
  public List<String> names(int[] scope) {
    return new ComputedList<>(scope.length, i -> get(scope[i]).name());
  }

  /** Some variables' values at a point, by name and in the order of {@code scope}. */
  public Map<String, String> values(int[] scope, double[] point) {
    Map<String, String> values = new LinkedHashMap<>();
    for (int v : scope) {
      Variable variable = get(v);
      values.put(variable.name(), variable.domain().text(point[v]));
    }
    return values;
  }

  /** Some variables' values at a point, as "a=1, b=low". */
  public String describe(int[] scope, double[] point) {
    return describe(values(scope, point));
  }

  /** Values by name, as "a=1, b=low". */
  public static String describe(Map<String, String> values) {
    StringJoiner text = new StringJoiner(", ");
    values.forEach((name, value) -> text.add(name + "=" + value));
    return text.toString();
  }

  /** The point whose coordinates are a state's level indices. */
  public static double[] point(int[] state) {
    return Arrays.stream(state).asDoubleStream().toArray();
  }

  private Map<String, Integer> index() {
    Map<String, Integer> index = HashMap.newHashMap(size());
    for (int v = 0; v < size(); v++) {
      String name = get(v).name();
      if (name.isBlank()) {
        throw new BadInputException("variable " + (v + 1) + " has no name");
      }
      if (index.put(name, v) != null) {
        throw new BadInputException("the name " + Words.quote(name) + " is used twice");
      }
    }
    return index;
  }
}
