package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.COUNT;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.VectorOperators.GT;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.XOR;

import dev.jointly.kernels.HeatBath;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorSpecies;

/** The heat bath with a particle in each lane. */
final class SimdHeatBath implements HeatBath {
  private static final VectorSpecies<Long> LONGS = SPECIES.withLanes(long.class);

  @Override
  public void sweep(Sites sites, double beta, Tile tile) {
    double[] fields = new double[TILE];
    double[] uniforms = new double[TILE];
    double[] odds = new double[TILE];
    for (int site = 0; site < sites.biases().length; site++) {
      fields(
          sites.biases()[site],
          sites.neighbours()[site],
          sites.couplings()[site],
          tile.levels(),
          fields);
      uniforms(tile.state0(), tile.state1(), uniforms);
      sites.scaledPriors(site, beta, tile.components(), odds);
      odds(fields, -beta / (1 << SQUARINGS), odds);
      update(fields, odds, uniforms, tile.levels(), site * TILE, tile.logRatios());
    }
  }

  /** A level is 0 or 1, so its product is exact, and fusing it changes no bit. */
  private static void fields(
      double bias, int[] others, double[] couplings, double[] levels, double[] fields) {
    for (int p = 0; p < TILE; p += 4 * COUNT) {
      DoubleVector a = broadcast(SPECIES, bias);
      DoubleVector b = a;
      DoubleVector c = a;
      DoubleVector d = a;
      for (int k = 0; k < others.length; k++) {
        DoubleVector coupling = broadcast(SPECIES, couplings[k]);
        int at = others[k] * TILE + p;
        a = fromArray(SPECIES, levels, at).fma(coupling, a);
        b = fromArray(SPECIES, levels, at + COUNT).fma(coupling, b);
        c = fromArray(SPECIES, levels, at + 2 * COUNT).fma(coupling, c);
        d = fromArray(SPECIES, levels, at + 3 * COUNT).fma(coupling, d);
      }
      a.intoArray(fields, p);
      b.intoArray(fields, p + COUNT);
      c.intoArray(fields, p + 2 * COUNT);
      d.intoArray(fields, p + 3 * COUNT);
    }
  }

  private static void uniforms(long[] state0, long[] state1, double[] uniforms) {
    for (int p = 0; p < TILE; p += COUNT) {
      LongVector first = LongVector.fromArray(LONGS, state0, p);
      LongVector second = LongVector.fromArray(LONGS, state1, p);
      LongVector mixed = first.lanewise(XOR, first.lanewise(LSHL, 23));
      second.intoArray(state0, p);
      mixed
          .lanewise(XOR, second)
          .lanewise(XOR, mixed.lanewise(LSHR, 18))
          .lanewise(XOR, second.lanewise(LSHR, 5))
          .intoArray(state1, p);
      first
          .add(second)
          .lanewise(LSHR, 12)
          .or(ONE)
          .reinterpretAsDoubles()
          .sub(1)
          .intoArray(uniforms, p);
    }
  }

  /** The array of odds comes in holding the scaled priors. */
  private static void odds(double[] fields, double factor, double[] odds) {
    for (int p = 0; p < TILE; p += COUNT) {
      DoubleVector x = fromArray(SPECIES, fields, p).mul(factor).sub(fromArray(SPECIES, odds, p));
      // Below 512 bits, min and max are slow for the sake of NaN.
      x =
          x.blend(-MAX_ARGUMENT, x.lt(-MAX_ARGUMENT))
              .blend(MAX_ARGUMENT, x.compare(GT, MAX_ARGUMENT));
      DoubleVector y =
          x.mul(1 / 120.0).add(1 / 24.0).mul(x).add(1 / 6.0).mul(x).add(1 / 2.0).mul(x).add(1);
      y.mul(x).add(1).intoArray(odds, p);
    }
    for (int done = 0; done < SQUARINGS; done += 4) {
      for (int p = 0; p < TILE; p += COUNT) {
        DoubleVector y = fromArray(SPECIES, odds, p);
        y = y.mul(y);
        y = y.mul(y);
        y = y.mul(y);
        y.mul(y).intoArray(odds, p);
      }
    }
  }

  private static void update(
      double[] fields,
      double[] odds,
      double[] uniforms,
      double[] levels,
      int start,
      double[] logRatios) {
    for (int p = 0; p < TILE; p += COUNT) {
      DoubleVector test = fromArray(SPECIES, odds, p).add(1).mul(fromArray(SPECIES, uniforms, p));
      DoubleVector level = DoubleVector.zero(SPECIES).blend(1, test.lt(1));
      DoubleVector change = level.sub(fromArray(SPECIES, levels, start + p));
      change
          .fma(fromArray(SPECIES, fields, p), fromArray(SPECIES, logRatios, p))
          .intoArray(logRatios, p);
      level.intoArray(levels, start + p);
    }
  }
}
