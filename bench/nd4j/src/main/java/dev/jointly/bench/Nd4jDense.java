package dev.jointly.bench;

import static org.nd4j.linalg.api.buffer.DataType.DOUBLE;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.util.function.DoubleSupplier;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.broadcast.BroadcastMulOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.ops.transforms.Transforms;

/**
 * Log Z of a dense binary network by the three-group product, in ND4J's operations.
 *
 * <p>Z = Σ (AB·BC)[a,c]·AC[a,c], where the groups have one size. The other variables are sliced,
 * and each of their states only rescales rows and columns. Tables are in Fortran order, as BLAS
 * takes them, and are reused between runs. They are not rescaled, so their entries must fit in a
 * double.
 */
final class Nd4jDense implements DoubleSupplier {
  private static final int SLICED = 3;

  private final INDArray intercepts;
  private final INDArray slopes;
  private final INDArrayIndex[] groups = new INDArrayIndex[4];
  private final INDArray[] states = new INDArray[4];
  private final INDArray ab;
  private final INDArray bc;
  private final INDArray ac;
  private final INDArray left;
  private final INDArray product;

  Nd4jDense(INDArray intercepts, INDArray slopes, int size) {
    this.intercepts = intercepts;
    this.slopes = slopes;
    for (int g = 0; g < groups.length; g++) {
      int end = g == SLICED ? slopes.rows() : (g + 1) * size;
      groups[g] = interval(g * size, end);
      states[g] = Nd4jTables.states(end - g * size);
    }
    ab = square(size);
    bc = square(size);
    ac = square(size);
    left = square(size);
    product = square(size);
  }

  private static INDArray square(int size) {
    return Nd4j.createUninitialized(DOUBLE, new long[] {1L << size, 1L << size}, 'f');
  }

  @Override
  public double getAsDouble() {
    expand(0, 1, ab);
    expand(1, 2, bc);
    expand(0, 2, ac);
    INDArray weights = Transforms.exp(own(SLICED), false);
    INDArray[] sides = new INDArray[SLICED];
    for (int g = 0; g < SLICED; g++) {
      INDArray logs = states[g].mmul(block(g, SLICED)).mmul(states[SLICED].transpose());
      sides[g] = Transforms.exp(logs.addiColumnVector(own(g)).dup('f'), false);
    }
    double total = 0;
    for (int s = 0; s < weights.length(); s++) {
      ab.mul(sides[1].getColumn(s).reshape(1, -1), left);
      Nd4j.gemm(left, bc, product, false, false, 1, 0);
      INDArray byA = product.muli(ac).mmul(sides[2].getColumn(s, true));
      total += weights.getDouble(s) * Nd4j.getBlasWrapper().dot(byA, sides[0].getColumn(s, true));
    }
    return Math.log(total);
  }

  /** The table of two groups' odds ratios, by doubling, so that no entry costs an exp. */
  private void expand(int rows, int cols, INDArray table) {
    INDArray links = Transforms.exp(states[rows].mmul(block(rows, cols)).dup('f'), false);
    table.getColumn(0).assign(1);
    for (int bit = 0; bit < links.columns(); bit++) {
      INDArray known = table.get(all(), interval(0, 1 << bit));
      INDArray next = table.get(all(), interval(1 << bit, 2 << bit));
      Nd4j.exec(new BroadcastMulOp(known, links.getColumn(bit), next, 0));
    }
  }

  /** The log weight of each state of a group, from the terms inside it. */
  private INDArray own(int g) {
    INDArray fields = states[g].mmul(block(g, g)).muli(0.5);
    return fields.addiRowVector(intercepts.get(groups[g])).muli(states[g]).sum(1);
  }

  private INDArray block(int rows, int cols) {
    return slopes.get(groups[rows], groups[cols]).dup();
  }
}
