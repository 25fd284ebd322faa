package dev.jointly.fit;

import dev.jointly.internal.fit.FitPlotData;
import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;

/**
 * A fit that has converged.
 *
 * @param parameters by name, in the model's order
 * @param likelihood the exact likelihood at the estimate; empty for a pseudo-likelihood fit
 * @param logPseudoLikelihood present only for a pseudo-likelihood fit
 * @param pseudo for an exact fit of a lattice, the pseudo-likelihood estimates if they are finite
 * @param rowsUsed how many rows, or sites of a lattice, the fit is based on
 * @param ones for each two-valued column, the value that counts as 1
 * @param margins fitted against observed shares; empty for a pseudo-likelihood fit
 * @param notes what was assumed or left out
 * @param picture the network or the lattice, for a report
 * @param writer what {@link #write} calls
 */
public record Fit(
    Map<String, Estimate> parameters,
    Optional<Likelihood> likelihood,
    OptionalDouble logPseudoLikelihood,
    Map<String, Estimate> pseudo,
    int rowsUsed,
    Map<String, String> ones,
    List<Share> margins,
    List<String> notes,
    FitPlotData picture,
    Consumer<Path> writer) {
  /** An estimate, and its standard error, which is NaN if the notes say that there is none. */
  public record Estimate(double estimate, double se) {}

  /** How often something is so in the data, and its chance in the fitted model. */
  public record Share(String name, double observed, double fitted) {}

  /**
   * An exact log-likelihood, without any penalty.
   *
   * @param logZ that of the fitted model, or NaN if it differs between rows
   * @param degreesOfFreedom the count of free parameters, or their effective count under a penalty
   */
  public record Likelihood(
      double logLikelihood, double logZ, double degreesOfFreedom, double aic, double bic) {
    public static Likelihood of(double value, double logZ, double degrees, int sample) {
      return new Likelihood(
          value, logZ, degrees, 2 * (degrees - value), degrees * Math.log(sample) - 2 * value);
    }
  }

  /** Takes copies. */
  public Fit {
    parameters = Collections.unmodifiableMap(new LinkedHashMap<>(parameters));
    pseudo = Collections.unmodifiableMap(new LinkedHashMap<>(pseudo));
    ones = Collections.unmodifiableMap(new LinkedHashMap<>(ones));
    margins = List.copyOf(margins);
    notes = List.copyOf(notes);
  }

  /** The comment at the top of a fitted model's file. */
  public static String heading(OptionalDouble logPseudoLikelihood, List<String> penalties) {
    boolean pseudo = logPseudoLikelihood.isPresent();
    if (penalties.isEmpty()) {
      return pseudo ? "Fitted by pseudo-likelihood." : "Fitted by exact maximum likelihood.";
    }
    return "Fitted by penalised %s, with %s."
        .formatted(pseudo ? "pseudo-likelihood" : "likelihood", Words.list(penalties));
  }

  /** The notes on rows that are wholly and partly empty. */
  public static List<String> emptyCells(int blank, int incomplete) {
    List<String> notes = new ArrayList<>();
    if (blank > 0) {
      notes.add("Not counted, since every cell is empty: %s.".formatted(Words.count(blank, "row")));
    }
    if (incomplete > 0) {
      notes.add(
          "Empty cells are summed out of the likelihood in %s."
              .formatted(Words.count(incomplete, "row")));
    }
    return notes;
  }

  /** The note on a likelihood that need not be concave. */
  public static String severalMaxima(String cause) {
    return cause
        + ", so the likelihood may have several maxima; this is the highest that was found.";
  }

  /** The estimate of one parameter; bad input if there is none of this name. */
  public Estimate parameter(String name) {
    return Words.lookUp("parameter", name, parameters);
  }

  /** Writes the fitted model's file, whole or not at all. */
  public void write(Path file) {
    writer.accept(file);
  }
}
