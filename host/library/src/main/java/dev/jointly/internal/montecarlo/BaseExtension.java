package dev.jointly.internal.montecarlo;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.Collectors;

/** Adds components to a base distribution, where it misses some states. */
public final class BaseExtension {
  /** A sweep's cost grows with their number. */
  static final int MAX_COMPONENTS = 48;

  private static final int MAX_FITS = 24;

  /** What a new component must add to its state's log density. */
  private static final double GAIN = 1;

  private BaseExtension() {}

  /**
   * The components, and then one more for each mode among the states.
   *
   * @param states the most pressing first
   * @param fit makes a component about a state
   */
  public static <C> List<C> extend(
      List<C> components,
      List<double[]> states,
      Function<double[], C> fit,
      ToDoubleBiFunction<C, double[]> logDensity) {
    List<C> all = new ArrayList<>(components);
    List<double[]> left = new ArrayList<>(states);
    for (int fits = 0; fits < MAX_FITS && all.size() < MAX_COMPONENTS && !left.isEmpty(); fits++) {
      double[] state = left.removeFirst();
      C component = fit.apply(state);
      if (logDensity.applyAsDouble(component, state) > best(all, state, logDensity) + GAIN) {
        all.add(component);
        // The others of this mode go to the back, so that they use up no fits.
        Map<Boolean, List<double[]>> byFit =
            left.stream()
                .collect(
                    Collectors.partitioningBy(other ->
                        logDensity.applyAsDouble(component, other)
                            > best(components, other, logDensity) + GAIN));
        left = new ArrayList<>(byFit.getOrDefault(false, List.of()));
        left.addAll(byFit.getOrDefault(true, List.of()));
      }
    }
    return all;
  }

  private static <C> double best(
      List<C> components, double[] state, ToDoubleBiFunction<C, double[]> logDensity) {
    return components.stream()
        .mapToDouble(component -> logDensity.applyAsDouble(component, state))
        .max()
        .orElseThrow();
  }
}
