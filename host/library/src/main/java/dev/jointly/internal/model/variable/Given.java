package dev.jointly.internal.model.variable;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Words;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Values fixed for some variables.
 *
 * @param point a coordinate for each variable of the model, NaN where it is free; must not change
 */
public record Given(double[] point) {
  /** Fixes nothing. */
  public static Given none(Variables variables) {
    double[] point = new double[variables.size()];
    Arrays.fill(point, Double.NaN);
    return new Given(point);
  }

  /** Fixes each named variable at a level, or a covariate at a number. */
  public static Given of(Variables variables, Map<String, String> values) {
    Given given = none(variables);
    for (Map.Entry<String, String> entry : values.entrySet()) {
      int v = variables.indexOf(entry.getKey());
      given.point[v] = variables.get(v).coordinate(entry.getValue());
    }
    return given;
  }

  /** Splits "a=1,b=low" into names and values. A comma with no '=' after it is part of a value. */
  public static Map<String, String> parse(String text) {
    Map<String, String> values = new LinkedHashMap<>();
    for (String pair : text.isBlank() ? new String[0] : text.split(",(?=[^,]*=)", -1)) {
      int equals = pair.indexOf('=');
      if (equals < 0) {
        throw new BadInputException(Words.quote(pair) + " is not of the form name=value");
      }
      String name = pair.substring(0, equals).strip();
      if (values.put(name, pair.substring(equals + 1).strip()) != null) {
        throw new BadInputException(name + " is given twice");
      }
    }
    return values;
  }

  /** Whether a variable is fixed. */
  public boolean fixes(int variable) {
    return !Double.isNaN(point[variable]);
  }

  /** The variables that are fixed, in order. */
  public int[] fixed() {
    return select(true);
  }

  /** The variables that stay free, in order. */
  public int[] free() {
    return select(false);
  }

  /** The variables of a scope that stay free. */
  public int[] free(int[] scope) {
    int[] free = new int[scope.length];
    int count = 0;
    for (int v : scope) {
      if (!fixes(v)) {
        free[count++] = v;
      }
    }
    return Arrays.copyOf(free, count);
  }

  /** A copy of a state in which the fixed finite variables have their given levels. */
  public int[] over(int[] state, Variables variables) {
    int[] result = state.clone();
    for (int v = 0; v < result.length; v++) {
      if (fixes(v) && variables.levels()[v] > 1) {
        result[v] = (int) point[v];
      }
    }
    return result;
  }

  private int[] select(boolean fixed) {
    int[] chosen = new int[point.length];
    int count = 0;
    for (int v = 0; v < point.length; v++) {
      if (fixes(v) == fixed) {
        chosen[count++] = v;
      }
    }
    return Arrays.copyOf(chosen, count);
  }
}
