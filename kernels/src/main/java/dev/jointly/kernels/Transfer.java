package dev.jointly.kernels;

import java.util.List;

/**
 * A run of a transfer recursion, site by site, on a linear table whose axes have any numbers of
 * levels. Axis 0 varies fastest. A backend may reorder updates that commute.
 *
 * @param levels the length of each axis, from 2 to {@link #MAX_LEVELS}
 * @param updates one or more, in order
 */
public record Transfer(int[] levels, List<Update> updates) {
  /** The most levels of an axis. */
  public static final int MAX_LEVELS = 16;

  /** The control of an update that has none. */
  public static final int NONE = -1;

  /**
   * Multiplies every fibre along one axis by a square matrix, which the level w of another axis
   * chooses: {@code y[v] = Σᵤ matrices[(w·q + v)·q + u] · x[u]}, where the axis has q levels.
   *
   * @param control the other axis, or {@link #NONE} if there is one matrix
   */
  public record Update(int axis, int control, double[] matrices) {
    /** The control as a set of axes. */
    public long controlMask() {
      return control == NONE ? 0 : 1L << control;
    }
  }

  /** How many entries the table has. */
  public long size() {
    return stride(levels.length);
  }

  /** The distance between neighbouring levels of an axis. */
  public long stride(int axis) {
    long stride = 1;
    for (int faster = 0; faster < axis; faster++) {
      stride *= levels[faster];
    }
    return stride;
  }

  /** The update with each of its matrices transposed. */
  public Update transposed(Update update) {
    int q = levels[update.axis];
    double[] matrices = new double[update.matrices.length];
    for (int i = 0; i < matrices.length; i++) {
      matrices[i] = update.matrices[i / (q * q) * q * q + i % q * q + i / q % q];
    }
    return new Update(update.axis, update.control, matrices);
  }

  /** How many matrices an update has. */
  public int choices(Update update) {
    return update.control == NONE ? 1 : levels[update.control];
  }
}
