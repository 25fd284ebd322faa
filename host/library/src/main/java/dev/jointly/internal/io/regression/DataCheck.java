package dev.jointly.internal.io.regression;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.io.RegressionTable.Fit;
import dev.jointly.internal.io.RegressionTable.Kind;
import dev.jointly.internal.model.formula.TermNames.Contrast;
import dev.jointly.internal.model.formula.TermNames.Level;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * Chooses among a regression's readings by the data. One whose estimates the data reproduce is
 * established. Failing that, as for a pooled fit or a fit to other rows, a reading must be within
 * sampling error of the data, and stand out from the others.
 */
final class DataCheck {
  /** By how much less misfit another reading casts doubt on the usual one: odds of 7 to 1. */
  private static final double DOUBT = 4;

  /** By how much less misfit any other reading must beat all the rest: odds of 1,000 to 1. */
  private static final double DECISIVE = 14;

  /** A probit's variances are about 0.36 of a logit's, and this lies between that and 1. */
  private static final double TOO_PRECISE = 0.7;

  private static final String STATE =
      "state the model in the columns link, offset, levels and contrasts";

  /** A reading that passed, and whether the data reproduce its estimates. */
  record Passed(Interpretation reading, boolean reproduced) {}

  private final DesignColumns data;
  private final List<String> notes;

  /** The rows that a fit may have kept, if not all that have its own variables. */
  private final List<double[]> subsets;

  private final Map<String, double[]> weights = new LinkedHashMap<>();
  private final Map<String, double[]> logs = new LinkedHashMap<>();
  private final Map<String, double[]> offsets = new LinkedHashMap<>();

  /** For a table with these variables. */
  DataCheck(DesignColumns data, Collection<String> variables, List<String> notes) {
    this.data = data;
    this.notes = notes;
    subsets = List.of(data.complete(variables), data.complete(data.values().keySet()));
    for (String name : data.values().keySet()) {
      if (data.isNumeric(name)) {
        double[] cells = data.numbers(name);
        offsets.put(ExpressionWriter.spelled(name), cells);
        if (DoubleStream.of(cells).noneMatch(x -> x < 0)) {
          weights.put(name, cells);
        }
        if (DoubleStream.of(cells).noneMatch(x -> x <= 0)) {
          logs.put(log(name), DoubleStream.of(cells).map(Math::log).toArray());
        }
      }
    }
    offsets.putAll(logs);
  }

  /** The one of a regression's readings that passes; bad input if none does, or several. */
  Passed choose(List<Interpretation> readings) {
    Fit fit = readings.getFirst().fit();
    String response = readings.getFirst().response();
    if (fit.kind() == Kind.POISSON
        && DoubleStream.of(data.numbers(response)).anyMatch(y -> y < 0 || y > Math.floor(y))) {
      throw new BadInputException(
          response + " is a poisson response, but has a negative value or a fraction in the data");
    }
    List<ScoreTest> trials = new ArrayList<>();
    for (Interpretation reading : readings) {
      ScoreTest trial = ScoreTest.of(reading, data);
      for (Link link : fit.link().isPresent() ? List.of(reading.link()) : Link.of(fit.kind())) {
        trials.add(trial.with(link));
        if (trials.getLast().isStationary()) {
          return reproduced(trials.getLast());
        }
      }
    }
    for (ScoreTest trial : trials) {
      Optional<ScoreTest> weighted = weighted(trial);
      if (weighted.isPresent()) {
        return reproduced(weighted.get());
      }
    }
    if (fit.offset().isEmpty()) {
      trials.forEach(this::requireNoOffset);
    }
    trials.removeIf(trial -> !trial.reading().link().isWritable());
    return trials.stream()
        .filter(ScoreTest::isReproduced)
        .findFirst()
        .map(this::reproduced)
        .orElseGet(() -> nearest(trials));
  }

  /** The same reading on fewer rows, or with a column as weights, if that makes the score 0. */
  private Optional<ScoreTest> weighted(ScoreTest trial) {
    for (double[] subset : subsets) {
      ScoreTest fewer = trial.with(trial.model().weightedBy(subset));
      if (fewer.isStationary()) {
        return Optional.of(fewer);
      }
    }
    for (Map.Entry<String, double[]> column : weights.entrySet()) {
      ScoreTest weighted = trial.with(trial.model().weightedBy(column.getValue()));
      Interpretation reading = trial.reading();
      if (!column.getKey().equals(reading.response()) && weighted.isStationary()) {
        notes.add(
            "The regression of %s has %s as weights%s."
                .formatted(
                    reading.response(),
                    column.getKey(),
                    reading.sigma().isPresent() ? ", so its sd is that at the mean weight" : ""));
        return Optional.of(weighted.withOwnSigma());
      }
    }
    return Optional.empty();
  }

  private void requireNoOffset(ScoreTest trial) {
    String response = trial.reading().response();
    if (trial.reading().link().isWritable()) {
      offsets.forEach((text, cells) -> {
        Glm moved = trial.model().offsetBy(cells);
        if (!text.equals(ExpressionWriter.spelled(response))
            && !text.equals(log(response))
            && Stream.of(moved, moved.weightedBy(subsets.getFirst()))
                .anyMatch(model -> trial.with(model).isStationary())) {
          throw lostOffset(trial, text);
        }
      });
    }
  }

  /** A multiple of a column that is a term already is only another value of its coefficient. */
  private void requireNoMultiple(ScoreTest trial) {
    Interpretation reading = trial.reading();
    List<String> used =
        Stream.concat(
                Stream.of(reading.response()),
                reading.parts().flatMap(part -> part.variables().stream()))
            .flatMap(name -> Stream.of(ExpressionWriter.spelled(name), log(name)))
            .toList();
    offsets.forEach((text, cells) -> {
      if (!used.contains(text) && trial.model().isStationaryWithMultipleOf(cells)) {
        throw lostOffset(trial, "a multiple of " + text);
      }
    });
  }

  private static BadInputException lostOffset(ScoreTest trial, String offset) {
    return new BadInputException(
        "the estimates for %s fit the data with an offset such as %s, which the table lacks; give it in a column named offset, or 0 if there is none"
            .formatted(trial.reading().response(), offset));
  }

  private Passed reproduced(ScoreTest trial) {
    Interpretation reading = trial.reading();
    if (!reading.link().isWritable()) {
      throw new BadInputException(
          "the data show that the regression of %s has the %s link, which cannot be imported"
              .formatted(reading.response(), reading.link().word()));
    }
    requireSigma(reading, trial.model(), trial.model().x().length);
    // A fit knows nothing of a level that none of its rows has.
    Map<String, List<String>> levels = new HashMap<>(reading.levels());
    reading
        .parts()
        .filter(part -> part instanceof Level || part instanceof Contrast)
        .forEach(part ->
            levels.computeIfAbsent(
                part.variables().getFirst(), v -> data.valuesIn(v, trial.model().weights())));
    return new Passed(reading.with(reading.sigma(), levels), true);
  }

  /**
   * Such evidence never decides for another link, since shrinkage can look just like one, nor for
   * contrasts, whose levels may have been in another order.
   */
  private Passed nearest(List<ScoreTest> trials) {
    ScoreTest first = trials.getFirst();
    Comparator<ScoreTest> byMisfit = Comparator.comparingDouble(ScoreTest::misfit);
    ScoreTest best = trials.stream().min(byMisfit).orElseThrow();
    // Between independent samples, the misfit is this many times a χ².
    double scale = 1 + first.varianceRatio();
    List<ScoreTest> eligible =
        trials.stream()
            .filter(
                t -> t.reading().link() == first.reading().link() && !t.reading().guessesOrder())
            .toList();
    ScoreTest leader = eligible.stream().min(byMisfit).orElse(best);
    boolean usual =
        first.reading().choices().isEmpty() && first.misfit() <= leader.misfit() + DOUBT * scale;
    ScoreTest chosen = usual ? first : leader;
    Interpretation reading = chosen.reading();
    if (reading.fit().offset().isEmpty()) {
      requireNoMultiple(chosen);
      if (reading.link() == Link.POISSON_LOG) {
        requireNoExposure(chosen, scale);
      }
    }
    if (best.misfit() > best.allowed(scale)) {
      throw new BadInputException(
          "the regression of %s does not fit these data under any reading: its misfit is %s, where sampling explains %s; %s"
              .formatted(
                  reading.response(),
                  Words.number(best.misfit(), 3),
                  Words.number(best.allowed(scale), 3),
                  reading.fit().levels().isPresent()
                      ? "pass the rows that it was fitted to, or leave out --data"
                      : "if these are its data, " + STATE));
    }
    if (!eligible.contains(chosen) || chosen.isMisread()) {
      throw new BadInputException(
          "no reading of the terms of %s reproduces its estimates, as when a factor has other contrasts or its levels are not sorted; %s"
              .formatted(reading.response(), STATE));
    }
    for (ScoreTest other : trials) {
      double lead = (other.misfit() - chosen.misfit()) / scale;
      boolean rival =
          other.reading().link() == reading.link()
              ? lead < (usual ? -DOUBT : DECISIVE)
              : lead < -margin(chosen, other.reading().link());
      if ((rival && !isAlike(chosen, other))
          || (other == best && chosen.misfit() > chosen.allowed(scale))) {
        throw new BadInputException(
            "the data do not reproduce the estimates for %s, nor settle whether its regression has %s or %s; %s"
                .formatted(reading.response(), words(chosen), words(other), STATE));
      }
    }
    requireSigma(reading, chosen.maximum().model(), chosen.maximum().rank());
    return new Passed(reading, false);
  }

  /** By how much less misfit another link casts doubt. A probit is far commoner than the rest. */
  private static double margin(ScoreTest chosen, Link link) {
    if (chosen.maximum().model().isSeparated()) {
      // Then the steepest link fits best, whichever is right.
      return DECISIVE;
    }
    if (link != Link.BINOMIAL_PROBIT) {
      return 2 * DOUBT;
    }
    // A pooled probit, read as a logit, is more precise than all the data's rows could make it.
    boolean tooPrecise =
        chosen.share() < 1 && chosen.varianceRatio() < TOO_PRECISE * chosen.share();
    return tooPrecise ? 0 : DOUBT / 2;
  }

  /** Whether two readings say the same of every row, as a factor and its own indicators do. */
  private static boolean isAlike(ScoreTest one, ScoreTest other) {
    return one == other
        || (one.model().rows() > one.model().x().length
            && one.model().link() == other.model().link()
            && Arrays.equals(one.model().y(), other.model().y())
            && Arrays.deepEquals(one.model().x(), other.model().x()));
  }

  /** An exposure that the estimates need makes both the deviance and the misfit fall. */
  private void requireNoExposure(ScoreTest trial, double scale) {
    Optional<String> found = Optional.empty();
    double least = trial.model().deviance() - DECISIVE;
    for (Map.Entry<String, double[]> log : logs.entrySet()) {
      ScoreTest moved = trial.with(trial.model().offsetBy(log.getValue()));
      double deviance = moved.model().deviance() * trial.model().rows() / moved.model().rows();
      if (!log.getKey().equals(log(trial.reading().response()))
          && deviance < least
          && moved.misfit() < trial.misfit() - DOUBT * scale) {
        found = Optional.of(log.getKey());
        least = deviance;
      }
    }
    if (found.isPresent()) {
      throw lostOffset(trial, found.get());
    }
  }

  private static String log(String name) {
    return "log(" + ExpressionWriter.spelled(name) + ")";
  }

  private static String words(ScoreTest trial) {
    List<String> choices = trial.reading().choices();
    return choices.isEmpty()
        ? "the %s link with the usual coding".formatted(trial.reading().link().word())
        : Words.list(choices);
  }

  /** A fit with weights has a sigma for the weight 1, which can be any multiple of the sd. */
  private static void requireSigma(Interpretation reading, Glm model, int rank) {
    double sd = Math.sqrt(model.pearson(rank));
    if (reading.sigma().isPresent()
        && Math.abs(Math.log(sd / reading.sigma().getAsDouble()))
            > Math.log(1.5) + 4 / Math.sqrt(model.rows() - rank)) {
      throw new BadInputException(
          "the sigma of %s is %s, but its residuals in the data have a standard deviation of %s; if the fit has weights, divide sigma by the root of their mean, and make them a column of the data"
              .formatted(
                  reading.response(),
                  Words.number(reading.sigma().getAsDouble(), 3),
                  Words.number(sd, 3)));
    }
  }
}
