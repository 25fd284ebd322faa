package dev.jointly.internal.model;

import dev.jointly.internal.engine.graph.Factor;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One summand of a conditional's log kernel, tabulated. Immutable. */
public final class LogKernelTable {
  private final int[] scope;
  private final Supplier<Factor> source;
  private final double @Nullable [] errors;
  private final double commonError;
  private final boolean hasZero;
  private final @Nullable MappedTable mapped;
  private volatile @Nullable Factor table;

  /**
   * Holds a table of logs.
   *
   * @param table over variables with two or more levels, in ascending order
   * @param errors how far each weight may be from its true value, relative to itself: by the
   *     rounding of written decimals in a table, and of floating point in a formula. For a written
   *     0 it is absolute.
   * @param commonError the same for all cells at once, where {@code errors} is null
   * @param hasZero whether any weight is a true zero
   */
  public LogKernelTable(
      Factor table, double @Nullable [] errors, double commonError, boolean hasZero) {
    this.scope = table.variables();
    this.source = () -> table;
    this.errors = errors;
    this.commonError = commonError;
    this.hasZero = hasZero;
    this.mapped = null;
    this.table = table;
  }

  /**
   * Holds positive probabilities off the heap, whose logs are taken only if someone asks for them.
   */
  public LogKernelTable(int[] scope, MappedTable mapped, Supplier<Factor> source) {
    this.scope = scope;
    this.source = source;
    this.errors = null;
    this.commonError = 0;
    this.hasZero = false;
    this.mapped = mapped;
  }

  /** A piece that is scanned for zeros. */
  public static LogKernelTable of(Factor table, double @Nullable [] errors, double commonError) {
    return new LogKernelTable(table, errors, commonError, Tables.hasZero(table));
  }

  /** Its log weights. */
  public Factor table() {
    Factor known = table;
    if (known == null) {
      // A race only repeats the work.
      known = source.get();
      table = known;
    }
    return known;
  }

  /** The error of each weight, or null if they share the {@link #commonError}. */
  public double @Nullable [] errors() {
    return errors;
  }

  /** The relative error of every weight, where there are no {@link #errors}. */
  public double commonError() {
    return commonError;
  }

  /** Whether any weight is a true zero. */
  public boolean hasZero() {
    return hasZero;
  }

  /** The probabilities as their file or their lender has them, if they are read in place. */
  public Optional<MappedTable> mapped() {
    return Optional.ofNullable(mapped);
  }

  /** Its variables. */
  public int[] scope() {
    return scope;
  }

  /** The relative error of the weight at a state. */
  public double errorAt(int[] state, int[] levels) {
    return errors == null ? commonError : new Factor(scope, errors).logValueAt(state, levels);
  }

  /** The piece over {@code kept}, with its other variables held at {@code state}. */
  public LogKernelTable restrict(int[] kept, int[] state, int[] levels) {
    return of(
        Tables.restrict(table(), kept, state, levels),
        errors == null
            ? null
            : Tables.restrict(new Factor(scope, errors), kept, state, levels).logValues(),
        commonError);
  }
}
