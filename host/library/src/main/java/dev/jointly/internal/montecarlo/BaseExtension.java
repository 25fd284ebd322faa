package dev.jointly.internal.montecarlo;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Adds components to a base distribution, where it misses some states. */
public final class BaseExtension {
  /** A sweep's cost grows with their number. */
  static final int MAX_COMPONENTS = 48;

  private static final int MAX_FITS = 24;

  /** What a new component must add to its state's log density. */
  private static final double MIN_LOG_DENSITY_GAIN = 1;

  private BaseExtension() {}

  /**
   * The components, and then one more for each mode among the states.
   *
   * @param states the most pressing first
   * @param fit makes a component about a state
   */
  public static <C extends BaseComponent> List<C> extend(
      List<C> components, List<double[]> states, Function<double[], C> fit) {
    List<C> all = new ArrayList<>(components);
    List<double[]> left = new ArrayList<>(states);
    for (int fits = 0; fits < MAX_FITS && all.size() < MAX_COMPONENTS && !left.isEmpty(); fits++) {
      double[] state = left.removeFirst();
      C component = fit.apply(state);
      if (component.logDensity(state) > maxLogDensity(all, state) + MIN_LOG_DENSITY_GAIN) {
        all.add(component);
        // The others of this mode go to the back, so that they use up no fits.
        Map<Boolean, List<double[]>> byFit =
            left.stream()
                .collect(
                    Collectors.partitioningBy(other ->
                        component.logDensity(other)
                            > maxLogDensity(components, other) + MIN_LOG_DENSITY_GAIN));
        left = new ArrayList<>(byFit.getOrDefault(false, List.of()));
        left.addAll(byFit.getOrDefault(true, List.of()));
      }
    }
    return all;
  }

  private static double maxLogDensity(List<? extends BaseComponent> components, double[] state) {
    return components.stream()
        .mapToDouble(component -> component.logDensity(state))
        .max()
        .orElseThrow();
  }
}
