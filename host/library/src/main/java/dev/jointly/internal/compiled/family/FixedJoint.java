package dev.jointly.internal.compiled.family;

import dev.jointly.internal.compatibility.Assembler;
import dev.jointly.internal.compatibility.Assembly;
import dev.jointly.internal.compatibility.Checker;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.quadrature.CheckedJoint;
import dev.jointly.internal.quadrature.Integral;
import dev.jointly.oddsratio.Compatibility;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** A model with no parameters, whose log Z is summed or integrated as that of any joint is. */
record FixedJoint(Supplier<Evaluation> logZ) implements CompiledFamily {
  static FixedJoint of(ConditionalSet set, Map<String, String> given, Integration settings) {
    double tolerance = Compatibility.DEFAULT_TOLERANCE;
    ContractionEngine engine = settings.engine();
    if (set.isFinite()) {
      Assembly joint =
          Assembler.assemble(set, List.of(), given, tolerance, () -> Checker.check(set, tolerance));
      return new FixedJoint(() -> {
        Engine.Answer answer = engine.run(engine.plan(joint.graph(), Goal.LOG_Z));
        if (answer.sums().logZ() == Double.NEGATIVE_INFINITY) {
          throw Assembler.impossible(set.variables(), joint.given());
        }
        return new Evaluation(
            answer.sums().logZ(), new double[0], answer.error(), answer.backend());
      });
    }
    CheckedJoint joint =
        CheckedJoint.of(
            set,
            List.of(),
            Given.of(set.variables(), given),
            tolerance,
            settings.assumeCompatible(),
            settings.assumeProper());
    Integral integral = new Integral(joint, settings.accuracy(), settings.assumeProper());
    return new FixedJoint(() -> {
      Integral.Normaliser found = integral.normaliser(engine);
      return new Evaluation(found.logZ(), new double[0], found.error(), found.backend());
    });
  }

  @Override
  public List<String> parameterNames() {
    return List.of();
  }

  @Override
  public double[] parameters() {
    return new double[0];
  }

  @Override
  public Evaluation evaluate(double[] theta, boolean gradient) {
    return logZ.get();
  }

  @Override
  public double[][] hessian(double[] theta) {
    return new double[0][];
  }
}
