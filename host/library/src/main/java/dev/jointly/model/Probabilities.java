package dev.jointly.model;

import java.lang.foreign.MemorySegment;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a conditional table, with the {@code given} variables first and the {@code of}
 * variables running fastest.
 *
 * @param values handed over: they are overwritten as the table is built
 * @param halfUnits half a unit in the last written decimal of each entry; null if not written
 * @param relativeError the rounding of the number format that held them, if not written
 * @param mapped doubles in a file, in place of the values; it must not change while they are in use
 * @param lender if the mapped doubles are the caller's instead, whether they are still there
 */
public record Probabilities(
    double[] values,
    double @Nullable [] halfUnits,
    double relativeError,
    @Nullable MemorySegment mapped,
    @Nullable BooleanSupplier lender) {
  /** Entries on the heap. */
  public Probabilities(double[] values, double @Nullable [] halfUnits, double relativeError) {
    this(values, halfUnits, relativeError, null, null);
  }

  /** Entries in a mapped file. */
  public Probabilities(MemorySegment mapped) {
    this(new double[0], null, 0, mapped, null);
  }

  /**
   * Doubles in native memory, which the model reads in place. It refuses to answer once they have
   * changed, their arena has closed, or {@code isHeld} is false.
   */
  public static Probabilities lent(MemorySegment entries, BooleanSupplier isHeld) {
    return new Probabilities(new double[0], null, 0, entries, isHeld);
  }
}
