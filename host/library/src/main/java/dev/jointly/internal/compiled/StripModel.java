package dev.jointly.internal.compiled;

import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.internal.engine.strip.Strip;
import dev.jointly.internal.engine.strip.StripSum;
import dev.jointly.internal.model.Lattice;
import dev.jointly.internal.model.Memo;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The log-partition function of a long homogeneous lattice.
 *
 * @param general the same function site by site, for whatever the strip has no answer to
 */
public record StripModel(Lattice lattice, Memo<LogPartition> general, ContractionEngine engine)
    implements LogPartition {
  /** A batch of narrower strips is quicker with its members in the vector lanes. */
  private static final int MIN_WIDTH_ALONE = 8;

  /** A gradient takes about so many times as long as log Z. */
  private static final double GRADIENT_COST = 10;

  @Override
  public List<String> parameterNames() {
    return lattice.coefficients().stream().map(Lattice.Coefficient::name).toList();
  }

  @Override
  public double[] parameters() {
    return lattice.coefficients().stream().mapToDouble(own -> own.at(0)).toArray();
  }

  @Override
  public Evaluation evaluate(double[] theta, boolean gradient) {
    return StripSum.plan(lattice.strip(theta), engine)
        .flatMap(sum -> evaluate(sum, gradient, engine.progress(sum.choice().predicted())))
        .orElseGet(() -> general.get().evaluate(theta, gradient));
  }

  private Optional<Evaluation> evaluate(StripSum sum, boolean gradient, DoubleConsumer progress) {
    return gradient
        ? sum.means(progress)
            .map(at -> new Evaluation(at.logZ(), gradient(at), at.error(), at.backend()))
        : sum.logZ(progress)
            .map(at -> new Evaluation(at.logZ(), new double[0], at.error(), at.backend()));
  }

  /** The chain rule. The strip at a unit vector holds the derivatives of its coefficients. */
  private double[] gradient(StripSum.Means means) {
    double[] gradient = new double[lattice.coefficients().size()];
    for (int k = 0; k < gradient.length; k++) {
      double[] unit = new double[gradient.length];
      unit[k] = 1;
      Strip slopes = lattice.strip(unit);
      gradient[k] =
          slopes.across() * means.across()
              + slopes.along() * means.along()
              + slopes.ends() * means.ends();
      for (int row = 0; row < slopes.width(); row++) {
        gradient[k] += slopes.fields()[row] * means.fields()[row];
      }
    }
    return gradient;
  }

  @Override
  public double[][] hessian(double[] theta) {
    return general.get().hessian(theta);
  }

  @Override
  public double[] logZ(double[][] thetas, double @Nullable [][] gradients) {
    Optional<StripSum> typical =
        Scheduler.forBatch(
            thetas.length, () -> StripSum.planAhead(lattice.strip(new double[3]), engine));
    if (typical.isEmpty() || typical.get().strip().width() < MIN_WIDTH_ALONE) {
      return general.get().logZ(thetas, gradients);
    }
    return Scheduler.forBatch(thetas.length, () -> oneByOne(typical.get(), thetas, gradients));
  }

  private double[] oneByOne(StripSum typical, double[][] thetas, double @Nullable [][] gradients) {
    double seconds =
        typical.choice().repeated() * thetas.length * (gradients == null ? 1 : GRADIENT_COST);
    ExecutionContext context = engine.timed().context();
    context.deadline().admit("a batch of " + thetas.length + " sums", seconds);
    DoubleConsumer listener = engine.progress(seconds);
    double[] values = new double[thetas.length];
    for (int row = 0; row < thetas.length; row++) {
      context.checkLimits("the batch");
      double[] theta = thetas[row];
      int done = row;
      DoubleConsumer progress = share -> listener.accept((done + share) / thetas.length);
      Evaluation at =
          StripSum.plan(lattice.strip(theta), engine)
              .flatMap(sum -> evaluate(sum, gradients != null, progress))
              .orElseGet(() -> general.get().evaluate(theta, gradients != null));
      values[row] = at.logZ();
      if (gradients != null) {
        gradients[row] = at.gradient();
      }
    }
    return values;
  }
}
