package dev.jointly.internal.montecarlo;

import dev.jointly.internal.engine.graph.Incidence;
import dev.jointly.internal.engine.graph.UnionFind;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds sets of variables that are tied more closely to each other than to the rest. */
public final class Communities {
  private static final int ROUNDS = 6;
  private static final int CHECK_INTERVAL = 256;

  /** A link is weak below this share of the strongest at each of its variables. */
  private static final double WEAK = 0.5;

  private Communities() {}

  /**
   * The sets of two variables or more, short of all, that strong links join or that label
   * propagation finds.
   *
   * @param scopes the variables of each link
   */
  public static List<int[]> of(
      int count, int[][] scopes, double[] strengths, Runnable checkLimits) {
    int[][] linksOf = Incidence.invert(count, scopes);
    double[] strongest = new double[count];
    Arrays.setAll(
        strongest, v -> Arrays.stream(linksOf[v]).mapToDouble(i -> strengths[i]).max().orElse(0));
    IntPredicate strong =
        i -> Arrays.stream(scopes[i]).anyMatch(v -> strengths[i] >= WEAK * strongest[v]);
    return Stream.of(
            joined(count, scopes, strong), propagated(linksOf, scopes, strengths, checkLimits))
        .flatMap(labels -> sets(labels).stream())
        .filter(set -> set.length > 1 && set.length < count)
        .toList();
  }

  /** For each variable, the least one that some of the links join it to. */
  static int[] joined(int count, int[][] scopes, IntPredicate counts) {
    UnionFind components = new UnionFind(count);
    for (int i = 0; i < scopes.length; i++) {
      if (counts.test(i)) {
        for (int v : scopes[i]) {
          components.join(scopes[i][0], v);
        }
      }
    }
    return IntStream.range(0, count).map(components::root).toArray();
  }

  /** The variables that have each label in use. */
  static List<int[]> sets(int[] labels) {
    int[][] own = Arrays.stream(labels).mapToObj(label -> new int[] {label}).toArray(int[][]::new);
    return Arrays.stream(Incidence.invert(labels.length, own)).filter(s -> s.length > 0).toList();
  }

  /** Each variable in turn takes the label that its links to others weigh most for. */
  private static int[] propagated(
      int[][] linksOf, int[][] scopes, double[] strengths, Runnable checkLimits) {
    int[] labels = IntStream.range(0, linksOf.length).toArray();
    double[] votes = new double[labels.length];
    SplittableRandom random = new SplittableRandom(1);
    for (int turn = 0; turn < ROUNDS * labels.length; turn++) {
      if (turn % CHECK_INTERVAL == 0) {
        checkLimits.run();
      }
      int v =
          turn < (ROUNDS - 1) * labels.length
              ? random.nextInt(labels.length)
              : turn % labels.length;
      for (int link : linksOf[v]) {
        for (int other : scopes[link]) {
          votes[labels[other]] +=
              other == v ? 0 : strengths[link] * (1 + 0.01 * random.nextDouble());
        }
      }
      int best = labels[v];
      double most = 0;
      for (int link : linksOf[v]) {
        for (int other : scopes[link]) {
          if (votes[labels[other]] > most) {
            best = labels[other];
            most = votes[best];
          }
          votes[labels[other]] = 0;
        }
      }
      labels[v] = best;
    }
    return labels;
  }
}
