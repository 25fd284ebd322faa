package dev.jointly;

import dev.jointly.internal.io.GridFile;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.List;

/**
 * The joint margin of some variables.
 *
 * @param axes the variables, in the order asked for; one that ranges over numbers has its points as
 *     levels
 * @param probabilities in row-major order, the last axis running fastest; densities along
 *     continuous axes
 * @param logZ the normalising constant, from the same pass
 */
public record Grid(List<Variable> axes, double[] probabilities, LogZ logZ) {
  /** The length of each axis. */
  public int[] shape() {
    return axes.stream().mapToInt(axis -> axis.levelNames().size()).toArray();
  }

  /** Writes a {@code .csv} or {@code .npy} file, which appears whole or not at all. */
  public void write(Path file) {
    GridFile.write(file, axes, probabilities);
  }
}
