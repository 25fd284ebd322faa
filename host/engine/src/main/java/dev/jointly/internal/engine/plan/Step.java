package dev.jointly.internal.engine.plan;

import dev.jointly.kernels.Blocks;
import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Margins;
import dev.jointly.kernels.Product;

/** One instruction of a program. Tables are numbered, and each is made by exactly one step. */
public sealed interface Step {
  /** Stands where a step has no such table. */
  int NONE = -1;

  /** The tables that the step reads. */
  int[] inputs();

  /** The table that the step makes, if it makes exactly one. */
  default int out() {
    return NONE;
  }

  /** All the tables that the step makes. */
  default int[] outputs() {
    return out() == NONE ? new int[0] : new int[] {out()};
  }

  /** Makes a small table, over these variables, as the product of some of the graph's factors. */
  record Load(int[] variables, int[] factors, int out) implements Step {
    @Override
    public int[] inputs() {
      return new int[0];
    }
  }

  /** Multiplies two tables, and sums. */
  record Multiply(Product shape, int left, int right, int out) implements Step {
    @Override
    public int[] inputs() {
      return new int[] {left, right};
    }
  }

  /** Multiplies two tables over the same variables, and sums the product in two ways. */
  record BothMargins(Margins shape, int left, int right, int rowSums, int columnSums)
      implements Step {
    @Override
    public int[] inputs() {
      return new int[] {left, right};
    }

    @Override
    public int[] outputs() {
      return new int[] {rowSums, columnSums};
    }
  }

  /**
   * Brings the tables of a three-group product, which has this many terms, into the range that
   * {@link Contract} needs, and notes how much mass that may have cost.
   */
  record Truncate(int[] inputs, double terms) implements Step {}

  /** Multiplies two truncated tables as matrices. */
  record Contract(Contraction shape, int left, int right, int out) implements Step {
    @Override
    public int[] inputs() {
      return new int[] {left, right};
    }
  }

  /** The three-table product of truncated tables, which leaves a sum for each row of each block. */
  record WeightedContract(Blocks shape, int[] inputs, int out) implements Step {}

  /**
   * A whole three-group product, straight from the graph's factors, with the marginals that its
   * layout asks for.
   *
   * @param room the table in which it keeps what no slice changes, for the whole run
   */
  record ScaledProduct(ScaledLayout layout, int room, int out) implements Step {
    @Override
    public int[] inputs() {
      return new int[0];
    }
  }

  /** Takes a table through one round of a sweep, or back. */
  record Advance(SweepColumn column, boolean backward, int from, int out) implements Step {
    @Override
    public int[] inputs() {
      return new int[] {from};
    }
  }

  /** Takes a table through a run of sites, or back. */
  record Transfer(SiteUpdates updates, boolean backward, int from, int out) implements Step {
    @Override
    public int[] inputs() {
      return new int[] {from};
    }
  }

  /**
   * Takes an adjoint back through a run of sites, and adds their factors' marginals to the
   * gradient.
   *
   * @param table the table that came into the run
   * @param spare room for another such table
   * @param scratch room for partial sums
   */
  record SiteMarginals(SiteUpdates updates, int adjoint, int table, int out, int spare, int scratch)
      implements Step {
    @Override
    public int[] inputs() {
      return new int[] {adjoint, table};
    }

    @Override
    public int[] outputs() {
      return new int[] {out, spare, scratch};
    }
  }

  /** Outputs a table whose entries are a factor of the slice's sum, by state of the variables. */
  record Result(int table, int[] variables, boolean truncated) implements Step {
    @Override
    public int[] inputs() {
      return new int[] {table};
    }
  }

  /** Decides which draws come from this slice. If none does, the slice ends here. */
  record AssignDraws() implements Step {
    @Override
    public int[] inputs() {
      return new int[0];
    }
  }

  /** Draws some variables from the product of two tables, whose other variables have been drawn. */
  record Draw(int[] variables, int left, int[] leftScope, int right, int[] rightScope)
      implements Step {
    @Override
    public int[] inputs() {
      return new int[] {left, right};
    }
  }

  /**
   * Draws the variables that a column of a sweep mixes, given those of the next column.
   *
   * @param next the next column's variables, slowest first
   * @param before the table that came into the column, which is overwritten
   * @param spare room for another such table
   */
  record DrawColumn(SweepColumn column, int[] next, int before, int spare) implements Step {
    @Override
    public int[] inputs() {
      return new int[] {before};
    }

    @Override
    public int[] outputs() {
      return new int[] {spare};
    }
  }

  /**
   * Adds to the gradient the marginals of some factors, from a table whose product with {@code
   * adjoint}, if that is not {@link #NONE}, is proportional to the slice's marginal over the
   * variables.
   *
   * @param size how many states the variables have
   * @param factors by their first axes, and then from the last end to the first
   * @param firsts the first axis that each factor depends on
   * @param ends the axis after the last that it depends on
   */
  record FactorMarginals(
      int table, int adjoint, double size, int[] variables, int[] factors, int[] firsts, int[] ends)
      implements Step {
    @Override
    public int[] inputs() {
      return adjoint == NONE ? new int[] {table} : new int[] {table, adjoint};
    }
  }

  /**
   * Adds to the gradient the marginals of the links that lead on from a column of a sweep.
   *
   * @param axes the axis of each link
   * @param before the table that came into the column
   * @param after the table that left it
   * @param adjoint the adjoint of {@code after}
   * @param spare room for another such table
   * @param scratch room for the partial sums of a cross margin
   */
  record LinkMarginals(
      SweepColumn column, int[] axes, int before, int after, int adjoint, int spare, int scratch)
      implements Step {
    @Override
    public int[] inputs() {
      return new int[] {before, after, adjoint};
    }

    @Override
    public int[] outputs() {
      return new int[] {spare, scratch};
    }
  }

  /** Outputs a small table that is proportional to the slice's margin over the variables. */
  record Belief(int table, int[] variables) implements Step {
    @Override
    public int[] inputs() {
      return new int[] {table};
    }
  }
}
