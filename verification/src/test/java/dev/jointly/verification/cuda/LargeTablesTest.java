package dev.jointly.verification.cuda;

import static dev.jointly.kernels.Product.LEFT;
import static dev.jointly.kernels.Product.OUT;
import static dev.jointly.kernels.Product.RIGHT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.kernels.Backend;
import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Sweep;
import dev.jointly.kernels.Workspace;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Indices past 32 bits, in 64 GiB that the operating system supplies as zeros page by page. Only
 * the first and last blocks of each grid run, and the tests look at what the last one wrote.
 */
@Tag(StandIn.TAG)
class LargeTablesTest {
  private static final long SIZE = 1L << 33;

  private Backend backend;
  private Workspace workspace;

  @BeforeEach
  void open() {
    backend = StandIn.started("");
    StandIn.set("ends=1 memory=" + (80L << 30));
    workspace = backend.open(SIZE + (1 << 20), Long.MAX_VALUE);
  }

  @AfterEach
  void close() {
    workspace.close();
    backend.close();
  }

  private void put(long at, double value) {
    workspace.write(at, new double[] {value}, 1);
  }

  private double get(long at) {
    double[] value = new double[1];
    workspace.read(at, value, 1);
    return value[0];
  }

  @Test
  void aProductWithThatManyOutputs() {
    long right = SIZE + (1 << 17);
    put(right - 1, 3);
    put(right + (1 << 16) - 1, 5);
    int[] members = {LEFT | OUT, RIGHT | OUT};
    workspace.product(
        new Product(new long[] {1 << 17, 1 << 16}, members), Domain.LINEAR, SIZE, right, 0);
    assertThat(get(SIZE - 1)).isEqualTo(15);
  }

  @Test
  void aProductWithThatManyInputs() {
    long out = SIZE + 256;
    put(SIZE - 1, 3);
    put(SIZE + 255, 5);
    int[] members = {LEFT | OUT, LEFT, LEFT | RIGHT};
    long rows = 1 << 19;
    workspace.product(
        new Product(new long[] {rows, 64, 256}, members), Domain.LINEAR, 0, SIZE, out);
    assertThat(get(out + rows - 1)).isEqualTo(15);
  }

  @Test
  void aMatrixProductWithThatManyCells() {
    int rows = 1 << 20;
    int columns = 1 << 12;
    long left = SIZE / 2;
    long right = left + rows;
    put(right - 1, 3);
    put(right + columns - 1, 5);
    Contraction shape = new Contraction(rows, 1, columns, false, false);
    workspace.contract(shape, left, right, 0);
    assertThat(get(left - 1)).isEqualTo(15);
    workspace.contract(shape, left, right, 0, SIZE);
    assertThat(get(SIZE + rows - 1)).isEqualTo(225);
  }

  @Test
  void aTiledProductWithThatManyOutputs() {
    long right = SIZE + (1 << 19);
    put(SIZE + (1 << 17) - 1, 3);
    put(right + (1 << 16) - 1, 5);
    put(right - 1, 7);
    put(right + (1 << 18) - 1, 11);
    int[] members = {LEFT | RIGHT, LEFT | OUT, RIGHT | OUT};
    workspace.product(
        new Product(new long[] {4, 1 << 17, 1 << 16}, members), Domain.LINEAR, SIZE, right, 0);
    double[] last = new double[1];
    workspace.gather(new long[] {SIZE - 8}, 1, new long[] {7}, last);
    assertThat(last).containsExactly(3 * 5 + 7 * 11);
    assertThat(StandIn.count("product_tiled.sm90")).isPositive();
  }

  @Test
  void aSweepOfThirtyThreeAxes() {
    long top = SIZE / 2;
    put(SIZE - 1, 3);
    put(SIZE - 1 - top, 5);
    double[] ratios = new double[33];
    ratios[32] = 7;
    Sweep.Weights weights = new Sweep.Weights(top | 1, new double[] {1, 2, 1, 10});
    workspace.sweep(new Sweep(33, List.of(weights), top, ratios, true), 0, 0);
    assertThat(get(SIZE - 1 - top)).isEqualTo(5 * 2 + 3 * 10);
    assertThat(get(SIZE - 1)).isEqualTo(5 * 2 + 7 * 3 * 10);
  }

  @Test
  void aMapOfThatManyEntries() {
    put(SIZE - 1, 3);
    workspace.affine(0, SIZE, 2, 0);
    assertThat(get(SIZE - 1)).isEqualTo(6);
  }
}
