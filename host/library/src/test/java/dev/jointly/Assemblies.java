package dev.jointly;

import dev.jointly.internal.compatibility.Assembly;
import dev.jointly.oddsratio.Compatibility;
import java.util.List;
import java.util.Map;

/** Lets tests in other packages see a finite model's factor graph, which the API does not show. */
public final class Assemblies {
  private Assemblies() {}

  /** The model's one joint, unnormalised. */
  public static Assembly assemble(Model model) {
    return assemble(model, List.of(), Map.of());
  }

  /** The joint for an order of trust, conditioned on given values. */
  public static Assembly assemble(Model model, List<String> order, Map<String, String> given) {
    return model.assemble(order, given, Compatibility.DEFAULT_TOLERANCE);
  }
}
