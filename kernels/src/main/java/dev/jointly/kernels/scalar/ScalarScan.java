package dev.jointly.kernels.scalar;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.jointly.kernels.Scan;
import java.lang.foreign.MemorySegment;

/** The definition of each scan, in plain loops. */
public final class ScalarScan implements Scan {
  /** Holds nothing. */
  public ScalarScan() {}

  @Override
  public boolean isStochastic(MemorySegment table, int width, double tolerance) {
    for (long start = 0; start < table.byteSize() / Double.BYTES; start += width) {
      double sum = 0;
      for (int i = 0; i < width; i++) {
        double entry = table.getAtIndex(JAVA_DOUBLE, start + i);
        sum += entry >= MIN_ENTRY ? entry : Double.POSITIVE_INFINITY;
      }
      if (Math.abs(sum - 1) > tolerance) {
        return false;
      }
    }
    return true;
  }

  @Override
  public boolean agree(Tiles first, Tiles second, double bound) {
    double[] top = new double[second.width()];
    for (int tile = 0; tile < first.starts().length; tile++) {
      for (int column = 0; column < top.length; column++) {
        top[column] = entry(second, tile, 0, column) / entry(first, tile, column, 0);
      }
      for (int row = 1; row < first.width(); row++) {
        double scale = entry(second, tile, row, 0) / (entry(first, tile, 0, row) * top[0]);
        for (int column = 1; column < top.length; column++) {
          double found = entry(second, tile, row, column);
          double implied = entry(first, tile, column, row) * top[column] * scale;
          if (Math.abs(implied - found) > bound * found) {
            return false;
          }
        }
      }
    }
    return true;
  }

  private static double entry(Tiles tiles, int tile, int row, int column) {
    long index = tiles.starts()[tile] + (long) row * tiles.stride() + column;
    return tiles.table().getAtIndex(JAVA_DOUBLE, index);
  }
}
