package dev.jointly.internal.compatibility;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.LogSumExp;
import dev.jointly.internal.model.AutoLogistic;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.FactorProduct;
import dev.jointly.internal.model.LogKernelTable;
import dev.jointly.internal.model.Potts;
import dev.jointly.internal.model.Specification;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.Tabulator;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Decomposition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Chen's decomposition of one conditional, evaluated from its log kernel. */
public final class OddsRatioDecomposition extends Decomposition {
  /** The most states of a block over which a formula is normalised. */
  private static final int MAX_BLOCK_STATES = 1 << 16;

  private final Variables variables;
  private final Conditional conditional;
  private final double[] reference;

  private OddsRatioDecomposition(Variables variables, Conditional conditional, double[] reference) {
    this.variables = variables;
    this.conditional = conditional;
    this.reference = reference;
  }

  /** The parts of each conditional, in model order, with every covariate and parameter set. */
  public static List<Decomposition> of(Specification model, Map<String, String> covariates) {
    Variables variables = model.variables();
    Given setting = Given.of(variables, covariates);
    for (int v = 0; v < variables.size(); v++) {
      if (setting.fixes(v) != variables.get(v).covariate()) {
        throw new BadInputException(
            variables.get(v).name()
                + (setting.fixes(v)
                    ? " is not a covariate"
                    : " is a covariate or a parameter, and needs a value"));
      }
    }
    return switch (model) {
      case AutoLogistic network ->
          each(variables, network.conditionals(), Variables.point(network.reference()));
      case Potts potts -> each(variables, potts.conditionals(), Variables.point(potts.reference()));
      case ConditionalSet set -> {
        ConditionalSet chosen = set.at(setting);
        double[] reference = Expanded.reference(chosen);
        Arrays.stream(setting.fixed()).forEach(v -> reference[v] = setting.point()[v]);
        yield each(variables, chosen.conditionals(), reference);
      }
      case FactorProduct _ ->
          throw new BadInputException("a UAI model states a joint, and has no conditionals");
    };
  }

  private static List<Decomposition> each(
      Variables variables, List<Conditional> conditionals, double[] reference) {
    return conditionals.stream()
        .<Decomposition>map(c -> new OddsRatioDecomposition(variables, c, reference))
        .toList();
  }

  @Override
  public List<String> block() {
    return variables.names(conditional.block());
  }

  @Override
  public double logOddsRatio(Map<String, String> levels) {
    double[] state = moved(levels);
    double[] blockMoved = reference.clone();
    double[] othersMoved = state.clone();
    for (int v : conditional.block()) {
      blockMoved[v] = state[v];
      othersMoved[v] = reference[v];
    }
    double ratio =
        (logKernel(state) - logKernel(othersMoved))
            - (logKernel(blockMoved) - logKernel(reference));
    if (Double.isNaN(ratio) || ratio == Double.POSITIVE_INFINITY) {
      throw new NoAnswerException(
          "the odds ratio at " + Variables.describe(levels) + " divides by a probability of 0");
    }
    return ratio;
  }

  @Override
  public double logKernelAtReference(Map<String, String> values) {
    for (String name : values.keySet()) {
      if (Tables.indexOf(conditional.block(), variables.indexOf(name)) < 0) {
        throw new BadInputException(name + " is not in the block of " + conditional.origin());
      }
    }
    double base = logKernel(reference);
    if (!Double.isFinite(base)) {
      throw new NoAnswerException(
          conditional.origin() + " is 0, infinite or NaN at the reference point");
    }
    return logKernel(moved(values)) - base;
  }

  @Override
  public double[] logDensityAtReference() {
    if (Arrays.stream(conditional.block()).anyMatch(v -> !variables.get(v).isFinite())) {
      throw new NoAnswerException(
          "the values of %s cannot be listed; use logKernelAtReference"
              .formatted(Words.list(block())));
    }
    if (!canNormalise(conditional, conditional.block(), variables.levels())) {
      throw new NoAnswerException(
          "%s have more than %s states together, too many to list"
              .formatted(Words.list(block()), MAX_BLOCK_STATES));
    }
    List<LogKernelTable> pieces = new ArrayList<>(conditional.pieces());
    if (!conditional.pending().isEmpty()) {
      Given others = new Given(reference.clone());
      Arrays.stream(conditional.block()).forEach(v -> others.point()[v] = Double.NaN);
      pieces.add(
          new Tabulator(variables, others)
              .tabulate(new Sum(conditional.pending()), conditional.origin()));
    }
    return density(
            conditional.with(pieces), conditional.block(), state(reference), variables.levels())
        .logValues();
  }

  private double[] moved(Map<String, String> values) {
    Given given = Given.of(variables, values);
    double[] point = reference.clone();
    for (int v : given.fixed()) {
      if (variables.get(v).covariate()) {
        throw new BadInputException(
            variables.get(v).name() + " is a covariate, which is set when decomposing");
      }
      point[v] = given.point()[v];
    }
    return point;
  }

  private int[] state(double[] point) {
    return new Given(point).over(new int[point.length], variables);
  }

  private double logKernel(double[] point) {
    return conditional.logKernel(state(point), variables.levels())
        + new Sum(conditional.pending()).at(point);
  }

  static boolean canNormalise(Conditional conditional, int[] scope, int[] levels) {
    return conditional.isTable() || Tables.cells(scope, levels) <= MAX_BLOCK_STATES;
  }

  /** The normalised log density of some of a block's variables, with all others at a state. */
  static Factor density(Conditional conditional, int[] scope, int[] state, int[] levels) {
    Factor density = Tables.zeros(scope, levels);
    for (LogKernelTable piece : conditional.pieces()) {
      Tables.add(density, 1, piece.table(), scope, state, levels);
    }
    return new Factor(density.variables(), LogSumExp.logSoftmax(density.logValues()));
  }
}
