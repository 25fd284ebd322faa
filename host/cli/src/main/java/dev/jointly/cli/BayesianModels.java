package dev.jointly.cli;

import dev.jointly.Antedependence;
import dev.jointly.Data;
import dev.jointly.LatentProbit;
import dev.jointly.McmcOptions;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.bayes.StoppingRule;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import java.util.List;
import java.util.stream.Stream;

/** Makes the Bayesian models from a command's words: for a data file, or for a simulated design. */
final class BayesianModels {
  private static final int MAX_COUNT = 10_000_000;

  private BayesianModels() {}

  static Antedependence antedependence(Arguments arguments, boolean hasData) {
    List<Option> columns = List.of(Option.ID, Option.TIME, Option.RESPONSE);
    List<Option> covariates = List.of(Option.MEAN_COVARIATES, Option.VARIANCE_COVARIATES);
    Antedependence model;
    if (hasData) {
      refuse(
          arguments,
          List.of(Option.SUBJECTS, Option.OCCASIONS),
          "is for a run without a data file");
      require(arguments, List.of(Option.ID, Option.TIME, Option.RESPONSE, Option.DEGREES));
      int[] degrees = degrees(arguments);
      List<String> names =
          Stream.concat(
                  columns.stream().map(arguments::text),
                  covariates.stream().flatMap(option -> arguments.names(option).stream()))
              .toList();
      model =
          Antedependence.of(
                  Data.read(arguments.file(), names),
                  names.get(0),
                  names.get(1),
                  names.get(2),
                  degrees[0],
                  degrees[1],
                  degrees[2])
              .withCovariates(arguments.names(Option.MEAN_COVARIATES))
              .withVarianceCovariates(arguments.names(Option.VARIANCE_COVARIATES));
    } else {
      refuse(
          arguments,
          Stream.concat(columns.stream(), covariates.stream()).toList(),
          "needs a data file");
      int[] degrees = arguments.has(Option.DEGREES) ? degrees(arguments) : new int[] {2, 1, 1};
      model =
          Antedependence.design(
              Option.SUBJECTS.whole(arguments, 30, 1, MAX_COUNT),
              Option.OCCASIONS.whole(arguments, 6, 1, MAX_COUNT),
              degrees[0],
              degrees[1],
              degrees[2],
              arguments.seed());
    }
    if (arguments.has(Option.NORMAL_PRIORS)) {
      model = model.withPriors(arguments.text(Option.NORMAL_PRIORS));
    }
    return model.withLogLink(Option.LINK.choice(arguments).equals("log"));
  }

  static LatentProbit latentProbit(Arguments arguments, boolean hasData) {
    LatentProbit model;
    if (hasData) {
      refuse(
          arguments,
          List.of(Option.ROWS, Option.PREDICTORS, Option.OUTCOMES),
          "is for a run without a data file");
      require(arguments, List.of(Option.BINARY));
      List<String> binary = arguments.names(Option.BINARY);
      List<String> continuous = arguments.names(Option.CONTINUOUS);
      List<String> excluded = arguments.names(Option.EXCLUDE);
      List<String> names =
          Stream.of(binary, continuous, excluded).flatMap(List::stream).distinct().toList();
      model =
          LatentProbit.of(Data.read(arguments.file(), names).without(excluded), binary, continuous);
    } else {
      refuse(
          arguments,
          List.of(Option.BINARY, Option.CONTINUOUS, Option.EXCLUDE),
          "needs a data file");
      int[] outcomes =
          arguments.has(Option.OUTCOMES)
              ? wholes(
                  arguments,
                  Option.OUTCOMES,
                  2,
                  "the counts of binary and continuous outcomes, as in 1,2")
              : new int[] {1, 2};
      model =
          LatentProbit.design(
              Option.ROWS.whole(arguments, 100, 1, MAX_COUNT),
              Option.PREDICTORS.whole(arguments, 2, 0, MAX_COUNT),
              outcomes[0],
              outcomes[1],
              arguments.seed());
    }
    if (arguments.has(Option.PRIORS)) {
      model = model.withUnitPriors(Option.PRIORS.choice(arguments).equals("unit"));
    }
    return model.withLatentMeans(arguments.has(Option.LATENT));
  }

  static McmcOptions options(Arguments arguments) {
    McmcOptions usual = McmcOptions.defaults();
    McmcOptions options =
        usual
            .withSeed(arguments.seed())
            .withChains(Option.CHAINS.whole(arguments, usual.chains(), 1, McmcOptions.MAX_CHAINS))
            .withEss(Option.ESS.whole(arguments, usual.ess(), 1, Integer.MAX_VALUE))
            .withProgress(arguments.progress());
    if (!arguments.has(Option.CHAIN_DRAWS)) {
      return options;
    }
    refuse(
        arguments,
        List.of(Option.ESS),
        "and --draws each say when the chains stop; give one of them");
    return options.withDraws(
        Option.CHAIN_DRAWS.whole(arguments, 0, StoppingRule.MIN_DRAWS, Integer.MAX_VALUE));
  }

  /** Fails on a flag that would have no effect. */
  static void refuse(Arguments arguments, List<Option> options, String reason) {
    for (Option option : options) {
      if (arguments.has(option)) {
        throw new BadInputException(option.flag() + " " + reason);
      }
    }
  }

  private static void require(Arguments arguments, List<Option> options) {
    List<String> missing =
        options.stream().filter(option -> !arguments.has(option)).map(Option::flag).toList();
    if (!missing.isEmpty()) {
      throw new BadInputException(
          "a data file needs %s; see --help".formatted(Words.list(missing)));
    }
  }

  private static int[] degrees(Arguments arguments) {
    return wholes(
        arguments,
        Option.DEGREES,
        3,
        "the degrees of the mean, the log variance and phi, as in 3,2,2");
  }

  private static int[] wholes(Arguments arguments, Option option, int count, String what) {
    List<String> parts = arguments.names(option);
    if (parts.size() != count) {
      throw new BadInputException(
          "%s takes %s, not %s"
              .formatted(option.flag(), what, Words.quote(arguments.text(option))));
    }
    return parts.stream()
        .mapToInt(part -> Numbers.whole(part, "each of " + option.flag(), 0, MAX_COUNT))
        .toArray();
  }
}
