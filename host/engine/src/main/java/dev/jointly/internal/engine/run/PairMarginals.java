package dev.jointly.internal.engine.run;

import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;
import static dev.jointly.kernels.Product.RIGHT;

import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.ScaledLayout;
import dev.jointly.internal.engine.plan.ScaledLayout.Group;
import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Workspace;

/**
 * The marginals of a slice of a {@link ScaledProduct}. A rotation (X, Y, Z) of the groups sums out
 * Y by matrix products, and then Z, with its weights masked to each level of each variable. That
 * leaves the joint marginal of X and any one variable of Z.
 *
 * <p>A marginal is the sum of a model with masked weights, so 8·T_000 of that model bounds the
 * sizes of its terms, and each entry has a condition number of its own.
 */
final class PairMarginals {
  private final FactorGraph graph;
  private final int[] offsets;
  private final ScaledLayout layout;
  private final GroupWeights[] groups;
  private final LeafTables leaves;
  private final SliceAccumulator accumulator;

  /** For each variable, its group, and the place of its first level among all of that group's. */
  private final int[] groupOf;

  private final int[] firstLevel;

  /** The greatest condition number in the slice so far, and the slice's sum. */
  private double condition;

  private double total;

  /** Sums with signs, each with a bound on the sizes of its terms. */
  private record Signed(double[] values, double[] sizes) {
    Signed(int count) {
      this(new double[count], new double[count]);
    }

    void add(int to, Signed other, int from) {
      values[to] += other.values[from];
      sizes[to] += other.sizes[from];
    }
  }

  PairMarginals(
      Job job,
      ScaledLayout layout,
      GroupWeights[] groups,
      LeafTables leaves,
      SliceAccumulator accumulator) {
    this.layout = layout;
    this.groups = groups;
    this.leaves = leaves;
    this.accumulator = accumulator;
    graph = job.graph();
    offsets = job.program().gradient().offsets();
    groupOf = new int[graph.levels().length];
    firstLevel = new int[groupOf.length];
    for (int g = 0; g < groups.length; g++) {
      int count = 0;
      for (int variable : groups[g].group.variables()) {
        groupOf[variable] = g;
        firstLevel[variable] = count;
        count += graph.levels()[variable];
      }
    }
  }

  /**
   * Adds every factor's marginal to the slice's, or after two rotations every variable's.
   *
   * @param maxCondition the condition number past which it stops, since the slice is of no use
   */
  ScaledProduct.Sum add(Workspace workspace, long base, double maxCondition) {
    condition = 0;
    double size = 0;
    for (int r = 0; r < layout.rotations() && condition <= maxCondition; r++) {
      Group rows = layout.group(r);
      Group columns = layout.group(r + 2);
      Signed joint = joint(r, project(workspace, base, r));
      Signed states = new Signed(groups[r].weights.length);
      Signed sum = new Signed(1);
      for (int x = 0; x < states.values.length; x++) {
        for (int level = 0; level < graph.levels()[columns.variables()[0]]; level++) {
          states.add(x, joint, x * columns.levels() + level);
        }
        sum.add(0, states, x);
      }
      if (r == 0) {
        total = sum.values[0];
        size = sum.sizes[0];
      }
      if (layout.rotations() == 3) {
        addLinks(r, pairs(rows, joint, columns.levels()));
        addWithin(rows, states);
      } else {
        setBeliefs(rows, pairs(rows, states, 1));
        if (r == 0) {
          setBeliefs(columns, columnSums(joint, columns.levels()));
        }
      }
    }
    return new ScaledProduct.Sum(total, size, condition);
  }

  /** For each p, q and r in turn, the sums over Y and Z, by state of X and by level in Z. */
  private double[] project(Workspace workspace, long base, int rotation) {
    int parities = layout.parities();
    int thin = layout.thin();
    Contraction shape = layout.product(rotation);
    long cells = (long) shape.rows() * shape.columns();
    long scales = base + layout.scratch();
    long masks = scales + 2L * layout.vector();
    long sums = masks + 2L * thin;
    long products = sums + 8L * thin;
    long scaled = products + Workspace.padded(cells);
    double[] vectors = new double[Math.toIntExact(sums - scales)];
    for (int parity = 0; parity < parities; parity++) {
      groups[(rotation + 1) % 3].fold(parities, parity, vectors, parity * layout.vector());
      mask(groups[(rotation + 2) % 3], parity, vectors, (int) (masks - scales) + parity * thin);
    }
    workspace.write(scales, vectors, vectors.length);
    int all = LEFT | RIGHT | OUT;
    Product scale =
        new Product(new long[] {shape.depth(), shape.columns()}, new int[] {all, LEFT | OUT});
    Product weigh = new Product(new long[] {cells}, new int[] {all});
    for (int pq = 0; pq < parities * parities; pq++) {
      int p = pq >> 1;
      int q = pq & 1;
      long right = base + layout.table(rotation + 1, rotation + 2, q);
      long diagonal = scales + (long) (p ^ q) * layout.vector();
      workspace.product(scale.joined(), Domain.LINEAR, right, diagonal, scaled);
      workspace.contract(shape, base + layout.table(rotation, rotation + 1, p), scaled, products);
      for (int r = 0; r < parities; r++) {
        long third = base + layout.table(rotation, rotation + 2, r);
        workspace.product(weigh.joined(), Domain.LINEAR, products, third, scaled);
        workspace.contract(
            layout.projection(rotation),
            scaled,
            masks + (long) (q ^ r) * thin,
            sums + (2L * pq + r) * thin);
      }
    }
    double[] result = new double[parities * parities * parities * thin];
    workspace.read(sums, result, result.length);
    return result;
  }

  /** Writes the even or odd part of a group's weights, masked to each level of each variable. */
  private void mask(GroupWeights own, int parity, double[] into, int at) {
    int[] variables = own.group.variables();
    double sign = layout.parities() == 1 ? 0 : 1 - 2 * parity;
    for (int z = 0; z < own.group.side(); z++) {
      for (int axis = variables.length - 1, rest = z; axis >= 0; axis--) {
        int levels = graph.levels()[variables[axis]];
        int first = at + z * own.group.levels() + firstLevel[variables[axis]];
        into[first + rest % levels] += own.weights[z];
        into[first + levels - 1 - rest % levels] += sign * own.weights[own.mirror(z)];
        rest /= levels;
      }
    }
  }

  /** The mass of each state of X with each level in Z. A mirror image takes the sign (−1)^(p⊕r). */
  private Signed joint(int rotation, double[] sums) {
    GroupWeights own = groups[rotation];
    int width = layout.group(rotation + 2).levels();
    int thin = layout.thin();
    int terms = sums.length / thin;
    Signed joint = new Signed(own.weights.length * width);
    for (int x = 0; x < own.group.side(); x++) {
      for (int c = 0, i = x * width; c < width; c++, i++) {
        double even = sums[i];
        double odd = 0;
        if (terms > 1) {
          even += sums[2 * thin + i] + sums[5 * thin + i] + sums[7 * thin + i];
          odd = sums[thin + i] + sums[3 * thin + i] + sums[4 * thin + i] + sums[6 * thin + i];
          int mirror = own.mirror(x);
          joint.values[mirror * width + c] += own.weights[mirror] * (even - odd);
          joint.sizes[mirror * width + c] += own.weights[mirror] * terms * sums[i];
        }
        joint.values[i] += own.weights[x] * (even + odd);
        joint.sizes[i] += own.weights[x] * terms * sums[i];
      }
    }
    return joint;
  }

  /**
   * Sums rows by state of a group onto each level of each of its variables. Summing out the slowest
   * variable again and again takes two passes in all.
   */
  private Signed pairs(Group group, Signed rows, int width) {
    Signed pairs = new Signed(group.levels() * width);
    Signed rest = rows;
    for (int variable : group.variables()) {
      Signed next = new Signed(rest.values.length / graph.levels()[variable]);
      for (int level = 0, from = 0; level < graph.levels()[variable]; level++) {
        int first = (firstLevel[variable] + level) * width;
        for (int row = 0; row < next.values.length; row += width) {
          for (int c = 0; c < width; c++, from++) {
            pairs.add(first + c, rest, from);
            next.add(row + c, rest, from);
          }
        }
      }
      rest = next;
    }
    return pairs;
  }

  private static Signed columnSums(Signed rows, int width) {
    Signed sums = new Signed(width);
    for (int i = 0; i < rows.values.length; i++) {
      sums.add(i % width, rows, i);
    }
    return sums;
  }

  private void addLinks(int rotation, Signed pairs) {
    int width = layout.group(rotation + 2).levels();
    for (int f : layout.links()[(rotation + 2) % 3]) {
      int[] scope = graph.factors().get(f).variables();
      int entry = offsets[f];
      for (int k = firstLevel[scope[0]]; k < endLevel(scope[0]); k++) {
        for (int l = firstLevel[scope[1]]; l < endLevel(scope[1]); l++) {
          int index = groupOf[scope[0]] == rotation ? k * width + l : l * width + k;
          accumulator.gradient[entry++] += probability(pairs, index);
        }
      }
    }
  }

  private int endLevel(int variable) {
    return firstLevel[variable] + graph.levels()[variable];
  }

  private void addWithin(Group group, Signed states) {
    Signed margins = pairs(group, states, 1);
    for (int axis = 0; axis < group.variables().length; axis++) {
      int[] variable = {group.variables()[axis]};
      for (int f : group.single()[axis]) {
        add(f, variable, margins, firstLevel[variable[0]], graph.levels()[variable[0]]);
      }
    }
    for (int[] factors : new int[][] {group.fixed(), group.varying()}) {
      for (int f : factors) {
        add(f, group.variables(), states, 0, states.values.length);
      }
    }
  }

  /** Adds to a factor's marginal a run of masses, one for each state of some variables. */
  private void add(int factor, int[] variables, Signed masses, int from, int count) {
    int[] scope = graph.factors().get(factor).variables();
    int[] entries = leaves.locate(scope, variables, 0, variables.length, count);
    Signed own = new Signed(graph.factors().get(factor).logValues().length);
    for (int i = 0; i < count; i++) {
      own.add(entries[i], masses, from + i);
    }
    for (int entry = 0; entry < own.values.length; entry++) {
      accumulator.gradient[offsets[factor] + entry] += probability(own, entry);
    }
  }

  private void setBeliefs(Group group, Signed margins) {
    for (int variable : group.variables()) {
      for (int level = 0; level < graph.levels()[variable]; level++) {
        accumulator.beliefs[variable][level] = probability(margins, firstLevel[variable] + level);
      }
    }
  }

  /** Notes an entry's condition number. One with no term is a true zero. */
  private double probability(Signed masses, int index) {
    if (masses.sizes[index] == 0) {
      return 0;
    }
    condition = Math.max(condition, masses.sizes[index] / Math.max(masses.values[index], 0));
    return masses.values[index] / total;
  }
}
