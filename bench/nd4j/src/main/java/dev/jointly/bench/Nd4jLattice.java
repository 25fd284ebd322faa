package dev.jointly.bench;

import static org.nd4j.linalg.api.buffer.DataType.DOUBLE;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/**
 * Log Z of a homogeneous lattice by the transfer recursion, in ND4J's operations.
 *
 * <p>A column step is a Kronecker product of 2×2 matrices, and then a diagonal. One matrix product
 * mixes the lowest few bits of the table's index and moves them to the top, so every pass is
 * contiguous and the last one restores the order. The lattice is symmetric, so half of its columns
 * suffice.
 */
final class Nd4jLattice implements DoubleSupplier {
  /** The model, with no more rows than columns, and at least two columns. */
  record Shape(int rows, int cols, double alpha, double beta1, double beta2) {}

  private final Shape shape;
  private final int[] passes;
  private final INDArray[] states;
  private final INDArray diagonal;
  private final INDArray middle;
  private final INDArray[] tables = new INDArray[2];

  /** Each of the two tables as each pass reads it, and as each pass writes it. */
  private final INDArray[][] sources = new INDArray[2][];

  private final INDArray[][] targets = new INDArray[2][];

  /** Shares the rows evenly among this many passes. */
  Nd4jLattice(Shape shape, int count) {
    this.shape = shape;
    passes = IntStream.range(0, count).map(pass -> (shape.rows + pass) / count).toArray();
    states = IntStream.of(passes).mapToObj(Nd4jTables::states).toArray(INDArray[]::new);
    long entries = 1L << shape.rows;
    diagonal = Nd4j.createUninitialized(DOUBLE, entries);
    middle = diagonal.ulike();
    for (int t = 0; t < tables.length; t++) {
      INDArray table = diagonal.ulike();
      tables[t] = table;
      sources[t] = views(table, true);
      targets[t] = views(table, false);
    }
  }

  private INDArray[] views(INDArray table, boolean lowBits) {
    return IntStream.of(passes)
        .mapToObj(bits -> {
          long few = 1L << bits;
          long rest = table.length() / few;
          return (lowBits ? table.reshape('c', rest, few) : table.reshape('f', rest, few));
        })
        .toArray(INDArray[]::new);
  }

  @Override
  public double getAsDouble() {
    fillDiagonal();
    INDArray[] mixers = new INDArray[passes.length];
    for (int pass = 0; pass < passes.length; pass++) {
      INDArray shared = states[pass].mmul(states[pass].transpose());
      mixers[pass] = Transforms.exp(shared.muli(shape.beta2), false);
    }
    int now = 0;
    tables[now].assign(diagonal);
    double logScale = 0;
    double total = 1;
    int steps = shape.cols / 2;
    for (int step = 1; step <= steps; step++) {
      if (step == steps && shape.cols % 2 == 0) {
        middle.assign(tables[now]);
        logScale += Math.log(total) / 2;
      } else {
        logScale += Math.log(total);
      }
      for (int pass = 0; pass < passes.length; pass++, now = 1 - now) {
        double scale = pass == 0 ? 1 / total : 1;
        Nd4j.gemm(sources[now][pass], mixers[pass], targets[1 - now][pass], false, false, scale, 0);
      }
      // Entry 0 is now the sum of the last table, so the scale costs no pass of its own.
      total = tables[now].getDouble(0);
      if (step < steps) {
        tables[now].muli(diagonal);
      }
    }
    if (shape.cols % 2 == 1) {
      tables[now].mul(diagonal, middle);
    }
    return 2 * logScale + Math.log(Nd4j.getBlasWrapper().dot(middle, tables[now]));
  }

  /** The weight of each state of one column, by doubling. */
  private void fillDiagonal() {
    double alone = Math.exp(shape.alpha);
    double joined = Math.exp(shape.alpha + shape.beta1);
    diagonal.putScalar(0, 1).putScalar(1, alone);
    for (long half = 1; 2 * half < diagonal.length(); half *= 2) {
      part(0, half).mul(alone, part(2, half));
      part(1, half).mul(joined, part(3, half));
    }
  }

  private INDArray part(int index, long length) {
    return diagonal.get(interval(index * length, (index + 1) * length));
  }
}
