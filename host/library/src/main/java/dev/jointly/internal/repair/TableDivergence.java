package dev.jointly.internal.repair;

import dev.jointly.internal.compatibility.states.ConditionalLayout;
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
  private final double[] givenCondition;
  private final double[] givenCell;
  private double[] fitted = {};

  TableDivergence(ConditionalLayout conditions, int states) {
    width = conditions.blockSize();
    cellOf = new int[states];
    Arrays.setAll(cellOf, conditions::cellOf);
    stated = conditions.probabilities();
    occurs = new boolean[conditions.conditionCount()];
    for (int cell = 0; cell < stated.length; cell++) {
      occurs[cell / width] |= stated[cell] > 0;
    }
    givenCondition = new double[states];
    givenCell = new double[states];
  }

  /** The divergence at some log weights, at which the other methods then work. */
  double evaluate(double[] logWeights) {
    double[] cells = LogSumExp.byGroup(logWeights, state -> cellOf[state], stated.length);
    double[] conditions = LogSumExp.byGroup(cells, cell -> cell / width, occurs.length);
    fitted = new double[cells.length];
    double sum = 0;
    for (int cell = 0; cell < cells.length; cell++) {
      if (cells[cell] > Double.NEGATIVE_INFINITY) {
        double log = cells[cell] - conditions[cell / width];
        fitted[cell] = Math.exp(log);
        // g·log(g/p) − g + p sums to the same, but is never negative and is flat at p = g.
        double logRatio = stated[cell] > 0 ? log - Math.log(stated[cell]) : 0;
        double term =
            stated[cell] > 0 ? stated[cell] * (Math.expm1(logRatio) - logRatio) : fitted[cell];
        sum += occurs[cell / width] ? term : 0;
      }
    }
    for (int state = 0; state < cellOf.length; state++) {
      int cell = cellOf[state];
      boolean counts = occurs[cell / width] && logWeights[state] > Double.NEGATIVE_INFINITY;
      givenCell[state] = counts ? Math.exp(logWeights[state] - cells[cell]) : 0;
      givenCondition[state] = givenCell[state] * fitted[cell];
    }
    return sum;
  }

  boolean isPartial() {
    return stated.length < cellOf.length;
  }

  /** Adds to some states the heavier ones of each cell that their conditions need and they miss. */
  void complete(BitSet states) {
    BitSet cells = new BitSet();
    BitSet conditions = new BitSet();
    states.stream().forEach(state -> cells.set(cellOf[state]));
    cells.stream().forEach(cell -> conditions.set(cell / width));
    for (int state = 0; state < cellOf.length; state++) {
      int cell = cellOf[state];
      if (givenCell[state] * cellOf.length >= 0.5 * stated.length
          && stated[cell] > 0
          && conditions.get(cell / width)
          && !cells.get(cell)) {
        states.set(state);
      }
    }
  }

  /** p(cell | condition) for each cell, and 0 under a condition that p cannot reach. */
  double[] fitted() {
    return fitted;
  }

  /** Adds the gradient, and the size of the terms that make it up. */
  void addGradient(double[] gradient, double[] scale) {
    for (int state = 0; state < cellOf.length; state++) {
      double target = stated[cellOf[state]] * givenCell[state];
      gradient[state] += givenCondition[state] - target;
      scale[state] += givenCondition[state] + target;
    }
  }

  /** Adds the Fisher information times a vector. For a full conditional that is the Hessian. */
  void addInformationTimes(double[] vector, double[] product) {
    double[] cellMeans = new double[stated.length];

    for (int state = 0; state < cellOf.length; state++) {
      cellMeans[cellOf[state]] += givenCell[state] * vector[state];
    }
    for (int start = 0; start < cellMeans.length; start += width) {
      double conditionMean = 0;
      for (int cell = start; cell < start + width; cell++) {
        conditionMean += fitted[cell] * cellMeans[cell];
      }
      for (int cell = start; cell < start + width; cell++) {
        cellMeans[cell] -= conditionMean;
      }
    }
    for (int state = 0; state < cellOf.length; state++) {
      product[state] += givenCondition[state] * cellMeans[cellOf[state]];
    }
  }
}
