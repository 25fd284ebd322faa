package dev.jointly;

import dev.jointly.internal.engine.graph.FactorGraph;
import java.util.List;
import java.util.Map;

/** In the library's package, since the API does not show a model's factor graph. */
public final class FactorGraphs {
  private FactorGraphs() {}

  /** The factor graph of a finite model's one joint. */
  public static FactorGraph of(Model model) {
    return model.assemble(List.of(), Map.of(), JointOptions.defaults().tolerance()).graph();
  }
}
