package dev.jointly.internal.quadrature;

import dev.jointly.error.BadInputException;
import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.compatibility.Assembler;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.montecarlo.PopulationRunner;
import dev.jointly.internal.montecarlo.TargetDensity;
import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.symbolic.expression.Expression;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** The joint of conditionals in which some variables range over numbers. Thread-safe. */
public final class Integral {
  /**
   * A normalising constant.
   *
   * @param logMass the log of the integral of {@link #logKernel}
   * @param logZ −log p(y⁰)
   * @param error an estimate of the absolute error in {@code logZ}
   * @param exact whether closed forms and finite sums were all it took
   */
  public record Normaliser(
      double logMass, double logZ, double error, boolean exact, String backend) {}

  /**
   * Each free variable's margin, in their order: a finite one's probabilities, or else a mean and a
   * standard deviation.
   */
  public record Margins(Normaliser normaliser, double[][] values) {}

  /** A joint margin in row-major order, with the points along each axis; levels are indices. */
  public record Grid(Normaliser normaliser, List<double[]> points, double[] densities) {}

  /**
   * The joint margins of the pairs of finite variables that share a term.
   *
   * @param scopes each pair's variables, ascending, with the pairs in lexicographic order
   * @param tables each pair's probabilities, in row-major order
   */
  public record Pairs(Normaliser normaliser, List<int[]> scopes, List<double[]> tables) {}

  /** −E[log p] in nats, which is differential along continuous variables, with its error. */
  public record Entropy(double value, double error) {}

  /**
   * Independent draws.
   *
   * @param columns for each free variable, its coordinate in each draw
   * @param error an estimate of their distribution's distance from the joint, in total variation
   * @param exact whether closed forms and finite sums were all it took
   */
  public record Sample(double[][] columns, double error, boolean exact) {}

  /** A plan, with the model's variable behind each variable of its graph. */
  public record SumPlan(Plan plan, int[] variables) {}

  /** States this far below the bulk, in logs, cannot matter to Z. */
  static final double LOG_CUTOFF = 100;

  /** Particles need not find a mode with less of the mass than about this. */
  private static final double MIN_MODE_PROBABILITY = 1e-4;

  /** With more rounding than this, a large log Z could itself be made of rounding. */
  private static final double MAX_ROUNDING = 1e-3;

  private final CheckedJoint joint;
  private final double accuracy;
  private final boolean assumeProper;
  private volatile @Nullable Centring centring;

  private final PointDensity points;

  /**
   * Nothing is integrated yet.
   *
   * @param accuracy the error allowed in log Z
   * @param assumeProper whether moments are taken to exist where nothing says otherwise
   */
  public Integral(CheckedJoint joint, double accuracy, boolean assumeProper) {
    this.assumeProper = assumeProper;
    this.joint = joint;
    points = new PointDensity(joint, accuracy);
    this.accuracy = accuracy;
  }

  /** What is integrated. */
  public CheckedJoint joint() {
    return joint;
  }

  /** The log density at a point, up to {@link Normaliser#logMass}. */
  public double logKernel(double[] point, ContractionEngine engine) {
    PointDensity.Value value = points.at(centred(engine).density(), point);
    if (Double.isFinite(value.log())) {
      QuadratureEstimate.requirePrecision(
          value.rounding() - 1e-12 * Math.abs(value.log()), accuracy, "the log density");
    }
    return value.log();
  }

  /** The normalising constant. */
  public Normaliser normaliser(ContractionEngine untimed) {
    ContractionEngine engine = untimed.timed();
    MarginalisedDensity marginalised = centred(engine).marginalised();
    Quadrature quadrature = new Quadrature(marginalised, engine, LOG_CUTOFF);
    return normaliser(marginalised, quadrature.converge(quadrature.evaluator, accuracy), engine);
  }

  /** Every free variable's margin. */
  public Margins margins(ContractionEngine untimed) {
    MomentIntegrals integrals = momentIntegrals(untimed);
    MomentIntegrals.Result<Moments> result = integrals.margins();
    double[][] values = integrals.values(result);
    return new Margins(normaliser(result, integrals.engine()), values);
  }

  /** The same without log Z, and so at any reference point. */
  double[][] marginValues(ContractionEngine untimed) {
    MomentIntegrals integrals = momentIntegrals(untimed);
    return integrals.values(integrals.margins());
  }

  /**
   * Fails unless every free variable is shown to have a mean and a standard deviation.
   *
   * @throws NoAnswerException if one has none, or may have none
   */
  public void requireMoments(ContractionEngine engine) {
    momentIntegrals(engine).requireVariances();
  }

  /**
   * Log Z, the means of some statistics, and the covariance matrix of the first few, all from the
   * same nodes. Each is held to ten times the accuracy, relative to the spread of its statistics.
   *
   * @param statistics functions of the model's variables, in its own units. Any that are given,
   *     covariates and parameters too, take their given values.
   * @param covariances how many of the first statistics need their covariances
   * @throws NoAnswerException if a moment may not exist, or does not converge
   */
  public StatisticMoments moments(
      List<Expression> statistics, int covariances, ContractionEngine untimed) {
    Objects.checkFromToIndex(0, covariances, statistics.size());
    MomentIntegrals integrals = momentIntegrals(untimed);
    Density density = integrals.centring().density();
    MomentIntegrals.Result<StatisticFunctional> result =
        integrals.statistics(
            statistics.stream().map(statistic -> density.expand(statistic, joint.given())).toList(),
            covariances,
            List.of());
    return result.functional().moments(normaliser(result, integrals.engine()), result.converged());
  }

  /** The joint table of each two free finite variables that share a term. */
  public Pairs pairs(ContractionEngine untimed) {
    MomentIntegrals integrals = momentIntegrals(untimed);
    List<int[]> scopes = integrals.centring().density().finitePairs();
    MomentIntegrals.Result<StatisticFunctional> result = integrals.statistics(List.of(), 0, scopes);
    return new Pairs(
        normaliser(result, integrals.engine()),
        scopes,
        result.functional().tables(result.converged()));
  }

  /**
   * The entropy of the free variables: the log of the kernel's integral, less the mean log kernel.
   *
   * @throws NoAnswerException if that mean may not exist
   */
  public Entropy entropy(ContractionEngine untimed) {
    MomentIntegrals integrals = momentIntegrals(untimed);
    Density density = integrals.centring().density();
    List<Factor> tables = density.tables();
    MomentIntegrals.Result<StatisticFunctional> result =
        integrals.statistics(
            List.of(density.terms()), 0, tables.stream().map(Factor::variables).toList());
    Normaliser normaliser = normaliser(result, integrals.engine());
    StatisticMoments moments = result.functional().moments(normaliser, result.converged());
    List<double[]> marginals = result.functional().tables(result.converged());
    double entropy = normaliser.logMass() - moments.means()[0];
    for (int t = 0; t < tables.size(); t++) {
      entropy -= Expectations.mean(tables.get(t).logValues(), marginals.get(t));
    }
    return new Entropy(entropy, normaliser.error() + moments.meanErrors()[0]);
  }

  /**
   * The same joint given more values, with nothing checked again; empty if they are impossible.
   *
   * @param values these values, with the ones that are given already
   */
  public Optional<Integral> given(Given values, ContractionEngine engine) {
    Density centred = centred(engine).density();
    double[] point = mode(engine);
    Arrays.setAll(point, v -> values.fixes(v) ? values.point()[v] : point[v]);
    CheckedJoint conditioned = joint.given(values);
    Density start;
    try {
      start = centred.keepsEndpoints() ? centred.given(values, point) : conditioned.uncentred();
    } catch (NoJointException zeroOrInfinite) {
      if (points.at(centred, point).log() == Double.NEGATIVE_INFINITY) {
        return Optional.empty();
      }
      throw new NoAnswerException("the density is infinite or NaN at the given values");
    }
    if (!start.hasPossibleState(engine)) {
      return Optional.empty();
    }
    Integral conditional = new Integral(conditioned, accuracy, assumeProper);
    conditional.centring = Centring.of(conditioned, start, accuracy, engine);
    return Optional.of(conditional);
  }

  /** The highest mode that was found, in the model's units and with the given values in place. */
  double[] mode(ContractionEngine engine) {
    return centred(engine).mode(joint.given());
  }

  /** {@link Normaliser#logMass} alone, which does not depend on the reference point. */
  double logMass(ContractionEngine untimed) {
    ContractionEngine engine = untimed.timed();
    MarginalisedDensity marginalised = centred(engine).marginalised();
    Quadrature quadrature = new Quadrature(marginalised, engine, LOG_CUTOFF);
    Refinement.Converged converged = quadrature.converge(quadrature.evaluator, accuracy);
    QuadratureEstimate.requirePrecision(marginalised.error(converged), accuracy, "the log density");
    return converged.estimate().logZ() + marginalised.integrand().constant;
  }

  /** The joint margin of some free variables, at so many points along each continuous one. */
  public Grid grid(int[] kept, int points, ContractionEngine untimed) {
    ContractionEngine engine = untimed.timed();
    Density density = centred(engine).density();
    MarginalisedDensity marginalised = MarginalisedDensity.of(density, kept, engine);
    Quadrature quadrature = new Quadrature(marginalised, engine, LOG_CUTOFF);
    QuadratureEstimate bulk =
        quadrature.evaluator.evaluate(
            quadrature.converge(quadrature.evaluator, Math.max(accuracy, 1e-4)).estimate().nodes(),
            true);
    MarginGrid margin = new MarginGrid(quadrature.evaluator, kept, bulk, density.origin(), points);
    Refinement.Converged converged = quadrature.converge(margin, accuracy);
    QuadratureEstimate.requirePrecision(converged.estimate().rounding(), accuracy, "the densities");
    List<double[]> axes = new ArrayList<>();
    for (int k = 0; k < kept.length; k++) {
      double origin = density.origin()[kept[k]];
      axes.add(Arrays.stream(margin.points().get(k)).map(value -> value + origin).toArray());
    }
    return new Grid(
        normaliser(marginalised, converged, engine), axes, converged.estimate().values());
  }

  /** Independent draws of the free variables. */
  public Sample draw(int count, long seed, ContractionEngine untimed) {
    ContractionEngine engine = untimed.timed();
    return new ContinuousSampler(centred(engine), engine, count, seed).within(accuracy);
  }

  /** The density over the free variables, as a target for annealing. */
  public TargetDensity particles(ContractionEngine engine) {
    Centring centred = centred(engine);
    MarginalisedDensity marginalised = centred.marginalised();
    Quadrature quadrature = new Quadrature(marginalised, engine, LOG_CUTOFF);
    List<IntegrandPoint> starts =
        quadrature.massBound(quadrature.evaluator, MIN_MODE_PROBABILITY).starts();
    return new ContinuousParticles(
        new Centring(centred.density(), marginalised.withModesFrom(starts)),
        () -> PopulationRunner.checkLimits(engine.context()));
  }

  /**
   * The normalising constant, from an estimate of the log of the integral of {@link #particles}.
   */
  public Normaliser normaliser(double logMassEstimate, ContractionEngine engine) {
    double[] none = {};
    QuadratureEstimate estimate =
        new QuadratureEstimate(new Nodes[0], logMassEstimate, 0, "", new double[0][], none, none);
    return normaliser(
        centred(engine).marginalised(), new Refinement.Converged(estimate, 0), engine);
  }

  /** The plan of one sum, at about the number of nodes that the answer will need. */
  public SumPlan plan(Goal goal, ContractionEngine engine) {
    MarginalisedDensity marginalised = centred(engine).marginalised();
    Quadrature quadrature = new Quadrature(marginalised, engine, LOG_CUTOFF);
    return new SumPlan(
        quadrature.evaluator.plan(quadrature.typicalNodes(accuracy), goal),
        marginalised.integrand().active);
  }

  /**
   * Σ log g_j(y⁰_j | y⁰_−j), if the joint has those conditionals and their blocks do not overlap.
   */
  public OptionalDouble logDensitiesAtReference(ContractionEngine engine) {
    return ReferenceDensities.sum(joint, centred(engine).density(), engine);
  }

  private MomentIntegrals momentIntegrals(ContractionEngine untimed) {
    ContractionEngine engine = untimed.timed();
    return new MomentIntegrals(centred(engine), accuracy, assumeProper, engine);
  }

  private Centring centred(ContractionEngine engine) {
    Centring known = centring;
    if (known == null) {
      known = Centring.of(joint, joint.uncentred(), accuracy, engine);
      centring = known;
    }
    return known;
  }

  private Normaliser normaliser(MomentIntegrals.Result<?> result, ContractionEngine engine) {
    return normaliser(result.marginalised(), result.converged(), engine);
  }

  private Normaliser normaliser(
      MarginalisedDensity marginalised, Refinement.Converged converged, ContractionEngine engine) {
    Density density = centred(engine).density();
    double logMass = converged.estimate().logZ() + marginalised.integrand().constant;
    if (logMass == Double.NEGATIVE_INFINITY) {
      throw Assembler.impossible(density.variables(), joint.given());
    }
    PointDensity.Value atReference = points.at(density, joint.reference());
    if (!Double.isFinite(atReference.log())) {
      throw new BadInputException(
          "the density is 0 or infinite at the reference point, so log Z is not finite; choose a"
              + " 'reference' inside the range of each variable");
    }
    double logZ = logMass - atReference.log();
    double error = marginalised.error(converged);
    double relativeAllowance = 1e-12 * (1 + Math.abs(logZ));
    boolean tooLarge =
        error > Math.max(accuracy, Math.min(MAX_ROUNDING, relativeAllowance))
            || atReference.rounding() > Math.max(accuracy, relativeAllowance);
    error += 4 * atReference.rounding() + Math.ulp(logZ);
    if (tooLarge) {
      throw new NoAnswerException(
          Message.of(
              "rounding leaves an error of about %s in log Z, since the model's terms are large and"
                  + " cancel; %s can allow it",
              Amounts.count(1.1 * error), Remedy.LOOSEN_ACCURACY));
    }
    return new Normaliser(
        logMass,
        logZ,
        error,
        marginalised.integrand().axes.isEmpty(),
        converged.estimate().backend());
  }
}
