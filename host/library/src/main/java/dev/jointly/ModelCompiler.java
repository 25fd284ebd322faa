package dev.jointly;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.compatibility.Assembler;
import dev.jointly.internal.compatibility.AssemblyConditions;
import dev.jointly.internal.compatibility.Checker;
import dev.jointly.internal.compiled.AutoModelCompiler;
import dev.jointly.internal.compiled.FactorCompiler;
import dev.jointly.internal.compiled.LogPartition;
import dev.jointly.internal.compiled.PottsCompiler;
import dev.jointly.internal.compiled.StripModel;
import dev.jointly.internal.compiled.family.CompiledAutoModel;
import dev.jointly.internal.compiled.family.CompiledFamily;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.model.AutoLogistic;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.FactorProduct;
import dev.jointly.internal.model.Memo;
import dev.jointly.internal.model.Potts;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.oddsratio.Compatibility;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Checks a model and turns it into its log-partition function, by the route that suits its form.
 */
record ModelCompiler(JointOptions options, ContractionEngine engine) {
  CompiledModel compile(Model model) {
    return new CompiledModel(model, function(model), this);
  }

  private LogPartition function(Model model) {
    if (!options.order().isEmpty()) {
      throw new BadInputException(
          "the joint of an order of trust has other parameters than the model; repair the model"
              + " with that order, and use the result");
    }
    Checker.requireTolerance(options.tolerance());
    Given given = Given.of(model.specification().variables(), options.given());
    return switch (model.specification()) {
      case FactorProduct product ->
          FactorCompiler.compile(product, Assembler.withEvidence(product, given), engine);
      case AutoLogistic network -> {
        AssemblyConditions.requireOneJoint(model.check(options.tolerance()));
        Supplier<LogPartition> general = () -> AutoModelCompiler.compile(network, given, engine);
        yield options.given().isEmpty() && network.strip().isPresent()
            ? new StripModel(network.lattice().orElseThrow(), new Memo<>(general), engine)
            : general.get();
      }
      case Potts potts -> PottsCompiler.compile(potts, given, engine);
      case ConditionalSet set when set.network().isPresent() -> {
        // Its propriety is a matter of θ, but its slopes must be symmetric.
        Compatibility verdict = model.check(options.tolerance());
        if (verdict.verdict() == Compatibility.Verdict.INCOMPATIBLE) {
          AssemblyConditions.requireOneJoint(verdict);
        }
        yield CompiledAutoModel.of(set, this::family);
      }
      case ConditionalSet set -> family(set);
    };
  }

  private CompiledFamily family(ConditionalSet set) {
    return CompiledFamily.of(
        set,
        options.given(),
        options.accuracy(),
        options.assumeCompatible(),
        options.assumeProper(),
        engine);
  }

  /** What {@link Joint#logZ} says of a model at its own parameters, without a second finite sum. */
  LogZ describe(Model model, LogPartition function, LogPartition.Evaluation at, long start) {
    Map<String, String> given = new LinkedHashMap<>(function.determined());
    given.putAll(options.given());
    Distribution joint = Jointly.distribution(model, options.withGiven(given));
    return joint instanceof FiniteDistribution finite
        ? finite.logZ(at.logZ(), at.error(), at.backend(), start)
        : joint.normalise(engine).logZ();
  }
}
