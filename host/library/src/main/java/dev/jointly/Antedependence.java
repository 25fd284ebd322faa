package dev.jointly;

import dev.jointly.antedependence.Prior;
import dev.jointly.antedependence.Subject;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.bayes.antedependence.AntedependenceProblem;
import dev.jointly.internal.bayes.antedependence.LongTable;
import dev.jointly.internal.bayes.antedependence.Panel;
import dev.jointly.internal.bayes.antedependence.Subjects;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/**
 * Joint regressions for the mean, the log innovation variances and the autoregressive coefficients
 * φ of repeated measurements. Immutable.
 *
 * <pre>{@code
 * Posterior posterior = jointly.fit(Antedependence.of(data, "id", "time", "weight", 3, 2, 2));
 * }</pre>
 */
public final class Antedependence extends BayesianModel {
  private static final List<Prior> FLAT = Prior.parse("flat");
  private static final int MAX_SIMULATED_ROWS = 1_000_000;

  private final Optional<LongTable> table;
  private final Supplier<Panel> panel;
  private final boolean logLink;
  private final List<Prior> priors;

  private Antedependence(
      Optional<LongTable> table, Supplier<Panel> panel, boolean logLink, List<Prior> priors) {
    this.table = table;
    this.panel = panel;
    this.logLink = logLink;
    this.priors = priors;
  }

  /**
   * For data with a row for each subject and time. The mean and the log variance are polynomials in
   * the time, and φ is one in the lag. The priors are flat.
   */
  public static Antedependence of(
      Data data,
      String id,
      String time,
      String response,
      int meanDegree,
      int varianceDegree,
      int phiDegree) {
    List<Integer> degrees = List.of(meanDegree, varianceDegree, phiDegree);
    LongTable table =
        new LongTable(data.table(), id, time, response, degrees, List.of(), List.of());
    return new Antedependence(Optional.of(table), table::panel, false, FLAT);
  }

  /** For subjects with design matrices of their own, which are copied. The priors are flat. */
  public static Antedependence of(List<Subject> subjects) {
    Panel panel = Subjects.panel(subjects);
    return new Antedependence(Optional.empty(), () -> panel, false, FLAT);
  }

  /**
   * Subjects seen at the times 1, 2, …, with responses simulated from the model's own proper
   * priors: {@code mean=2:0.5,log_variance=0:0.5}, and φ about 0 with an sd of 1/occasions.
   */
  public static Antedependence design(
      int subjects, int occasions, int meanDegree, int varianceDegree, int phiDegree, long seed) {
    if (subjects < 1 || occasions < 2 || (long) subjects * occasions > MAX_SIMULATED_ROWS) {
      throw new BadInputException(
          "a design needs at least 1 subject and 2 occasions, and at most %s rows, not %s and %s"
              .formatted(MAX_SIMULATED_ROWS, subjects, occasions));
    }
    double[][] rows = new double[subjects * occasions][];
    for (int r = 0; r < rows.length; r++) {
      rows[r] = new double[] {Math.floorDiv(r, occasions) + 1, r % occasions + 1, 0};
    }
    Supplier<Antedependence> model =
        () ->
            of(
                    Data.of(List.of("id", "time", "y"), rows),
                    "id",
                    "time",
                    "y",
                    meanDegree,
                    varianceDegree,
                    phiDegree)
                .withPriors(
                    Prior.around(2, 0.5), Prior.around(0, 0.5), Prior.around(0, 1.0 / occasions));
    double[] responses = model.get().problem().drawResponses(new SplittableRandom(seed));
    for (int r = 0; r < rows.length; r++) {
      rows[r][2] = responses[r];
    }
    return model.get();
  }

  /**
   * With these columns in the mean's regression. A column of text gives a term for each later
   * level.
   */
  public Antedependence withCovariates(List<String> columns) {
    return with(table().with(columns, table().varianceCovariates()));
  }

  /** With these columns in the log variance's regression. */
  public Antedependence withVarianceCovariates(List<String> columns) {
    return with(table().with(table().covariates(), columns));
  }

  /** With or without a log link for the mean. */
  public Antedependence withLogLink(boolean log) {
    return new Antedependence(table, panel, log, priors);
  }

  /** With a prior for each regression. That of the mean is on the scale of its link. */
  public Antedependence withPriors(Prior mean, Prior logVariance, Prior phi) {
    return new Antedependence(table, panel, logLink, List.of(mean, logVariance, phi));
  }

  /**
   * With priors such as {@code mean=250:100,log_variance=4:2,phi=0:0.5}; see {@link Prior#parse}.
   */
  public Antedependence withPriors(String text) {
    return new Antedependence(table, panel, logLink, Prior.parse(text));
  }

  private Antedependence with(LongTable other) {
    return new Antedependence(Optional.of(other), other::panel, logLink, priors);
  }

  private LongTable table() {
    return table.orElseThrow(() ->
        new BadInputException(
            "with design matrices, covariates are columns of X or Z, and have no names"));
  }

  @Override
  AntedependenceProblem problem() {
    return AntedependenceProblem.of(panel.get(), logLink, priors);
  }
}
