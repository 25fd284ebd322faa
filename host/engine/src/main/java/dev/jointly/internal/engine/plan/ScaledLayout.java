package dev.jointly.internal.engine.plan;

import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.ScaledOperands;
import dev.jointly.kernels.Workspace;

/**
 * A three-group product whose cross tables K serve every slice:
 *
 * <pre>Z = Σ w_A(a) · w_B(b) · w_C(c) · K_AB[a,b] · K_BC[b,c] · K_AC[a,c]</pre>
 *
 * Places are relative to the room that the step keeps for a whole run.
 *
 * @param groups A, B and C
 * @param links the pairwise factors between each group and the next, and between C and A
 * @param parities 2 if the tables are split into even and odd parts, and 1 if not
 * @param rotations how many of the orders ABC, BCA and CAB give marginals; 0 for log Z alone
 * @param device whether it is for a device, which needs no table to stay in a cache
 */
public record ScaledLayout(
    Group[] groups, int[][] links, int parities, int rotations, boolean device) {
  /** The relative error that cancellation may bring, before the plain product takes over. */
  public static final double MAX_ERROR = 1e-10;

  /** The most that the largest logs of the three cross tables may add up to. */
  public static final double MAX_REACH = 330;

  /** So many entries are likely to stay in the last cache from one slice to the next. */
  private static final double CACHED = 1.4e6;

  /** The groups along the rows and the columns of each table, in the order that rotations need. */
  private static final int[][] TABLES = {{0, 1}, {1, 2}, {0, 2}, {2, 0}, {1, 0}, {2, 1}};

  /**
   * The variables of one group, and the factors that make its weights. A state's mirror image, with
   * every level reversed, lies as far from the other end of the row-major order.
   *
   * @param slowAxes how many of the variables are the slow ones
   * @param slow how many of their states the tables have: all, or the first half with the middle
   * @param fast how many states the others have
   * @param levels the sum of the variables' level counts
   * @param single for each variable, the factors in which all others are sliced
   * @param fixed the other factors with no sliced variable
   * @param varying the rest
   */
  public record Group(
      int[] variables,
      int slowAxes,
      int slow,
      int fast,
      int levels,
      int[][] single,
      int[] fixed,
      int[] varying) {
    /** How many states the tables have. */
    public int side() {
      return slow * fast;
    }
  }

  /** The group so many places on from A, going round. */
  public Group group(int index) {
    return groups[index % 3];
  }

  /** The matrix product that sums out the middle group of a rotation. */
  public Contraction product(int rotation) {
    return new Contraction(
        group(rotation).side(),
        group(rotation + 1).side(),
        group(rotation + 2).side(),
        false,
        false);
  }

  /** The thin product that sums a rotation's columns onto each level of each of their variables. */
  public Contraction projection(int rotation) {
    Group last = group(rotation + 2);
    return new Contraction(group(rotation).side(), last.side(), last.levels, false, false);
  }

  /** How many cross tables there are, transposes included. */
  public int tables() {
    return rotations == 0 ? 3 : 3 + rotations;
  }

  /** The groups along a table's rows and columns. */
  public static int[] groupsOf(int table) {
    return TABLES[table];
  }

  /** Where one part of the table between two groups starts. */
  public long table(int rows, int columns, int parity) {
    long start = 0;
    for (int t = 0; ; t++) {
      if (TABLES[t][0] == rows % 3 && TABLES[t][1] == columns % 3) {
        return start + parity * cells(t);
      }
      start += parities * cells(t);
    }
  }

  private long cells(int table) {
    return Workspace.padded((long) group(TABLES[table][0]).side() * group(TABLES[table][1]).side());
  }

  /** Where the tables end, and the scratch starts. */
  public long scratch() {
    long start = 0;
    for (int t = 0; t < tables(); t++) {
      start += parities * cells(t);
    }
    return start;
  }

  /** The distance between vectors, any of which fits. */
  public int vector() {
    int longest = Math.max(groups[0].side(), Math.max(groups[1].side(), groups[2].side()));
    return (int) Workspace.padded(longest);
  }

  /** The distance between the thin matrices of a projection, any of which fits. */
  public int thin() {
    int levels = Math.max(groups[0].levels, Math.max(groups[1].levels, groups[2].levels));
    return rotations == 0 ? vector() : Math.multiplyExact(vector(), levels);
  }

  /**
   * The entries of the tables and the scratch. While a table is built, the scratch has its four
   * quarters and two halves. In a product, it has two vectors, ten thin matrices and the kernel's
   * own.
   */
  long entries() {
    long scratch = 0;
    for (int t = 0; t < tables(); t++) {
      Group rows = group(TABLES[t][0]);
      Group columns = group(TABLES[t][1]);
      long lines = (long) parities * (rows.slow + 2 * rows.fast);
      long entries = lines * (columns.slow + columns.fast + columns.side());
      scratch = Math.max(scratch, entries + 8 * Workspace.ALIGNMENT);
    }
    for (int r = 0; r < Math.max(rotations, 1); r++) {
      long entries = 2L * vector() + 10L * thin() + ScaledOperands.scratchEntries(product(r));
      scratch = Math.max(scratch, entries);
    }
    return scratch() + scratch;
  }

  /** The work of building the tables, which a run does once. */
  Work setUp() {
    double quarters = 0;
    for (int t = 0; t < tables(); t++) {
      Group rows = group(TABLES[t][0]);
      Group columns = group(TABLES[t][1]);
      quarters += (double) (rows.slow + rows.fast) * (columns.slow + columns.fast);
    }
    return Work.of(Kernel.PRODUCT, 4.0 * (double) scratch(), 12.0 * tables())
        .plus(Work.of(Kernel.MAP, 3.0 * parities * quarters, 0));
  }

  /**
   * Each doubling of the three tables past the last cache adds a little, or more if the product is
   * stored.
   */
  private Work contraction(int rotation) {
    Contraction shape = product(rotation);
    double cells =
        (double) shape.depth() * shape.columns()
            + shape.rows() * ((double) shape.depth() + shape.columns());
    int doublings = device ? 0 : Math.clamp(Math.getExponent(parities * cells / CACHED) + 1, 0, 3);
    return Work.of(shape).times(1 + (rotations == 0 ? 0.05 : 0.1) * doublings);
  }

  /** The work of one slice. The host's part counts as so many exponentials. */
  Work work() {
    int products = parities * parities;
    Work work = rotations == 0 ? contraction(0).times(products) : Work.NONE;
    for (Group group : groups) {
      double passes =
          1.5
              + (group.varying.length > 0 ? 6 + group.varying.length : 0)
              + (rotations < 3 ? 0 : group.fixed.length);
      work = work.plus(Work.of(Kernel.MAP, passes * parities * group.side(), group.levels));
    }
    for (int r = 0; r < rotations; r++) {
      Contraction shape = product(r);
      double cells = (double) shape.columns() * (shape.depth() + parities * (double) shape.rows());
      Work one = contraction(r).plus(Work.of(projection(r)).times(parities));
      double pairs = (double) shape.rows() * group(r).variables.length * group(r + 2).levels;
      work =
          work.plus(one.plus(Work.of(Kernel.PRODUCT, 2 * cells, 3)).times(products))
              .plus(Work.of(Kernel.MAP, parities * pairs / 2, 1));
    }
    return work;
  }
}
