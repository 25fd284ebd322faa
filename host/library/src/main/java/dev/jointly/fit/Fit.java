package dev.jointly.fit;

import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/** A fit that has converged. Immutable. */
public abstract class Fit {
  /** An estimate, and its standard error, which is NaN if the notes say that there is none. */
  public record Estimate(double estimate, double se) {}

  /** An event's proportion in the data, and its probability in the fitted model. */
  public record Share(String name, double observed, double fitted) {}

  /**
   * An exact log-likelihood, without any penalty.
   *
   * @param logZ that of the fitted model, or NaN if it differs between rows
   * @param degreesOfFreedom the count of free parameters, or their effective count under a penalty
   */
  public record Likelihood(
      double logLikelihood, double logZ, double degreesOfFreedom, double aic, double bic) {}

  private final Map<String, Estimate> parameters;
  private final Optional<Likelihood> likelihood;
  private final OptionalDouble logPseudoLikelihood;
  private final Map<String, Estimate> pseudo;
  private final int rowsUsed;
  private final Map<String, String> ones;
  private final List<Share> margins;
  private final List<String> notes;

  /** Only Jointly makes subclasses. It takes copies. */
  protected Fit(
      Map<String, Estimate> parameters,
      Optional<Likelihood> likelihood,
      OptionalDouble logPseudoLikelihood,
      Map<String, Estimate> pseudo,
      int rowsUsed,
      Map<String, String> ones,
      List<Share> margins,
      List<String> notes) {
    this.parameters = Collections.unmodifiableMap(new LinkedHashMap<>(parameters));
    this.likelihood = likelihood;
    this.logPseudoLikelihood = logPseudoLikelihood;
    this.pseudo = Collections.unmodifiableMap(new LinkedHashMap<>(pseudo));
    this.rowsUsed = rowsUsed;
    this.ones = Collections.unmodifiableMap(new LinkedHashMap<>(ones));
    this.margins = List.copyOf(margins);
    this.notes = List.copyOf(notes);
  }

  /** The estimates by name, in the model's order. */
  public final Map<String, Estimate> parameters() {
    return parameters;
  }

  /** The exact likelihood at the estimate; empty for a pseudo-likelihood fit. */
  public final Optional<Likelihood> likelihood() {
    return likelihood;
  }

  /** Present only for a pseudo-likelihood fit. */
  public final OptionalDouble logPseudoLikelihood() {
    return logPseudoLikelihood;
  }

  /** For an exact fit of a lattice, the pseudo-likelihood estimates if they are finite. */
  public final Map<String, Estimate> pseudo() {
    return pseudo;
  }

  /** How many rows, or sites of a lattice, the fit is based on. */
  public final int rowsUsed() {
    return rowsUsed;
  }

  /** For each two-valued column, the value that counts as 1. */
  public final Map<String, String> ones() {
    return ones;
  }

  /** Fitted against observed proportions; empty for a pseudo-likelihood fit. */
  public final List<Share> margins() {
    return margins;
  }

  /** What was assumed or left out. */
  public final List<String> notes() {
    return notes;
  }

  /** The estimate of one parameter; bad input if there is none of this name. */
  public final Estimate parameter(String name) {
    return Words.lookUp("parameter", name, parameters);
  }

  /** Writes the fitted model's file, whole or not at all. */
  public abstract void write(Path file);

  @Override
  public final String toString() {
    return "Fit[parameters=%s, likelihood=%s, logPseudoLikelihood=%s, rowsUsed=%s, notes=%s]"
        .formatted(parameters, likelihood, logPseudoLikelihood, rowsUsed, notes);
  }
}
