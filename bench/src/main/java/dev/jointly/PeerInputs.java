package dev.jointly;

import dev.jointly.internal.compatibility.Assembly;
import dev.jointly.oddsratio.Compatibility;
import java.util.List;
import java.util.Map;

/** In the library's package, since peers need the factor graph, which the API does not show. */
public final class PeerInputs {
  private PeerInputs() {}

  /** A finite model's one joint, unnormalised. */
  public static Assembly assemble(Model model) {
    return model.assemble(List.of(), Map.of(), Compatibility.DEFAULT_TOLERANCE);
  }
}
