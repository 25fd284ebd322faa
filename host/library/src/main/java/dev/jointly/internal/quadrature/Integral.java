package dev.jointly.internal.quadrature;

import dev.jointly.error.BadInputException;
import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.compatibility.Assembler;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.montecarlo.Population;
import dev.jointly.internal.quadrature.univariate.LogGammaRemainder;
import dev.jointly.internal.quadrature.univariate.Nodes;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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
   * Independent draws.
   *
   * @param columns for each free variable, its coordinate in each draw
   * @param error an estimate of their distribution's distance from the joint, in total variation
   * @param exact whether closed forms and finite sums were all it took
   */
  public record Sample(double[][] columns, double error, boolean exact) {}

  /** A plan, with the model's variable behind each variable of its graph. */
  public record SumPlan(Plan plan, int[] variables) {}

  /** States this far below the bulk, in logs, cannot matter to Z; moments reach further. */
  static final double LOG_CUTOFF = 100;

  private static final double MOMENT_LOG_CUTOFF = 700;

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
      requirePrecision(value.rounding() - 1e-12 * Math.abs(value.log()), "the log density");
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
    ContractionEngine engine = untimed.timed();
    Centring centred = centred(engine);
    Quadrature quadrature = new Quadrature(centred.marginalised(), engine, MOMENT_LOG_CUTOFF);
    Moments moments = new Moments(quadrature.evaluator, centred.marginalised().blocks());
    MassBound massBound = quadrature.massBound(moments, accuracy);
    requireMoments(centred.marginalised(), moments, massBound);
    Refinement.Converged converged = quadrature.converge(moments, accuracy, massBound);
    int[] free = joint.given().free();
    double[][] values = new double[free.length][];
    // No answer can be finer than the doubles near a mean are.
    double inherent = 0;
    for (int i = 0; i < free.length; i++) {
      values[i] = moments.of(free[i], converged.estimate());
      values[i][0] += centred.density().origin()[free[i]];
      boolean continuous =
          centred
              .marginalised()
              .integrand()
              .axis(free[i])
              .filter(axis -> !axis.isCount())
              .isPresent();
      inherent += continuous ? 4 * Math.ulp(values[i][0]) / values[i][1] : 0;
    }
    double tangents = LogGammaRemainder.rounding(centred.density().terms(), _ -> 0);
    requirePrecision(
        converged.estimate().rounding() + tangents - inherent, "the means and standard deviations");
    return new Margins(normaliser(centred.marginalised(), converged, engine), values);
  }

  /**
   * Fails unless every free variable is shown to have a mean and a standard deviation.
   *
   * @throws NoAnswerException if one has none, or may have none
   */
  public void requireMoments(ContractionEngine engine) {
    MarginalisedDensity marginalised = centred(engine).marginalised();
    Quadrature quadrature = new Quadrature(marginalised, engine, MOMENT_LOG_CUTOFF);
    Moments moments = new Moments(quadrature.evaluator, marginalised.blocks());
    requireMoments(marginalised, moments, quadrature.massBound(moments, accuracy));
  }

  /** Where no proof is found, a search that weighs the tails by the moments may bound them. */
  private void requireMoments(
      MarginalisedDensity marginalised, Moments moments, MassBound massBound) {
    List<String> undecided =
        MomentExistence.undecided(marginalised, moments.moments().orElseThrow());
    if (!undecided.isEmpty() && !massBound.searchesAll() && !assumeProper) {
      throw new NoAnswerException(
          Message.of(
              "the tails of %s are not proved to be light enough, so a mean or a standard deviation"
                  + " may not exist; pass %s if you know that they do",
              Words.list(undecided), Remedy.ASSUME_PROPER));
    }
  }

  /** A large log Z is allowed its rounding, but that does not excuse the shape of the density. */
  private void requirePrecision(double rounding, String answer) {
    if (rounding > QuadratureEstimate.TOLERANCE_FACTOR * Math.max(accuracy, 1e-12)) {
      throw new NoAnswerException(
          Message.of(
              "rounding leaves an error of about %s in %s, since the model's terms are large and"
                  + " cancel; %s can allow it",
              Amounts.count(1.1 * rounding), answer, Remedy.LOOSEN_ACCURACY));
    }
  }

  /** The joint margin of some free variables, at so many points along each continuous one. */
  public Grid grid(int[] kept, int points, ContractionEngine untimed) {
    ContractionEngine engine = untimed.timed();
    Density density = centred(engine).density();
    MarginalisedDensity marginalised = MarginalisedDensity.of(density, kept, engine);
    Quadrature rough = new Quadrature(marginalised, engine, LOG_CUTOFF);
    QuadratureEstimate bulk =
        rough.evaluator.evaluate(
            rough.converge(rough.evaluator, Math.max(accuracy, 1e-4)).estimate().nodes(), true);
    MarginGrid margin = new MarginGrid(rough.evaluator, kept, bulk, density.origin(), points);
    Refinement.Converged converged = rough.converge(margin, accuracy);
    requirePrecision(converged.estimate().rounding(), "the densities");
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

  /** The density as particles explore it, over the free variables. */
  public Population.Source particles(ContractionEngine engine) {
    Centring centred = centred(engine);
    MarginalisedDensity marginalised = centred.marginalised();
    Quadrature quadrature = new Quadrature(marginalised, engine, LOG_CUTOFF);
    List<IntegrandPoint> starts =
        quadrature.massBound(quadrature.evaluator, MIN_MODE_PROBABILITY).starts();
    return new ContinuousParticles(
        new Centring(centred.density(), marginalised.withModesFrom(starts)));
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
    double[] reference = joint.reference();
    if (joint.assembly().filter(point -> !Arrays.equals(point, reference)).isPresent()) {
      return OptionalDouble.empty();
    }
    Density density = centred(engine).density();
    double[] measured = Density.relativeTo(reference, density.origin());
    if (!Arrays.equals(measured, reference)) {
      Density unmoved = joint.uncentred();
      density = unmoved.magnitude(reference) < density.magnitude(measured) ? unmoved : density;
    }
    List<int[]> blocks =
        joint.model().set().conditionals().stream()
            .map(c -> joint.given().free(c.block()))
            .toList();
    return ReferenceDensities.sum(density, blocks, reference, engine);
  }

  private Centring centred(ContractionEngine engine) {
    Centring known = centring;
    if (known == null) {
      known = Centring.of(joint, accuracy, engine);
      centring = known;
    }
    return known;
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
    double error =
        converged.error()
            + converged.estimate().rounding()
            + marginalised.blocks().stream().mapToDouble(NormalBlock::rounding).sum();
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
