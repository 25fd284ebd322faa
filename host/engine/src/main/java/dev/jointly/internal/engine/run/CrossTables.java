package dev.jointly.internal.engine.run;

import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;
import static dev.jointly.kernels.Product.RIGHT;

import dev.jointly.internal.engine.graph.CompensatedSum;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.graph.Interaction;
import dev.jointly.internal.engine.plan.ScaledLayout;
import dev.jointly.internal.engine.plan.ScaledLayout.Group;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Workspace;
import java.util.Arrays;

/**
 * The tables K[a, b] = exp Σ J(aᵢ, bⱼ) of the interactions between three groups, which no slice
 * changes. Split, they are K⁰ and K¹ = ½ (K[a, b] ± K[a, −b]), where −b is the mirror image of b.
 */
final class CrossTables {
  private final FactorGraph graph;
  private final ScaledLayout layout;

  /** By factor, for the links alone. */
  private final Interaction[] interactions;

  /** What the links leave to each variable's weights, by level, and to the whole sum. */
  final double[][] mainEffects;

  CompensatedSum logScale = CompensatedSum.ZERO;

  /** A bound on the size of the log of any product of three entries that is not zero. */
  double reach;

  /** A bound on the error in the log of any state's weight. */
  double rounding;

  private boolean reversible = true;

  CrossTables(FactorGraph graph, ScaledLayout layout) {
    this.graph = graph;
    this.layout = layout;
    interactions = new Interaction[graph.factors().size()];
    mainEffects = new double[graph.levels().length][];
    for (int v = 0; v < mainEffects.length; v++) {
      mainEffects[v] = new double[graph.levels()[v]];
    }
    for (int[] links : layout.links()) {
      double strength = 0;
      for (int f : links) {
        strength += analyse(f);
      }
      reach += strength;
      rounding += links.length * Math.ulp(strength) / 2;
    }
  }

  private double analyse(int f) {
    Factor factor = graph.factors().get(f);
    Interaction interaction = new Interaction(factor, graph.levels());
    interactions[f] = interaction;
    logScale = logScale.plus(interaction.mean());
    rounding += interaction.rounding() + (layout.parities() == 2 ? interaction.asymmetry() : 0);
    reversible &= interaction.isReversible();
    for (int axis = 0; axis < 2; axis++) {
      double[] sums = mainEffects[factor.variables()[axis]];
      double largest = 0;
      for (int level = 0; level < sums.length; level++) {
        sums[level] += interaction.mainEffect(axis)[level];
        largest = Math.max(largest, Math.abs(sums[level]));
      }
      rounding += Math.ulp(largest) / 2;
    }
    return interaction.strength();
  }

  /** Whether the values allow the layout: they are in range, and reversible if they are split. */
  boolean suitLayout() {
    return reach <= ScaledLayout.MAX_REACH && (reversible || layout.parities() == 1);
  }

  /** Writes the tables into the room that starts at {@code base}. */
  void build(Workspace workspace, long base) {
    for (int t = 0; t < layout.tables(); t++) {
      build(workspace, base, ScaledLayout.groupsOf(t)[0], ScaledLayout.groupsOf(t)[1]);
    }
  }

  /**
   * A table is the product of four small quarters, between the slow or fast variables of one group
   * and those of the other. Each has a first axis for b and −b, which the last product sums.
   */
  private void build(Workspace workspace, long base, int first, int second) {
    Group rows = layout.group(first);
    Group columns = layout.group(second);
    int[] links = layout.links()[(first + 1) % 3 == second ? first : second];
    int signs = layout.parities();
    long[] starts = new long[7];
    starts[0] = base + layout.scratch();
    double[] corner = quarter(links, rows, false, columns, false);
    for (int q = 0; q < 3; q++) {
      double[] logs = quarter(links, rows, q < 2, columns, q != 1);
      workspace.write(starts[q], logs, logs.length);
      workspace.exp(starts[q], logs.length, 0, -ScaledTable.LIMIT);
      starts[q + 1] = starts[q] + Workspace.padded(logs.length);
    }
    starts[4] = starts[3] + Workspace.padded(corner.length);
    starts[5] = starts[4] + Workspace.padded((long) signs * rows.slow() * columns.side());
    workspace.product(half(rows.slow(), columns), Domain.LINEAR, starts[0], starts[1], starts[4]);
    for (int i = 0; i < corner.length; i++) {
      corner[i] = StrictMath.exp(corner[i]) / signs;
    }
    Product whole =
        new Product(
            new long[] {signs, rows.slow(), rows.fast(), columns.side()},
            new int[] {LEFT | RIGHT, LEFT | OUT, RIGHT | OUT, LEFT | RIGHT | OUT});
    for (int parity = 0; parity < signs; parity++) {
      for (int i = corner.length / 2; parity == 1 && i < corner.length; i++) {
        corner[i] = -corner[i];
      }
      workspace.write(starts[3], corner, corner.length);
      workspace.product(half(rows.fast(), columns), Domain.LINEAR, starts[2], starts[3], starts[5]);
      long table = base + layout.table(first, second, parity);
      workspace.product(whole.joined(), Domain.LINEAR, starts[4], starts[5], table);
    }
  }

  private Product half(int rows, Group columns) {
    return new Product(
            new long[] {(long) layout.parities() * rows, columns.slow(), columns.fast()},
            new int[] {LEFT | RIGHT | OUT, LEFT | OUT, RIGHT | OUT})
        .joined();
  }

  /** The logs of a quarter, by sign, row and column. */
  private double[] quarter(
      int[] links, Group rows, boolean slowRows, Group columns, boolean slowColumns) {
    int height = slowRows ? rows.slow() : rows.fast();
    int width = slowColumns ? columns.slow() : columns.fast();
    int[][] down = levelsByState(rows, slowRows, height);
    int[][] across = levelsByState(columns, slowColumns, width);
    double[] logs = new double[layout.parities() * height * width];
    for (int variable : rows.variables()) {
      int[] own = down[variable];
      for (int sign = 0; own != null && sign < layout.parities(); sign++) {
        double[] field = field(links, variable, across, width, sign == 1);
        for (int row = 0; row < height; row++) {
          int from = own[row] * width;
          int to = (sign * height + row) * width;
          for (int i = 0; i < width; i++) {
            logs[to + i] += field[from + i];
          }
        }
      }
    }
    return logs;
  }

  /** The sum of one variable's interactions, by its level and by the state of some others. */
  private double[] field(int[] links, int variable, int[][] across, int width, boolean mirrored) {
    int[] levels = graph.levels();
    double[] field = new double[levels[variable] * width];
    for (int f : links) {
      int[] scope = graph.factors().get(f).variables();
      boolean turned = scope[1] == variable;
      int other = scope[turned ? 0 : 1];
      int[] own = across[other];
      for (int k = 0;
          own != null && (turned || scope[0] == variable) && k < levels[variable];
          k++) {
        for (int i = 0; i < width; i++) {
          int l = mirrored ? levels[other] - 1 - own[i] : own[i];
          field[k * width + i] += turned ? interactions[f].at(l, k) : interactions[f].at(k, l);
        }
      }
    }
    return field;
  }

  /** For each of a group's slow or fast variables, its level in their first so many states. */
  private int[][] levelsByState(Group group, boolean slow, int count) {
    int[] all = group.variables();
    int[] variables =
        Arrays.copyOfRange(all, slow ? 0 : group.slowAxes(), slow ? group.slowAxes() : all.length);
    int[][] table = new int[graph.levels().length][];
    for (int axis = variables.length - 1, stride = 1; axis >= 0; axis--) {
      int levels = graph.levels()[variables[axis]];
      table[variables[axis]] = new int[count];
      for (int i = 0; i < count; i++) {
        table[variables[axis]][i] = i / stride % levels;
      }
      stride *= levels;
    }
    return table;
  }
}
