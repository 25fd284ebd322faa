package dev.jointly.internal.engine.plan;

import dev.jointly.kernels.Transfer;
import java.util.List;

/**
 * A run of a site-by-site sweep, through which the table keeps its shape.
 *
 * @param levels the length of each axis, fastest first
 */
public record SiteUpdates(int[] levels, List<Site> sites) {
  /**
   * Multiplies by some factors, and passes an axis to its next variable.
   *
   * @param control the axis of a further variable that the factors have, or {@link Transfer#NONE}
   * @param variables the control's variable if there is one; the next variable, unless the axis
   *     keeps its own and the matrices are diagonal; and the axis's own variable
   */
  public record Site(int axis, int control, int[] variables, int[] factors) {
    /** Whether the axis passes to another variable. */
    public boolean advances() {
      return variables.length == (control == Transfer.NONE ? 2 : 3);
    }
  }
}
