package dev.jointly.internal.engine.plan;

import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Rates;
import java.util.Map;

/**
 * An amount of computing: steps, and operations of each kernel. The operations include an allowance
 * for packing and for moving large tables.
 */
@SuppressWarnings("EnumOrdinal") // The counts are indexed by kernel, and never leave this class.
public final class Work {
  /** Nothing to do. */
  public static final Work NONE = new Work(new double[Kernel.values().length], 0, 0);

  /** The speeds by which plans are compared. They are fixed, so a plan is the same everywhere. */
  private static final Rates PLANNING =
      new Rates(
          Map.of(
              Kernel.PRODUCT, 6e9,
              Kernel.LOG_PRODUCT, 0.8e9,
              Kernel.CONTRACT, 50e9,
              Kernel.SWEEP, 30e9,
              Kernel.TRANSFER, 30e9,
              Kernel.MAP, 0.5e9,
              Kernel.EXTENT, 5e9),
          1,
          0.3e-6,
          0);

  /** A table with no more entries than this is likely to be in a cache when it is used. */
  static final long CACHED = 1 << 16;

  private final double[] operations;
  private final double steps;

  /** The terms that vector kernels do in registers, at about a third of the usual cost. */
  private final double reused;

  private Work(double[] operations, double steps, double reused) {
    this.reused = reused;
    this.operations = operations;
    this.steps = steps;
  }

  /** So many operations of one kernel, in so many steps. */
  public static Work of(Kernel kernel, double operations, double steps) {
    double[] counts = new double[NONE.operations.length];
    counts[kernel.ordinal()] = operations;
    return new Work(counts, steps, 0);
  }

  /** The work of one step, whose output, if it has one, has this many entries. */
  static Work of(Step step, long entries) {
    return switch (step) {
      case Step.Load load -> of(Kernel.MAP, entries * (1 + load.factors().length / 2.0), 1);
      case Step.Multiply multiply -> of(multiply.shape());
      case Step.BothMargins split -> {
        long terms = split.shape().rowSums().terms();
        yield of(Kernel.PRODUCT, (double) terms + 2 * traffic(terms), 1);
      }
      case Step.Contract contract -> of(contract.shape());
      case Step.WeightedContract weigh -> of(weigh.shape().block()).times(weigh.shape().count());
      case Step.ScaledProduct product -> product.layout().work();
      case Step.Advance advance -> of(advance.column());
      case Step.Transfer transfer -> of(transfer.updates(), entries);
      case Step.DrawColumn draw -> of(draw.column());
      case Step.SiteMarginals sites -> of(sites.updates(), entries).times(3);
      case Step.LinkMarginals links -> of(links.column());
      case Step.FactorMarginals marginals ->
          of(Kernel.MAP, marginals.size(), 1 + marginals.factors().length / 8.0);
      case Step.Truncate _, Step.AssignDraws _, Step.Draw _, Step.Result _, Step.Belief _ ->
          of(Kernel.MAP, 0, 1);
    };
  }

  private static Work of(Product shape) {
    double traffic = 0;
    double entries = 0;
    for (int table : new int[] {Product.LEFT, Product.RIGHT, Product.OUT}) {
      traffic += traffic(shape.size(table));
      entries += (double) shape.size(table);
    }
    Work work = of(Kernel.PRODUCT, (double) shape.terms() + traffic, 1);
    return new Work(work.operations, 1, Math.max((double) shape.terms() - entries, 0));
  }

  /** Packing and the use of each product weigh most when the other sides are short. */
  static Work of(Contraction shape) {
    double overhead = 8.0 / shape.rows() + 8.0 / shape.depth() + 16.0 / shape.columns();
    return of(Kernel.CONTRACT, (double) shape.terms() * (1 + overhead), 10);
  }

  /** What moving a table costs, in products: each doubling past the caches adds a little. */
  private static double traffic(long entries) {
    return entries * Math.clamp(0.15 * Math.getExponent((double) entries / CACHED), 0, 1.5);
  }

  /**
   * A column takes a pass for every three axes that it mixes, and further passes if it has many
   * more factors than those can carry. Its trips through memory cost about as much as one pass
   * more.
   */
  static Work of(SweepColumn column) {
    int axes = column.heads().length;
    int mixed = Long.bitCount(column.mixed());
    double updates =
        Math.max(mixed, 3) + Math.max(0, column.factors().length - 3 * mixed - 4) / 2.0;
    return of(Kernel.SWEEP, Math.scalb(updates + 3, axes), 3 + axes / 2.0);
  }

  /**
   * A site's loads and stores count as two products more, and the trips through memory as a site
   * more. The kernel has loops of its own for three to six levels.
   */
  private static Work of(SiteUpdates updates, long entries) {
    double terms = 6;
    double coefficients = 0;
    for (SiteUpdates.Site site : updates.sites()) {
      int levels = updates.levels()[site.axis()];
      terms += (levels >= 3 && levels <= 6 ? 1 : 2) * (levels + 2);
      coefficients += levels * levels * levels;
    }
    return of(Kernel.TRANSFER, terms * (double) entries, 2.0 * updates.sites().size())
        .plus(of(Kernel.MAP, coefficients, 0));
  }

  /** Both amounts together. */
  public Work plus(Work other) {
    double[] sum = operations.clone();
    for (int k = 0; k < sum.length; k++) {
      sum[k] += other.operations[k];
    }
    return new Work(sum, steps + other.steps, reused + other.reused);
  }

  /** This work, repeated. */
  public Work times(double count) {
    double[] product = operations.clone();
    for (int k = 0; k < product.length; k++) {
      product[k] *= count;
    }
    return new Work(product, steps * count, reused * count);
  }

  /** This work with its products done on logs. */
  public Work inLogs() {
    double products = operations(Kernel.PRODUCT);
    return plus(of(Kernel.PRODUCT, -products, 0)).plus(of(Kernel.LOG_PRODUCT, products, 0));
  }

  /** The operations of one kernel. */
  public double operations(Kernel kernel) {
    return operations[kernel.ordinal()];
  }

  /** The operations of all kernels. */
  public double operations() {
    double sum = 0;
    for (double count : operations) {
      sum += count;
    }
    return sum;
  }

  /** The time that this takes on a warm backend. */
  public double seconds(Rates rates) {
    double seconds = steps * rates.stepSeconds();
    for (Kernel kernel : Kernel.values()) {
      seconds += operations(kernel) == 0 ? 0 : rates.seconds(kernel, operations(kernel));
    }
    return seconds;
  }

  /** The planner's measure: seconds on one notional core. */
  public double cost() {
    return seconds(PLANNING) - PLANNING.seconds(Kernel.PRODUCT, 0.65 * reused);
  }
}
