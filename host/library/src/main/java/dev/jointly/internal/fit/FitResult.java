package dev.jointly.internal.fit;

import dev.jointly.fit.Fit;
import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;

/** A {@link Fit}, with what a report draws of it and what writes its model file. */
public final class FitResult extends Fit {
  private final FitPlotData plotData;
  private final Consumer<Path> writer;

  /** Takes the values of the accessors of the same names. */
  public FitResult(
      Map<String, Estimate> parameters,
      Optional<Likelihood> likelihood,
      OptionalDouble logPseudoLikelihood,
      Map<String, Estimate> pseudo,
      int rowsUsed,
      Map<String, String> ones,
      List<Share> margins,
      List<String> notes,
      FitPlotData plotData,
      Consumer<Path> writer) {
    super(parameters, likelihood, logPseudoLikelihood, pseudo, rowsUsed, ones, margins, notes);
    this.plotData = plotData;
    this.writer = writer;
  }

  /** A log-likelihood with its AIC and BIC. */
  public static Likelihood likelihood(double value, double logZ, double degrees, int sample) {
    return new Likelihood(
        value, logZ, degrees, 2 * (degrees - value), degrees * Math.log(sample) - 2 * value);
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

  /** The network or the lattice of a fit, for a report. */
  public static FitPlotData plotData(Fit fit) {
    return fit instanceof FitResult result ? result.plotData : new FitPlotData.None();
  }

  @Override
  public void write(Path file) {
    writer.accept(file);
  }
}
