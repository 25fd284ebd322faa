package dev.jointly.kernels.simd;

import static dev.jointly.kernels.simd.Lanes.BYTES;
import static dev.jointly.kernels.simd.Lanes.ORDER;
import static dev.jointly.kernels.simd.Lanes.SPECIES;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromMemorySegment;

import dev.jointly.kernels.Extent;
import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorOperators;

/**
 * Kernels that visit each entry from {@code at} up to {@code end}, in whole vectors. The JDK's
 * vector exp and log change their last bit once compiled, so these have polynomials of their own,
 * good to about two units in the last place.
 */
final class Entrywise {
  /** The leading 32 bits of log 2, whose products with exponents are exact, and the rest. */
  private static final double LN2_HIGH = 0x1.62e42feep-1;

  private static final double LN2_LOW = 0x1.a39ef35793c76p-33;

  /** Adding this rounds to an integer, and leaves that integer in the low bits. */
  private static final double ROUNDER = 0x1.8p52;

  private static final int MANTISSA_BITS = 52;
  private static final long SQRT_HALF = Double.doubleToRawLongBits(Math.sqrt(0.5));

  private Entrywise() {}

  static void exp(MemorySegment memory, long at, long end, double shift, double floor) {
    for (; at < end; at += BYTES) {
      DoubleVector x = fromMemorySegment(SPECIES, memory, at, ORDER).sub(shift);
      exp(x).blend(0, x.lt(floor)).intoMemorySegment(memory, at, ORDER);
    }
  }

  /**
   * exp x = 2ᵏ exp r with |r| ≤ ½ log 2, where Taylor's series to r¹³ is exact to 5e-18. The result
   * must be a normal double.
   *
   * <p>Vectors cross this call, so it must be inlined. Keep it short and free of branches, and call
   * it only from small loops.
   */
  static DoubleVector exp(DoubleVector x) {
    DoubleVector rounded = x.fma(1 / (LN2_HIGH + LN2_LOW), ROUNDER);
    DoubleVector k = rounded.sub(ROUNDER);
    DoubleVector r = k.fma(broadcast(SPECIES, -LN2_LOW), k.fma(broadcast(SPECIES, -LN2_HIGH), x));
    DoubleVector r2 = r.mul(r);
    DoubleVector high =
        r.fma(1 / 6227020800.0, 1 / 479001600.0)
            .fma(r2, r.fma(1 / 39916800.0, 1 / 3628800.0))
            .fma(r2, r.fma(1 / 362880.0, 1 / 40320.0))
            .fma(r2, r.fma(1 / 5040.0, 1 / 720.0))
            .fma(r2, r.fma(1 / 120.0, 1 / 24.0))
            .fma(r2, r.fma(1 / 6.0, 1 / 2.0));
    LongVector power = rounded.reinterpretAsLongs().lanewise(VectorOperators.LSHL, MANTISSA_BITS);
    return high.fma(r2, r).add(1).reinterpretAsLongs().add(power).reinterpretAsDoubles();
  }

  /** The same steps on one double, and so the same bits, in half the time of {@link StrictMath}. */
  static double scalarExp(double x) {
    double rounded = Math.fma(x, 1 / (LN2_HIGH + LN2_LOW), ROUNDER);
    double k = rounded - ROUNDER;
    double r = Math.fma(k, -LN2_LOW, Math.fma(k, -LN2_HIGH, x));
    double r2 = r * r;
    double high = Math.fma(r, 1 / 6227020800.0, 1 / 479001600.0);
    high = Math.fma(high, r2, Math.fma(r, 1 / 39916800.0, 1 / 3628800.0));
    high = Math.fma(high, r2, Math.fma(r, 1 / 362880.0, 1 / 40320.0));
    high = Math.fma(high, r2, Math.fma(r, 1 / 5040.0, 1 / 720.0));
    high = Math.fma(high, r2, Math.fma(r, 1 / 120.0, 1 / 24.0));
    high = Math.fma(high, r2, Math.fma(r, 1 / 6.0, 1 / 2.0));
    long power = Double.doubleToRawLongBits(rounded) << MANTISSA_BITS;
    return Double.longBitsToDouble(Double.doubleToRawLongBits(Math.fma(high, r2, r) + 1) + power);
  }

  /** log x = k log 2 + 2 atanh s, where x = 2ᵏ m, √½ ≤ m < √2 and s = (m − 1)/(m + 1). */
  static void log(MemorySegment memory, long at, long end) {
    for (; at < end; at += BYTES) {
      DoubleVector x = fromMemorySegment(SPECIES, memory, at, ORDER);
      LongVector bits = x.reinterpretAsLongs();
      // The bias keeps the exponent positive, since few processors shift signed longs.
      LongVector biased =
          bits.add((1023L << MANTISSA_BITS) - SQRT_HALF)
              .lanewise(VectorOperators.LSHR, MANTISSA_BITS);
      DoubleVector k =
          biased.or(Double.doubleToRawLongBits(ROUNDER)).reinterpretAsDoubles().sub(ROUNDER + 1023);
      DoubleVector m =
          bits.sub(biased.sub(1023).lanewise(VectorOperators.LSHL, MANTISSA_BITS))
              .reinterpretAsDoubles();
      DoubleVector s = m.sub(1).div(m.add(1));
      DoubleVector z = s.mul(s);
      DoubleVector z2 = z.mul(z);
      DoubleVector series =
          z.fma(2 / 21.0, 2 / 19.0)
              .fma(z2, z.fma(2 / 17.0, 2 / 15.0))
              .fma(z2, z.fma(2 / 13.0, 2 / 11.0))
              .fma(z2, z.fma(2 / 9.0, 2 / 7.0))
              .fma(z2, z.fma(2 / 5.0, 2 / 3.0));
      DoubleVector small = series.fma(z.mul(s), k.mul(LN2_LOW)).add(s.add(s));
      k.fma(broadcast(SPECIES, LN2_HIGH), small)
          .blend(Double.NEGATIVE_INFINITY, x.eq(0))
          .intoMemorySegment(memory, at, ORDER);
    }
  }

  static void affine(MemorySegment memory, long at, long end, double factor, double addend) {
    for (; at < end; at += BYTES) {
      fromMemorySegment(SPECIES, memory, at, ORDER)
          .fma(factor, addend)
          .intoMemorySegment(memory, at, ORDER);
    }
  }

  /**
   * Takes two vectors at a time. Blends stand in for min and max, which are slow for NaN's sake.
   */
  static Extent extent(MemorySegment memory, long at, long end, double zero) {
    DoubleVector least = broadcast(SPECIES, Double.POSITIVE_INFINITY);
    DoubleVector greatest = broadcast(SPECIES, zero);
    for (; at < end; at += 2L * BYTES) {
      DoubleVector x = fromMemorySegment(SPECIES, memory, at, ORDER);
      DoubleVector y = fromMemorySegment(SPECIES, memory, at + BYTES, ORDER);
      DoubleVector high = x.blend(y, x.lt(y));
      greatest = high.blend(greatest, high.lt(greatest));
      x = x.blend(Double.POSITIVE_INFINITY, x.eq(zero));
      y = y.blend(Double.POSITIVE_INFINITY, y.eq(zero));
      DoubleVector low = x.blend(y, y.lt(x));
      least = low.blend(least, low.compare(VectorOperators.GT, least));
    }
    return new Extent(
        least.reduceLanes(VectorOperators.MIN), greatest.reduceLanes(VectorOperators.MAX));
  }
}
