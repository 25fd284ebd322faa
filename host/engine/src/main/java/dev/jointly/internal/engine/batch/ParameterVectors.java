package dev.jointly.internal.engine.batch;

import dev.jointly.internal.engine.graph.SufficientStatistics;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Members whose log values are offset + Xθ. */
final class ParameterVectors implements Members {
  final double[] logZ;

  private final double[] offset;
  private final SufficientStatistics x;
  private final double[][] thetas;
  private final double @Nullable [][] gradients;

  /** Whether θ is the log values themselves, so that neither X nor X′ need be applied. */
  private final boolean direct;

  ParameterVectors(
      double[] offset, SufficientStatistics x, double[][] thetas, double @Nullable [][] gradients) {
    this.offset = offset;
    this.x = x;
    this.thetas = thetas;
    this.gradients = gradients;
    logZ = new double[thetas.length];
    direct = x.isIdentity() && Arrays.stream(offset).allMatch(value -> value == 0);
  }

  @Override
  public int count() {
    return thetas.length;
  }

  @Override
  public double[] logValues(int member, double[] buffer) {
    // Even a direct θ is copied, since a stream from memory is faster than the gather's jumps.
    System.arraycopy(direct ? thetas[member] : offset, 0, buffer, 0, buffer.length);
    if (!direct) {
      x.addLogValues(thetas[member], buffer);
    }
    return buffer;
  }

  @Override
  public double[] zeros(int member, double[] buffer) {
    return direct && gradients != null
        ? new double[buffer.length]
        : Members.super.zeros(member, buffer);
  }

  @Override
  public void accept(int member, double value, double[] marginals) {
    logZ[member] = value;
    if (gradients != null) {
      gradients[member] = direct ? marginals : x.means(marginals);
    }
  }

  @Override
  public boolean accumulates() {
    return false;
  }
}
