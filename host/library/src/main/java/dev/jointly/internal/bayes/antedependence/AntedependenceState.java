package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.PARTS;
import static dev.jointly.internal.bayes.antedependence.Panel.PHI;
import static dev.jointly.internal.bayes.antedependence.Panel.VARIANCE;

import dev.jointly.internal.numerics.Vectors;
import dev.jointly.kernels.DensePass;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * A value of β, γ and λ, with the innovations and weights that it gives. For one thread. A change
 * reaches a block only when the next pass does, so that each block is fetched once for both.
 */
class AntedependenceState {
  private static final double LOG_TWO_PI = Math.log(2 * Math.PI);

  final AntedependenceLikelihood likelihood;
  final GaussianPrior[] priors;

  private final DensePass pass;
  private final Block[] blocks;
  private final double[][] values = new double[PARTS][];

  /** (1, −λ). */
  private final double[] a;

  /** By block: the columns [r, V], the columns [v, V] on the same V, and 1/σ². */
  private final double[][][] laggedResiduals;

  private final double[][][] innovations;
  private final double[][] weights;

  /** The columns [v, T·∂μ/∂β] of one block. */
  private final double[][] jacobian;

  private final Block.Scratch scratch;
  private final double[][] grams = new double[PARTS][];
  private final double[][][] zAndOnes;
  private final double[] sums;

  /** Which parts have changed since the last pass. */
  private final boolean[] stale = {true, true, true};

  /** Σv²/σ², or NaN until a pass has found it. */
  private double weightedSquares = Double.NaN;

  AntedependenceState(AntedependenceLikelihood likelihood, List<GaussianPrior> priors) {
    this.likelihood = likelihood;
    this.priors = priors.toArray(GaussianPrior[]::new);
    pass = likelihood.pass();
    blocks = likelihood.blocks();
    for (int part = 0; part < PARTS; part++) {
      int size = likelihood.panel().part(part).size();
      values[part] = new double[size];
      grams[part] = new double[(size + 1) * (size + 1)];
    }
    a = Vectors.unit(size(PHI) + 1, 0);
    laggedResiduals = new double[blocks.length][][];
    innovations = new double[blocks.length][][];
    weights = new double[blocks.length][];
    zAndOnes = new double[blocks.length][][];
    sums = new double[size(VARIANCE) + 1];
    int longest = Stream.of(blocks).mapToInt(Block::rows).max().orElseThrow();
    double[] ones = new double[longest];
    Arrays.fill(ones, 1);
    for (int b = 0; b < blocks.length; b++) {
      int rows = blocks[b].rows();
      laggedResiduals[b] = new double[a.length][rows];
      innovations[b] = laggedResiduals[b].clone();
      innovations[b][0] = new double[rows];
      weights[b] = new double[rows];
      zAndOnes[b] = Arrays.copyOf(blocks[b].z(), sums.length);
      zAndOnes[b][sums.length - 1] = ones;
    }
    jacobian = new double[size(MEAN) + 1][longest];
    scratch =
        new Block.Scratch(
            new double[jacobian.length],
            new double[size(PHI)],
            new double[longest],
            new double[size(MEAN)][longest]);
  }

  int size(int part) {
    return values[part].length;
  }

  /** A part's coefficients, which the caller must not change. */
  double[] values(int part) {
    return values[part];
  }

  /** The coefficients of all three parts. */
  double[] theta() {
    return Stream.of(values).flatMapToDouble(DoubleStream::of).toArray();
  }

  void set(double[] theta) {
    for (int part = 0, at = 0; part < PARTS; at += size(part++)) {
      set(part, theta, at);
    }
  }

  void set(int part, double[] coefficients) {
    set(part, coefficients, 0);
  }

  private void set(int part, double[] source, int at) {
    System.arraycopy(source, at, values[part], 0, size(part));
    for (int l = 1; part == PHI && l < a.length; l++) {
      a[l] = -values[PHI][l - 1];
    }
    stale[part] = true;
    weightedSquares = Double.NaN;
  }

  /**
   * Brings a block up to date. Every pass calls this for each block, and then {@link #finishPass}.
   */
  private void refresh(int b) {
    int rows = weights[b].length;
    if (stale[VARIANCE]) {
      pass.times(blocks[b].z(), rows, values[VARIANCE], weights[b]);
      pass.exp(weights[b], rows, -1, weights[b]);
    }
    if (stale[MEAN]) {
      blocks[b].laggedResiduals(values[MEAN], laggedResiduals[b], scratch);
    }
    if (stale[MEAN] || stale[PHI]) {
      pass.times(laggedResiduals[b], rows, a, innovations[b][0]);
    }
  }

  private void finishPass(double sumOfSquares) {
    weightedSquares = sumOfSquares;
    Arrays.fill(stale, false);
  }

  /** The log-likelihood, plus the log priors up to a constant. */
  double logPosterior() {
    if (Double.isNaN(weightedSquares)) {
      sumSquares();
    }
    double logPosterior =
        -(weightedSquares
                + Vectors.dot(likelihood.zSums(), values[VARIANCE])
                + likelihood.panel().y.length * LOG_TWO_PI)
            / 2;
    for (int part = 0; part < PARTS; part++) {
      logPosterior += priors[part].logDensity(values[part]);
    }
    return logPosterior;
  }

  /** Sets {@code sums} to [Z, 1]′·v²/σ². */
  private void sumSquares() {
    Arrays.fill(sums, 0);
    double[] u = scratch.rows();
    for (int b = 0; b < blocks.length; b++) {
      refresh(b);
      double[] v = innovations[b][0];
      double[] weight = weights[b];
      for (int r = 0; r < v.length; r++) {
        u[r] = weight[r] * v[r] * v[r];
      }
      pass.addDots(zAndOnes[b], v.length, u, sums);
    }
    finishPass(sums[sums.length - 1]);
  }

  /**
   * Gives one part's score and expected information, with its prior's, and returns the log
   * posterior. For λ, and for β under the identity link, these define the normal full conditional.
   */
  double scoreAndInformation(int part, double[] score, double[] information) {
    if (part == VARIANCE) {
      varianceScore(score, information);
    } else {
      normalEquations(part, score, information);
    }
    priors[part].addTo(values[part], score, information);
    return logPosterior();
  }

  /** The gradient of the log posterior in (β, γ, λ). */
  double[] gradient() {
    double[][] scores = new double[PARTS][];
    for (int part = 0; part < PARTS; part++) {
      scores[part] = new double[size(part)];
      scoreAndInformation(part, scores[part], new double[size(part) * size(part)]);
    }
    return Stream.of(scores).flatMapToDouble(DoubleStream::of).toArray();
  }

  /** The score is ½Z′(v²/σ² − 1), and the information ½Z′Z, which is diagonal in this basis. */
  private void varianceScore(double[] score, double[] information) {
    sumSquares();
    Arrays.fill(information, 0);
    for (int k = 0; k < score.length; k++) {
      score[k] = (sums[k] - likelihood.zSums()[k]) / 2;
      information[k * score.length + k] = likelihood.panel().y.length / 2.0;
    }
  }

  private void normalEquations(int part, double[] score, double[] information) {
    double[] gram = grams[part];
    Arrays.fill(gram, 0);
    for (int b = 0; b < blocks.length; b++) {
      refresh(b);
      pass.addGram(
          part == MEAN ? meanJacobian(b, a) : innovations[b], weights[b].length, weights[b], gram);
    }
    int n = score.length;
    for (int k = 0; k < n; k++) {
      score[k] = gram[k + 1];
      System.arraycopy(gram, (k + 1) * (n + 1) + 1, information, k * n, n);
    }
    finishPass(gram[0]);
  }

  /** A block's columns [v, Σ factor_l·W_l·∂μ/∂β], which the next call overwrites. */
  double[][] meanJacobian(int b, double[] factors) {
    blocks[b].meanJacobian(values[MEAN], factors, jacobian, scratch);
    jacobian[0] = innovations[b][0];
    return jacobian;
  }

  double[] a() {
    return a;
  }

  /**
   * A block's columns [v, V]. Like the weights, they are as the last {@link #logPosterior} left
   * them.
   */
  double[][] innovations(int b) {
    return innovations[b];
  }

  double[] weights(int b) {
    return weights[b];
  }

  Block.Scratch scratch() {
    return scratch;
  }
}
