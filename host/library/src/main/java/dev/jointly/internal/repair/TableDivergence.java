package dev.jointly.internal.repair;

import dev.jointly.internal.compatibility.states.Lines;
import dev.jointly.internal.engine.graph.LogSumExp;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Σ over conditions c of KL(g(· | c) ‖ p(· | c)) for one conditional g, as a function of the log
 * weights of the joint p. A condition counts if g has a distribution there and p can reach it.
 */
final class TableDivergence {
  private final int width;
  private final int[] cellOf;
  private final double[] stated;
  private final boolean[] occurs;
  private final double[] inLine;
  private final double[] inCell;
  private double[] fitted = {};

  TableDivergence(Lines lines, int states) {
    width = lines.width();
    cellOf = new int[states];
    Arrays.setAll(cellOf, lines::cellOf);
    stated = lines.chances();
    occurs = new boolean[lines.count()];
    for (int cell = 0; cell < stated.length; cell++) {
      occurs[cell / width] |= stated[cell] > 0;
    }
    inLine = new double[states];
    inCell = new double[states];
  }

  /** Moves to some log weights, and returns the divergence there. */
  double moveTo(double[] logWeights) {
    double[] cells = LogSumExp.byGroup(logWeights, state -> cellOf[state], stated.length);
    double[] lines = LogSumExp.byGroup(cells, cell -> cell / width, occurs.length);
    fitted = new double[cells.length];
    double sum = 0;
    for (int cell = 0; cell < cells.length; cell++) {
      if (cells[cell] > Double.NEGATIVE_INFINITY) {
        double log = cells[cell] - lines[cell / width];
        fitted[cell] = Math.exp(log);
        // g·log(g/p) − g + p sums to the same, but is never negative and is flat at p = g.
        double miss = stated[cell] > 0 ? log - Math.log(stated[cell]) : 0;
        double term = stated[cell] > 0 ? stated[cell] * (Math.expm1(miss) - miss) : fitted[cell];
        sum += occurs[cell / width] ? term : 0;
      }
    }
    for (int state = 0; state < cellOf.length; state++) {
      int cell = cellOf[state];
      boolean counts = occurs[cell / width] && logWeights[state] > Double.NEGATIVE_INFINITY;
      inCell[state] = counts ? Math.exp(logWeights[state] - cells[cell]) : 0;
      inLine[state] = inCell[state] * fitted[cell];
    }
    return sum;
  }

  boolean isPartial() {
    return stated.length < cellOf.length;
  }

  /** Adds to some states the heavier ones of each cell that their lines need and they miss. */
  void complete(BitSet states) {
    BitSet cells = new BitSet();
    BitSet lines = new BitSet();
    states.stream().forEach(state -> cells.set(cellOf[state]));
    cells.stream().forEach(cell -> lines.set(cell / width));
    for (int state = 0; state < cellOf.length; state++) {
      int cell = cellOf[state];
      if (inCell[state] * cellOf.length >= 0.5 * stated.length
          && stated[cell] > 0
          && lines.get(cell / width)
          && !cells.get(cell)) {
        states.set(state);
      }
    }
  }

  /** p(cell | line) for each cell, and 0 on a line that p cannot reach. */
  double[] fitted() {
    return fitted;
  }

  /** Adds the gradient, and the size of the terms that make it up. */
  void addGradient(double[] gradient, double[] scale) {
    for (int state = 0; state < cellOf.length; state++) {
      double wanted = stated[cellOf[state]] * inCell[state];
      gradient[state] += inLine[state] - wanted;
      scale[state] += inLine[state] + wanted;
    }
  }

  /** Adds the Fisher information times a vector. For a full conditional that is the Hessian. */
  void addCurvature(double[] vector, double[] product) {
    double[] cellMeans = new double[stated.length];

    for (int state = 0; state < cellOf.length; state++) {
      cellMeans[cellOf[state]] += inCell[state] * vector[state];
    }
    for (int start = 0; start < cellMeans.length; start += width) {
      double lineMean = 0;
      for (int cell = start; cell < start + width; cell++) {
        lineMean += fitted[cell] * cellMeans[cell];
      }
      for (int cell = start; cell < start + width; cell++) {
        cellMeans[cell] -= lineMean;
      }
    }
    for (int state = 0; state < cellOf.length; state++) {
      product[state] += inLine[state] * cellMeans[cellOf[state]];
    }
  }
}
