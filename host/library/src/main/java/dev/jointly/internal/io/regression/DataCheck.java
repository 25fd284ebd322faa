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
 * Chooses among a regression's interpretations by the data. One whose estimates the data reproduce
 * is established. Failing that, as for a pooled fit or a fit to other rows, an interpretation must
 * be within sampling error of the data, and stand out from the others.
 */
final class DataCheck {
  /**
   * The drop in deviance at which another interpretation casts doubt on the usual one: odds of 7 to
   * 1.
   */
  private static final double SUGGESTIVE_DEVIANCE = 4;

  /**
   * The drop in deviance by which any other interpretation must beat all the rest: odds of 1,000 to
   * 1.
   */
  private static final double DECISIVE_DEVIANCE = 14;

  /** A probit's variances are about 0.36 of a logit's, and this lies between that and 1. */
  private static final double PROBIT_VARIANCE_RATIO = 0.7;

  private static final String REMEDY =
      "state the model in the columns link, offset, levels and contrasts";

  /** An interpretation that passed, and whether the data reproduce its estimates. */
  record Passed(Interpretation interpretation, boolean reproduced) {}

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

  /** The one of a regression's interpretations that passes; bad input if none does, or several. */
  Passed choose(List<Interpretation> interpretations) {
    Fit fit = interpretations.getFirst().fit();
    String response = interpretations.getFirst().response();
    if (fit.kind() == Kind.POISSON
        && DoubleStream.of(data.numbers(response)).anyMatch(y -> y < 0 || y > Math.floor(y))) {
      throw new BadInputException(
          response + " is a poisson response, but has a negative value or a fraction in the data");
    }
    List<ScoreTest> tests = new ArrayList<>();
    for (Interpretation interpretation : interpretations) {
      ScoreTest test = ScoreTest.of(interpretation, data);
      for (Link link :
          fit.link().isPresent() ? List.of(interpretation.link()) : Link.of(fit.kind())) {
        tests.add(test.with(link));
        if (tests.getLast().isStationary()) {
          return reproduced(tests.getLast());
        }
      }
    }
    for (ScoreTest test : tests) {
      Optional<ScoreTest> weighted = weighted(test);
      if (weighted.isPresent()) {
        return reproduced(weighted.get());
      }
    }
    if (fit.offset().isEmpty()) {
      tests.forEach(this::requireNoOffset);
    }
    tests.removeIf(test -> !test.interpretation().link().isWritable());
    return tests.stream()
        .filter(ScoreTest::isReproduced)
        .findFirst()
        .map(this::reproduced)
        .orElseGet(() -> nearest(tests));
  }

  /**
   * The same interpretation on fewer rows, or with a column as weights, if that makes the score 0.
   */
  private Optional<ScoreTest> weighted(ScoreTest test) {
    for (double[] subset : subsets) {
      ScoreTest fewer = test.with(test.model().weightedBy(subset));
      if (fewer.isStationary()) {
        return Optional.of(fewer);
      }
    }
    for (Map.Entry<String, double[]> column : weights.entrySet()) {
      ScoreTest weighted = test.with(test.model().weightedBy(column.getValue()));
      Interpretation interpretation = test.interpretation();
      if (!column.getKey().equals(interpretation.response()) && weighted.isStationary()) {
        notes.add(
            "The regression of %s has %s as weights%s."
                .formatted(
                    interpretation.response(),
                    column.getKey(),
                    interpretation.sigma().isPresent()
                        ? ", so its sd is that at the mean weight"
                        : ""));
        return Optional.of(weighted.withOwnSigma());
      }
    }
    return Optional.empty();
  }

  private void requireNoOffset(ScoreTest test) {
    String response = test.interpretation().response();
    if (test.interpretation().link().isWritable()) {
      offsets.forEach((text, cells) -> {
        Glm moved = test.model().offsetBy(cells);
        if (!text.equals(ExpressionWriter.spelled(response))
            && !text.equals(log(response))
            && Stream.of(moved, moved.weightedBy(subsets.getFirst()))
                .anyMatch(model -> test.with(model).isStationary())) {
          throw lostOffset(test, text);
        }
      });
    }
  }

  /** A multiple of a column that is a term already is only another value of its coefficient. */
  private void requireNoMultiple(ScoreTest test) {
    Interpretation interpretation = test.interpretation();
    List<String> used =
        Stream.concat(
                Stream.of(interpretation.response()),
                interpretation.parts().flatMap(part -> part.variables().stream()))
            .flatMap(name -> Stream.of(ExpressionWriter.spelled(name), log(name)))
            .toList();
    offsets.forEach((text, cells) -> {
      if (!used.contains(text) && test.model().isStationaryWithMultipleOf(cells)) {
        throw lostOffset(test, "a multiple of " + text);
      }
    });
  }

  private static BadInputException lostOffset(ScoreTest test, String offset) {
    return new BadInputException(
        "the estimates for %s fit the data with an offset such as %s, which the table lacks; give it in a column named offset, or 0 if there is none"
            .formatted(test.interpretation().response(), offset));
  }

  private Passed reproduced(ScoreTest test) {
    Interpretation interpretation = test.interpretation();
    if (!interpretation.link().isWritable()) {
      throw new BadInputException(
          "the data show that the regression of %s has the %s link, which cannot be imported"
              .formatted(interpretation.response(), interpretation.link().word()));
    }
    requireSigma(interpretation, test.model(), test.model().x().length);
    // A fit knows nothing of a level that none of its rows has.
    Map<String, List<String>> levels = new HashMap<>(interpretation.levels());
    interpretation
        .parts()
        .filter(part -> part instanceof Level || part instanceof Contrast)
        .forEach(part ->
            levels.computeIfAbsent(
                part.variables().getFirst(), v -> data.valuesIn(v, test.model().weights())));
    return new Passed(interpretation.with(interpretation.sigma(), levels), true);
  }

  /**
   * Such evidence never decides for another link, since shrinkage can look just like one, nor for
   * contrasts, whose levels may have been in another order.
   */
  private Passed nearest(List<ScoreTest> tests) {
    ScoreTest first = tests.getFirst();
    Comparator<ScoreTest> byMisfit = Comparator.comparingDouble(ScoreTest::lackOfFit);
    ScoreTest best = tests.stream().min(byMisfit).orElseThrow();
    // Between independent samples, the misfit is this many times a χ².
    double scale = 1 + first.varianceRatio();
    List<ScoreTest> eligible =
        tests.stream()
            .filter(t ->
                t.interpretation().link() == first.interpretation().link()
                    && !t.interpretation().guessesOrder())
            .toList();
    ScoreTest leader = eligible.stream().min(byMisfit).orElse(best);
    boolean usual =
        first.interpretation().choices().isEmpty()
            && first.lackOfFit() <= leader.lackOfFit() + SUGGESTIVE_DEVIANCE * scale;
    ScoreTest chosen = usual ? first : leader;
    Interpretation interpretation = chosen.interpretation();
    if (interpretation.fit().offset().isEmpty()) {
      requireNoMultiple(chosen);
      if (interpretation.link() == Link.POISSON_LOG) {
        requireNoExposure(chosen, scale);
      }
    }
    if (best.lackOfFit() > best.criticalValue(scale)) {
      throw new BadInputException(
          "the regression of %s does not fit these data under any reading: its misfit is %s, where sampling explains %s; %s"
              .formatted(
                  interpretation.response(),
                  Words.number(best.lackOfFit(), 3),
                  Words.number(best.criticalValue(scale), 3),
                  interpretation.fit().levels().isPresent()
                      ? "pass the rows that it was fitted to, or leave out --data"
                      : "if these are its data, " + REMEDY));
    }
    if (!eligible.contains(chosen) || chosen.matchesSigmaOnly()) {
      throw new BadInputException(
          "no reading of the terms of %s reproduces its estimates, as when a factor has other contrasts or its levels are not sorted; %s"
              .formatted(interpretation.response(), REMEDY));
    }
    for (ScoreTest other : tests) {
      double lead = (other.lackOfFit() - chosen.lackOfFit()) / scale;
      boolean rival =
          other.interpretation().link() == interpretation.link()
              ? lead < (usual ? -SUGGESTIVE_DEVIANCE : DECISIVE_DEVIANCE)
              : lead < -margin(chosen, other.interpretation().link());
      if ((rival && !isAlike(chosen, other))
          || (other == best && chosen.lackOfFit() > chosen.criticalValue(scale))) {
        throw new BadInputException(
            "the data do not reproduce the estimates for %s, nor settle whether its regression has %s or %s; %s"
                .formatted(interpretation.response(), words(chosen), words(other), REMEDY));
      }
    }
    requireSigma(interpretation, chosen.maximum().model(), chosen.maximum().rank());
    return new Passed(interpretation, false);
  }

  /**
   * The drop in deviance at which another link casts doubt. A probit is far commoner than the rest.
   */
  private static double margin(ScoreTest chosen, Link link) {
    if (chosen.maximum().model().isSeparated()) {
      // Then the steepest link fits best, whichever is right.
      return DECISIVE_DEVIANCE;
    }
    if (link != Link.BINOMIAL_PROBIT) {
      return 2 * SUGGESTIVE_DEVIANCE;
    }
    // A pooled probit, read as a logit, is more precise than all the data's rows could make it.
    boolean tooPrecise =
        chosen.completeFraction() < 1
            && chosen.varianceRatio() < PROBIT_VARIANCE_RATIO * chosen.completeFraction();
    return tooPrecise ? 0 : SUGGESTIVE_DEVIANCE / 2;
  }

  /**
   * Whether two interpretations say the same of every row, as a factor and its own indicators do.
   */
  private static boolean isAlike(ScoreTest one, ScoreTest other) {
    return one == other
        || (one.model().rows() > one.model().x().length
            && one.model().link() == other.model().link()
            && Arrays.equals(one.model().y(), other.model().y())
            && Arrays.deepEquals(one.model().x(), other.model().x()));
  }

  /** An exposure that the estimates need makes both the deviance and the lack of fit fall. */
  private void requireNoExposure(ScoreTest test, double scale) {
    Optional<String> found = Optional.empty();
    double least = test.model().deviance() - DECISIVE_DEVIANCE;
    for (Map.Entry<String, double[]> log : logs.entrySet()) {
      ScoreTest moved = test.with(test.model().offsetBy(log.getValue()));
      double deviance = moved.model().deviance() * test.model().rows() / moved.model().rows();
      if (!log.getKey().equals(log(test.interpretation().response()))
          && deviance < least
          && moved.lackOfFit() < test.lackOfFit() - SUGGESTIVE_DEVIANCE * scale) {
        found = Optional.of(log.getKey());
        least = deviance;
      }
    }
    if (found.isPresent()) {
      throw lostOffset(test, found.get());
    }
  }

  private static String log(String name) {
    return "log(" + ExpressionWriter.spelled(name) + ")";
  }

  private static String words(ScoreTest test) {
    List<String> choices = test.interpretation().choices();
    return choices.isEmpty()
        ? "the %s link with the usual coding".formatted(test.interpretation().link().word())
        : Words.list(choices);
  }

  /** A fit with weights has a sigma for the weight 1, which can be any multiple of the sd. */
  private static void requireSigma(Interpretation interpretation, Glm model, int rank) {
    double sd = Math.sqrt(model.pearson(rank));
    if (interpretation.sigma().isPresent()
        && Math.abs(Math.log(sd / interpretation.sigma().getAsDouble()))
            > Math.log(1.5) + 4 / Math.sqrt(model.rows() - rank)) {
      throw new BadInputException(
          "the sigma of %s is %s, but its residuals in the data have a standard deviation of %s; if the fit has weights, divide sigma by the root of their mean, and make them a column of the data"
              .formatted(
                  interpretation.response(),
                  Words.number(interpretation.sigma().getAsDouble(), 3),
                  Words.number(sd, 3)));
    }
  }
}
