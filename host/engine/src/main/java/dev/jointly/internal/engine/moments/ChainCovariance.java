package dev.jointly.internal.engine.moments;

import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;
import static dev.jointly.kernels.Product.RIGHT;

import dev.jointly.internal.engine.plan.Work;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Sweep;
import dev.jointly.kernels.Workspace;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The covariance of a few statistics along a {@link TransferChain}, by forward-over-reverse
 * differentiation. Let αⱼ and βⱼ be the forward and backward messages at stage j, and gⱼₖ the part
 * of statistic k there, less its mean. The tangent α̇ⱼₖ follows α's recursion with the source
 * gⱼₖαⱼ, so that ⟨βⱼgⱼₗ, α̇ⱼₖ⟩ / ⟨βⱼ, αⱼ⟩ is the covariance of gⱼₗ with all of statistic k's
 * earlier parts. Centring each part keeps the sum free of cancellation, however long the chain.
 *
 * <p>Backward messages are recomputed from checkpoints, in as many levels as the memory needs.
 */
final class ChainCovariance {
  /** Messages are rescaled once their largest entry is further than this factor from 1. */
  private static final double DRIFT = 1e20;

  /** While no message or sum falls below this, what underflows is under 1e-17 of the sum. */
  private static final double MIN_MASS = 1e-100;

  /** With more entries than this, backward messages are quicker to recompute than to fetch. */
  private static final long CACHED = 1 << 19;

  /** Inner products are summed in runs of this many entries, and the runs on the heap. */
  private static final long RUN = 1024;

  /** The form that a table holds, and what has been subtracted from it. */
  private static final class Tabulated {
    final QuadraticForm form;
    double centre;

    Tabulated(QuadraticForm form) {
      this.form = form;
    }
  }

  private final TransferChain chain;
  private final int count;
  private final long size;
  private final boolean palindrome;

  /** The statistics of each stage that the forward messages visit: half of a palindrome's. */
  private final int[][] present;

  /** By kind of stage: the weights, and the stack of the statistics' parts. */
  private final long[] weights = new long[2];

  private final long[] scores = new long[2];
  private final long secondDerivative;

  /** α and then each tangent, after a stage's weights. */
  private final long weighed;

  /** α, and then each tangent followed by its source, before a stage's weights. */
  private final long arrived;

  private final long scratch;
  private final long checkpoints;
  private final int fanOut;
  private long entries;

  /** Lays the tables out within the room, or else in as little as it can. */
  ChainCovariance(TransferChain chain, long room) {
    this.chain = chain;
    count = chain.statistics();
    size = 1L << chain.axes();
    palindrome = chain.isPalindrome();
    present = new int[palindrome ? chain.stages() / 2 + 1 : chain.stages()][];
    int[] most = new int[2];
    for (int stage = 0; stage < present.length; stage++) {
      present[stage] = chain.present(stage);
      most[stage % 2] = Math.max(most[stage % 2], present[stage].length);
    }
    for (int kind = 0; kind < 2; kind++) {
      weights[kind] = reserve(size);
      scores[kind] = reserve(most[kind] * size);
    }
    secondDerivative = reserve(size);
    weighed = reserve((1 + count) * size);
    arrived = reserve((1 + 2L * count) * size);
    scratch =
        reserve(
            Math.max(
                QuadraticForm.scratch(chain.axes()),
                Workspace.padded(2L * count * count * Math.ceilDiv(size, RUN))));
    int levels = present.length * size <= CACHED ? 1 : 2;
    while (fanOut(levels) > 2 && entries + checkpointEntries(levels) > room) {
      levels++;
    }
    fanOut = fanOut(levels);
    checkpoints = reserve(checkpointEntries(levels));
  }

  private long reserve(long more) {
    entries += more;
    return entries - more;
  }

  private int fanOut(int levels) {
    int fanOut = Math.max(2, (int) StrictMath.pow(present.length, 1.0 / levels));
    return StrictMath.pow(fanOut, levels) < present.length ? fanOut + 1 : fanOut;
  }

  private long checkpointEntries(int levels) {
    return (1 + levels * (fanOut(levels) - 1L)) * size;
  }

  /** The size of the workspace. */
  long entries() {
    return entries;
  }

  Work work() {
    double passes = 0;
    for (int[] here : present) {
      passes += 8 + 2 * count + here.length * (5 + count);
    }
    double sweeps = (3.0 + count) * present.length;
    return Work.of(Kernel.PRODUCT, passes * (double) size, 2 * passes)
        .plus(Work.of(Kernel.SWEEP, sweeps * chain.axes() * (double) size, 4 * sweeps));
  }

  /** The covariance matrix, or nothing if the weights are too far apart. */
  Optional<double[][]> covariance(Workspace workspace, Runnable poll) {
    Recursion recursion = new Recursion(workspace, poll);
    return recursion.run() && chain.resolves(recursion.covariance)
        ? Optional.of(recursion.covariance)
        : Optional.empty();
  }

  private final class Recursion {
    final Workspace workspace;
    final Runnable poll;
    final double[][] covariance = new double[count][count];

    /** By address. A homogeneous lattice writes each table once. */
    final Map<Long, Tabulated> written = new HashMap<>();

    Recursion(Workspace workspace, Runnable poll) {
      this.workspace = workspace;
      this.poll = poll;
    }

    boolean run() {
      QuadraticForm zero = new QuadraticForm(chain.axes());
      for (int t = 0; t < 1 + 2 * count; t++) {
        zero.tabulate(workspace, arrived + t * size, scratch, false);
      }
      workspace.affine(arrived, size, 1, 1);
      multiply(weights(chain.stages() - 1), 1, arrived, checkpoints);
      int last = present.length - 1;
      for (int stage = chain.stages() - 2; stage >= last; stage--) {
        if (!retreat(stage, checkpoints, checkpoints)) {
          return false;
        }
      }
      return advance(0, last, checkpoints, checkpoints + size);
    }

    /** Takes a backward message to a stage from the next. */
    boolean retreat(int stage, long from, long to) {
      transform(stage + 1, from, arrived);
      multiply(weights(stage), 1, arrived, to);
      poll.run();
      return rescale(to, 1);
    }

    /**
     * The middle step of a palindrome. With L, M and R for the parts before, at and after it, the
     * covariance is Cov(L) + Cov(M + R) and their cross terms, and M + R is distributed as L + M.
     */
    boolean reflect(int middle, long backward) {
      double[][] left = Arrays.stream(covariance).map(double[]::clone).toArray(double[][]::new);
      if (!step(middle, backward)) {
        return false;
      }
      double mass = innerProducts(arrived, 1, weighed, 1)[0];
      for (int k = 0; k < count; k++) {
        double[] cross = innerProducts(weighed + size, count, tangent(k), 1);
        for (int l = 0; l < count; l++) {
          add(k, l, left[k][l] / 2 + cross[l] / mass);
        }
      }
      return mass >= MIN_MASS;
    }

    /**
     * Takes the forward messages through a run of stages. A backward message here includes its own
     * stage's weights.
     *
     * @param backward the backward message at the last of them
     * @param free where this level's checkpoints go
     */
    boolean advance(int first, int last, long backward, long free) {
      if (first == last) {
        return (palindrome && first == present.length - 1)
            ? reflect(first, backward)
            : step(first, backward);
      }
      int span = Math.ceilDiv(last - first + 1, fanOut);
      int pieces = Math.ceilDiv(last - first + 1, span);
      long from = backward;
      for (int stage = last - 1; stage >= first + span - 1; stage--) {
        long to = free + (stage - first) / span * size;
        to -= (stage - first + 1) % span == 0 ? 0 : size;
        if (!retreat(stage, from, to)) {
          return false;
        }
        from = to;
      }
      for (int piece = 0; piece < pieces; piece++) {
        int start = first + piece * span;
        long own = piece == pieces - 1 ? backward : free + piece * size;
        if (!advance(start, Math.min(start + span - 1, last), own, free + (fanOut - 1) * size)) {
          return false;
        }
      }
      return true;
    }

    long tangent(int statistic) {
      return arrived + (1 + 2L * statistic) * size;
    }

    boolean step(int stage, long backward) {
      if (stage == 0) {
        workspace.affine(arrived, size, 0, 1);
      } else {
        transform(stage, weighed, arrived);
        for (int k = 0; k < count; k++) {
          transform(stage, weighed + (1 + k) * size, tangent(k));
        }
      }
      double mass = innerProducts(arrived, 1, backward, 1)[0];
      if (!(mass >= MIN_MASS)) {
        return false;
      }
      int[] here = present[stage];
      if (here.length > 0) {
        centre(stage, backward, mass);
        accumulate(stage, backward, mass);
      }
      long own = weights(stage);
      multiply(arrived, 1, own, weighed);
      for (int k = 0, next = 0; k < count; k++) {
        boolean sourced = next < here.length && here[next] == k;
        next += sourced ? 1 : 0;
        Product shape =
            new Product(new long[] {sourced ? 2 : 1, size}, new int[] {LEFT, LEFT | RIGHT | OUT});
        workspace.product(shape.joined(), Domain.LINEAR, tangent(k), own, weighed + (1 + k) * size);
      }
      poll.run();
      return rescale(weighed, 1 + count);
    }

    /** Tabulates a stage's parts less their means, and adds what bonds need beyond their scores. */
    void centre(int stage, long backward, double mass) {
      int[] here = present[stage];
      long parts = scores[stage % 2];
      Tabulated[] held = new Tabulated[here.length];
      Arrays.setAll(held, i -> tabulate(parts + i * size, chain.score(stage, here[i]), stage));
      long posterior = weighed;
      multiply(arrived, 1, backward, posterior);
      double[] sums = innerProducts(parts, here.length, posterior, 1);
      for (int i = 0; i < here.length; i++) {
        workspace.affine(parts + i * size, size, 1, -sums[i] / mass);
        held[i].centre += sums[i] / mass;
        for (int j = 0; j <= i && TransferChain.isBonds(stage); j++) {
          tabulate(secondDerivative, chain.secondDerivative(stage, here[i], here[j]), stage);
          double moment = innerProducts(secondDerivative, 1, posterior, 1)[0] / mass;
          add(here[i], here[j], (moment - held[i].centre * held[j].centre) / (i == j ? 2 : 1));
        }
      }
    }

    /** Forms the sources, and adds the parts' covariances with the past and with one another. */
    void accumulate(int stage, long backward, double mass) {
      int[] here = present[stage];
      long parts = scores[stage % 2];
      for (int i = 0; i < here.length; i++) {
        multiply(parts + i * size, 1, arrived, tangent(here[i]) + size);
      }
      multiply(parts, here.length, backward, weighed);
      double[] sums = innerProducts(weighed, here.length, tangent(0), 2 * count);
      for (int i = 0; i < here.length; i++) {
        for (int k = 0; k < count; k++) {
          add(here[i], k, sums[2 * (i * count + k)] / mass);
        }
        for (int j = 0; j < here.length && !TransferChain.isBonds(stage); j++) {
          add(here[i], here[j], sums[2 * (i * count + here[j]) + 1] / (2 * mass));
        }
      }
    }

    /** Adds to an entry and to its mirror image, and so twice on the diagonal. */
    void add(int k, int l, double value) {
      covariance[k][l] += value;
      covariance[l][k] += value;
    }

    /** A stage's weights, of which the greatest is 1. */
    long weights(int stage) {
      long table = weights[stage % 2];
      QuadraticForm form = chain.logWeight(stage);
      if (!holds(table, form)) {
        tabulate(table, form, stage);
        workspace.exp(table, size, workspace.extent(table, size, Domain.LOG).greatest(), -700);
      }
      return table;
    }

    boolean holds(long table, QuadraticForm form) {
      Tabulated held = written.get(table);
      return held != null && held.form.sameAs(form);
    }

    Tabulated tabulate(long table, QuadraticForm form, int stage) {
      if (!holds(table, form)) {
        form.tabulate(workspace, table, scratch, !TransferChain.isBonds(stage));
        written.put(table, new Tabulated(form));
      }
      return Objects.requireNonNull(written.get(table));
    }

    /** The zeta transform between a stage and the one before, which is its own transpose. */
    void transform(int stage, long from, long to) {
      int axes = chain.axes();
      workspace.sweep(
          new Sweep(axes, List.of(), chain.transformed(stage), new double[axes], true), from, to);
    }

    /** Multiplies each table of a stack by one table, entry by entry. */
    void multiply(long stack, int tables, long factor, long out) {
      Product shape =
          new Product(new long[] {tables, size}, new int[] {LEFT | OUT, LEFT | RIGHT | OUT});
      workspace.product(shape.joined(), Domain.LINEAR, stack, factor, out);
    }

    /** The inner product of each table of one stack with each of another, row-major. */
    double[] innerProducts(long left, int lefts, long right, int rights) {
      int runs = (int) Math.ceilDiv(size, RUN);
      Product shape =
          new Product(
              new long[] {lefts, rights, runs, size / runs},
              new int[] {LEFT | OUT, RIGHT | OUT, LEFT | RIGHT | OUT, LEFT | RIGHT});
      workspace.product(shape.joined(), Domain.LINEAR, left, right, scratch);
      double[] partial = new double[lefts * rights * runs];
      workspace.read(scratch, partial, partial.length);
      double[] sums = new double[lefts * rights];
      for (int i = 0; i < partial.length; i++) {
        sums[i / runs] += partial[i];
      }
      return sums;
    }

    /** Scales a stack so that its first table stays near 1, unless too little is left of that. */
    boolean rescale(long stack, int tables) {
      double greatest = workspace.extent(stack, size, Domain.LINEAR).greatest();
      if (greatest >= MIN_MASS && (greatest > DRIFT || greatest < 1 / DRIFT)) {
        workspace.affine(stack, tables * size, 1 / greatest, 0);
      }
      return greatest >= MIN_MASS;
    }
  }
}
