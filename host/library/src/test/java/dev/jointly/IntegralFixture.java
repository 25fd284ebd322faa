package dev.jointly;

import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.quadrature.Integral;
import java.util.List;
import java.util.Optional;

/** Gives tests in other packages a model's integral, and an engine to sum it on. */
public final class IntegralFixture implements AutoCloseable {
  private final Runner runner = new Runner(Settings.defaults(), Optional.empty());

  /** An engine with the default limits. */
  public ContractionEngine engine() {
    return runner.contractionEngine(ProgressListener.NONE);
  }

  /** The integral of a model's joint, at the default accuracy. */
  public static Integral integral(Model model, List<String> order) {
    ConditionalSet set = (ConditionalSet) model.specification();
    return new Integral(
        model.checkedJoint(set, JointOptions.defaults().withOrder(order)), 1e-9, false);
  }

  @Override
  public void close() {
    runner.close();
  }
}
