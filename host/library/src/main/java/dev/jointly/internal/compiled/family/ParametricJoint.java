package dev.jointly.internal.compiled.family;

import dev.jointly.error.BadInputException;
import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.compatibility.AssemblyConditions;
import dev.jointly.internal.compatibility.Checker;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.compatibility.SymbolicCheck;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A family's log Z(θ) = log ∫ exp K(y; θ) dy − K(y⁰; θ), with the given values in both. */
final class ParametricJoint implements CompiledFamily {
  /** How many members of a batch are held at once. */
  private static final int CHUNK = 1024;

  private final Variables variables;
  private final Given given;
  private final Integration settings;
  private final FreeParameters parameters;
  private final ParameterMap map;
  private final ParameterRegion region;
  private final LogMass mass;
  private final LogMass atReference;

  /** The integral over the conditioned variables too, if there are any. It must be finite. */
  private final Optional<LogMass> whole;

  private ParametricJoint(
      ConditionalSet family, Compatibility verdict, Given given, Integration settings) {
    this.given = given;
    this.settings = settings;
    variables = family.variables();
    parameters = new FreeParameters(variables, verdict);
    // Measured from y⁰, a joint whose mass is near y⁰ has small terms however far that is from 0.
    double[] reference = Expanded.reference(family);
    double[] origin = new double[variables.size()];
    for (int v : family.covered()) {
      origin[v] = variables.get(v).domain().equals(Range.REAL) ? reference[v] : 0;
    }
    double[] anchor = Vectors.add(reference, -1, origin);
    FamilyKernel kernel = FamilyKernel.of(family, parameters, origin, anchor);
    map =
        new ParameterMap(variables.size(), parameters.free(), parameters.determined())
            .then(kernel.naturalParameters());

    int[] data = Tables.without(IntStream.range(0, origin.length).toArray(), parameters.all());
    WeightedRows plain = WeightedRows.of(data, given.point());
    WeightedRows row = plain.map((v, _, cell) -> cell - origin[v]);
    int[] integrated = given.free(kernel.modelled());
    region = new ParameterRegion(family, kernel, plain, settings.assumeCompatible());
    mass = new LogMass(kernel, integrated, row, settings);
    WeightedRows filled = row.map((v, _, cell) -> Double.isNaN(cell) ? anchor[v] : cell);
    atReference = new LogMass(kernel, new int[0], filled, settings);
    whole =
        integrated.length == kernel.modelled().length || family.isFinite()
            ? Optional.empty()
            : Optional.of(new LogMass(kernel, kernel.modelled(), row, settings));
    requireAgreement();
  }

  static ParametricJoint of(ConditionalSet family, Given given, Integration settings) {
    Variables variables = family.variables();
    double[] point = given.point().clone();
    int[] all = FreeParameters.among(IntStream.range(0, point.length).toArray(), variables);
    IntStream.of(all).forEach(v -> point[v] = 1);
    Given setting = AssemblyConditions.setting(family, new Given(point));
    int[] uncovered = SymbolicCheck.uncovered(family, setting);
    if (family.conditionals().stream().anyMatch(c -> c.marginalOver().length > 0)) {
      throw new NoAnswerException("a family with a partial conditional cannot be compiled");
    }
    if (uncovered.length > 0) {
      throw new NoAnswerException(
          Message.of(
              "no conditional fixes the distribution of %s; add one, or pass %s",
              Words.list(variables.names(uncovered)), Remedy.FIX_VARIABLES));
    }
    IntStream.of(all).forEach(v -> setting.point()[v] = Double.NaN);
    // The constraints for all covariates come first, so that the parameters are those of a fit.
    try {
      Compatibility verdict = Checker.forFitting(family, settings.assumeCompatible());
      if (verdict.verdict() == Compatibility.Verdict.COMPATIBLE || setting.fixed().length == 0) {
        return new ParametricJoint(family, verdict, given, settings);
      }
    } catch (BadInputException invalid) {
      if (setting.fixed().length == 0) {
        throw invalid;
      }
    }
    ConditionalSet chosen = family.at(setting);
    Compatibility verdict =
        SymbolicCheck.oddsRatios(
            Expanded.of(chosen),
            setting,
            Compatibility.DEFAULT_TOLERANCE,
            settings.assumeCompatible());
    return new ParametricJoint(chosen, verdict, given, settings);
  }

  private void requireAgreement() {
    double[] solved = map.point(parameters());
    for (ParameterMap.Definition definition : parameters.determined()) {
      int v = definition.slot();
      if (!given.fixes(v)) {
        continue;
      }
      String name = variables.get(v).name();
      int[] unset = given.free(parameters.sources(v));
      if (unset.length > 0) {
        throw new BadInputException(
            "the constraints determine %s, so it is no free parameter; give %s"
                .formatted(name, Words.list(variables.names(unset))));
      }
      double size = definition.function().formula().magnitude(solved);
      if (!(Math.abs(solved[v] - given.point()[v]) <= Compatibility.DEFAULT_TOLERANCE * size)) {
        throw new NoJointException(
            "No joint exists: the conditionals agree only if %s is %s%s, but it is given as %s."
                .formatted(
                    name,
                    Range.REAL.text(solved[v]),
                    parameters.at(solved, v),
                    Range.REAL.text(given.point()[v])));
      }
    }
  }

  @Override
  public List<String> parameterNames() {
    return List.copyOf(variables.names(parameters.free()));
  }

  @Override
  public double[] parameters() {
    return IntStream.of(parameters.free()).mapToDouble(v -> given.point()[v]).toArray();
  }

  @Override
  public Map<String, String> determined() {
    return variables.values(
        Tables.without(parameters.all(), parameters.free()), map.point(parameters()));
  }

  @Override
  public Evaluation evaluate(double[] theta, boolean gradient) {
    Tape tape = start(theta, gradient ? Tape.Order.GRADIENT : Tape.Order.VALUE);
    mass.addTo(tape, 1, new double[0][]);
    return finish(tape);
  }

  @Override
  public double[][] hessian(double[] theta) {
    Tape tape = start(theta, Tape.Order.HESSIAN);
    double[][] hessian = new double[theta.length][theta.length];
    mass.addTo(tape, 1, hessian);
    finish(tape);
    for (int k = 0; k < theta.length; k++) {
      requireDerivatives(Vectors.add(hessian[k], 1, tape.hessian()[k]), tape);
      for (int l = 0; l < k; l++) {
        hessian[l][k] = hessian[k][l];
      }
    }
    return hessian;
  }

  @Override
  public double[] logZ(double[][] thetas, double @Nullable [][] gradients) {
    Tape.Order order = gradients == null ? Tape.Order.VALUE : Tape.Order.GRADIENT;
    double[] values = new double[thetas.length];
    for (int from = 0; from < thetas.length; from += CHUNK) {
      List<Tape> tapes = new ArrayList<>();
      for (int m = from; m < Math.min(from + CHUNK, thetas.length); m++) {
        tapes.add(start(thetas[m], order));
      }
      mass.addTo(tapes);
      for (int t = 0; t < tapes.size(); t++) {
        Evaluation found = finish(tapes.get(t));
        values[from + t] = found.logZ();
        if (gradients != null) {
          gradients[from + t] = found.gradient();
        }
      }
    }
    return values;
  }

  /** A tape that holds −K(y⁰), if θ has a joint. */
  private Tape start(double[] theta, Tape.Order order) {
    Tape tape = new Tape(map, theta, order);
    region.require(tape.point());
    whole.ifPresent(joint -> joint.requireFinite(tape.point()));
    atReference.addTo(tape, -1, new double[0][]);
    if (!Double.isFinite(tape.value())) {
      throw new BadInputException(
          "the density is 0 or infinite at the reference point%s, so log Z is not finite; choose a 'reference' and given values inside the range of each variable"
              .formatted(parameters.at(tape.point(), parameters.all())));
    }
    return tape;
  }

  private Evaluation finish(Tape tape) {
    double logZ = tape.value();
    if (logZ == Double.POSITIVE_INFINITY) {
      throw new NoAnswerException(
          "log Z is beyond the range of a double" + parameters.at(tape.point(), parameters.all()));
    }
    // A quadrature may use up the accuracy, and a large log Z is allowed its own rounding.
    if (!(tape.error() <= 2 * settings.accuracy() + 1e-12 * (1 + Math.abs(logZ)))
        || !Double.isFinite(logZ)) {
      throw new NoAnswerException(
          Message.of(
              "rounding leaves an error of about %s in log Z%s, since the model's terms are large"
                  + " and cancel; %s can allow it",
              Words.number(tape.error(), 2),
              parameters.at(tape.point(), parameters.all()),
              Remedy.LOOSEN_ACCURACY));
    }
    return new Evaluation(
        logZ, requireDerivatives(tape.gradient(), tape), tape.error(), tape.backend());
  }

  private double[] requireDerivatives(double[] derivatives, Tape tape) {
    if (!Double.isFinite(Vectors.largest(derivatives))) {
      int[] singular =
          IntStream.range(0, derivatives.length)
              .filter(k -> !Double.isFinite(derivatives[k]))
              .map(k -> parameters.free()[k])
              .toArray();
      throw new NoAnswerException(
          "log Z has no finite derivative" + parameters.at(tape.point(), singular));
    }
    return derivatives;
  }
}
