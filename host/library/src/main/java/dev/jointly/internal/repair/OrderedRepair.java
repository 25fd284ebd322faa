package dev.jointly.internal.repair;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.internal.compatibility.Checker;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.compatibility.LogKernel;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.integrability.Propriety;
import dev.jointly.internal.integrability.Tail;
import dev.jointly.internal.integrability.TailRegulariser;
import dev.jointly.internal.integrability.Validity;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.quadrature.CentralPoint;
import dev.jointly.internal.repair.JointWriter.ExtraTerm;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.internal.symbolic.expression.Rewrite;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.repair.Repair;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Replaces a model's conditionals by those of Theorem 1's joint for an order of trust. If that has
 * no finite integral, the densities at the reference point get lighter tails.
 */
final class OrderedRepair {
  /** Powers of a variable that lies this far from 0 would lose digits when multiplied out. */
  private static final double MIN_SHIFT = 1e4;

  /** In each variable's distance from the origin. */
  private final Expanded model;

  private final double[] origin;
  private final double[] centre;
  private final ReadableTerms readable;
  private final Variables variables;
  private final int[] order;

  /** The centre, measured from the origin. */
  private final double[] point;

  private final JointWriter writer;
  private final List<ExtraTerm> extras = new ArrayList<>();

  /** The variables of the blocks, the most trusted first. */
  private final int[] modelled;

  private OrderedRepair(Expanded stated, int[] order) {
    this.order = order;
    variables = stated.variables();
    centre = CentralPoint.of(stated, Given.none(variables));
    origin =
        IntStream.range(0, centre.length)
            .mapToDouble(v ->
                variables.get(v).domain().equals(Range.REAL) && Math.abs(centre[v]) >= MIN_SHIFT
                    ? Math.rint(centre[v])
                    : 0)
            .toArray();
    model =
        Arrays.stream(origin).allMatch(at -> at == 0)
            ? stated
            : Expanded.of(stated.set().shifted(origin));
    point = IntStream.range(0, centre.length).mapToDouble(v -> centre[v] - origin[v]).toArray();
    readable = new ReadableTerms(variables, origin);
    writer = new JointWriter(model, origin);
    modelled = Arrays.stream(order).flatMap(c -> Arrays.stream(block(c))).distinct().toArray();
  }

  /** See {@link Repairs#ordered}. */
  static Repair of(ConditionalSet set, List<String> trusted, Map<String, String> bases) {
    int[] order = LogKernel.order(set, trusted);
    Expanded model = Expanded.of(set);
    if (model.hasParameters()) {
      throw new BadInputException(
          "a repair needs numbers, but this model has free parameters; check lists the constraints"
              + " on them");
    }
    for (Conditional conditional : set.conditionals()) {
      if (conditional.form() == Conditional.Form.LAMBDA && !conditional.pending().isEmpty()) {
        throw new NoAnswerException(
            conditional.origin() + " is Java code over numbers, which a model file cannot hold");
      }
    }
    Validity.require(set, model.algebra(), model.terms()).ifPresent(OrderedRepair::refuse);
    if (bases.isEmpty()
        && Checker.check(set, Compatibility.DEFAULT_TOLERANCE).verdict()
            == Compatibility.Verdict.COMPATIBLE) {
      return new JointWriter(model)
          .unchanged()
          .finish("The conditionals were compatible already.", Map.of());
    }
    for (Conditional conditional : set.conditionals()) {
      if (conditional.marginalOver().length > 0) {
        throw new NoAnswerException(
            conditional.origin()
                + " has marginal_over, but --order needs full conditionals; try --nearest");
      }
    }
    return new OrderedRepair(model, order).repair(bases);
  }

  private static void refuse(String reason) {
    throw new NoAnswerException(
        "a repair needs conditionals that are distributions, but " + reason);
  }

  private int[] block(int conditional) {
    return model.set().conditionals().get(conditional).block();
  }

  private Repair repair(Map<String, String> bases) {
    LogKernel kernel = LogKernel.of(model, order, point);
    for (Map.Entry<String, String> base : bases.entrySet()) {
      kernel = withBaseDensity(kernel, variables.indexOf(base.getKey()), base.getValue());
    }
    Polynomial whole =
        kernel
            .terms()
            .plus(model.algebra().expand(new Sum(extras.stream().map(ExtraTerm::log).toList())));
    Propriety integral = Propriety.of(whole, kernel.tables(), model.algebra(), modelled);
    if (integral.verdict() != Propriety.Verdict.PROPER) {
      boolean diverges = integral.verdict() == Propriety.Verdict.IMPROPER;
      if (!bases.isEmpty()) {
        String advice = ". Give a base with lighter tails, or leave --base out to have one chosen.";
        throw diverges
            ? new NoJointException(
                "With that base the integral diverges: " + integral.reason() + advice)
            : new NoAnswerException(
                "With that base the integral is undecided: " + integral.reason() + advice);
      }
      addTails(kernel, diverges, integral.reason());
    }
    int[] nonCovariates =
        IntStream.range(0, point.length).filter(v -> !variables.get(v).covariate()).toArray();
    return writer
        .conditionalsOf(kernel, extras)
        .finish(
            "The conditionals of one joint, which trusts the originals in the order "
                + Words.list(variables.names(modelled))
                + ".",
            variables.values(nonCovariates, centre));
  }

  /** Takes a variable's log density at the reference point out of the kernel, for a formula. */
  private LogKernel withBaseDensity(LogKernel kernel, int variable, String formula) {
    String place = "--base " + variables.get(variable).name() + ": ";
    if (Tables.indexOf(modelled, variable) < 0) {
      throw new BadInputException(place + "that variable has no conditional");
    }
    Expression base;
    try {
      base = ExpressionParser.parse(formula, variables);
      base =
          Arrays.stream(base.variables()).allMatch(v -> origin[v] == 0)
              ? base
              : Rewrite.shift(base, v -> origin[v]);
    } catch (BadInputException e) {
      throw new BadInputException(place + e.getMessage());
    }
    IntPredicate held = v -> v != variable && !variables.get(v).covariate();
    int[] others = Arrays.stream(base.variables()).filter(held).toArray();
    if (others.length > 0) {
      throw new BadInputException(
          place
              + "the other variables are at the reference point, so it cannot depend on "
              + Words.list(variables.names(others)));
    }
    int[] block = {variable};
    Conditional alone =
        new Conditional(
            block,
            new int[0],
            Conditional.Form.FORMULA,
            List.of(),
            List.of(base),
            place + "the density");
    Validity.require(
            new ConditionalSet(variables, List.of(alone), Given.none(variables)),
            model.algebra(),
            List.of(model.algebra().expand(base, block)))
        .ifPresent(OrderedRepair::refuse);
    extras.add(
        new ExtraTerm(
            variable, base, "Its log density at the reference point is now the one supplied."));
    int[] state = new Given(point).over(new int[point.length], variables);
    List<Factor> tables = new ArrayList<>();
    for (Factor table : kernel.tables()) {
      if (Tables.indexOf(table.variables(), variable) >= 0) {
        tables.add(
            Tables.restrict(
                table,
                Arrays.stream(table.variables()).filter(held.negate()).toArray(),
                state,
                variables.levels()));
      }
    }
    if (!tables.stream().allMatch(ReadableTerms::isExpandable)) {
      throw new NoAnswerException(
          place
              + "its density at the reference point has zeros, or too many cells, to be replaced");
    }
    Predicate<Term> own = term -> term.monomial().mentions(v -> v == variable);
    Polynomial old =
        model
            .algebra()
            .fix(kernel.terms().only(own), v -> held.test(v) ? point[v] : Double.NaN)
            .only(own);
    Polynomial removed = old.plus(readable.of(Polynomial.ZERO, tables));
    return new LogKernel(kernel.terms().plus(removed.times(-1)).significant(), kernel.tables());
  }

  private void addTails(LogKernel kernel, boolean diverges, String reason) {
    List<Tail> tails =
        TailRegulariser.find(
                kernel.terms(),
                kernel.tables(),
                model.algebra(),
                modelled,
                block(order[0]).length,
                point)
            .orElseThrow(() ->
                new NoAnswerException(
                    "no tail was proved to make the integral finite: "
                        + reason
                        + ". Try another --order, or supply a density with --base."));
    for (Tail tail : tails) {
      String name = variables.get(tail.variable()).name();
      writer.cost("tail", name, tail.coefficient());
      writer.cost("tail_threshold", name, tail.threshold());
      String note =
          "The tail exp(%s) is there because without %s the integral %s; %s."
              .formatted(
                  readable.text(tail.log()),
                  tails.size() == 1 ? "it" : "the tails",
                  diverges ? "diverges" : "could not be proved finite",
                  tail.threshold() == 0
                      ? "a far smaller coefficient would do, but would leave the mass far from the"
                          + " centre or widely spread"
                      : "it is proved finite from a coefficient of "
                          + Words.number(tail.threshold())
                          + " up");
      extras.add(new ExtraTerm(tail.variable(), tail.log(), note));
    }
  }
}
