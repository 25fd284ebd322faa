package dev.jointly.cli;

import dev.jointly.FitMethod;
import dev.jointly.Settings;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import dev.jointly.model.Boundary;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Model.OptionSpec;

/** Every flag. They are declared as data, since reading annotations would slow each start. */
enum Option {
  AT(
      "--at",
      "POINTS.csv",
      "The points: a header of variable names, and a row for each. Empty cells are summed out."),
  GRADIENT("--gradient", "", "Also differentiate log Z by each parameter."),
  PARAMETERS(
      "--parameters",
      "FILE.csv",
      "Give log Z for each row of this table, whose header names parameters."),
  PAIRS(
      "--pairs",
      "",
      "Also give the table of each two variables that share a term, and the entropy."),
  OVER("--over", "a,b", "The grid's variables, in the order of its axes."),
  OUTPUT(
      "--output",
      "FILE",
      "Where to write: a grid as .csv or .npy, draws or predictions as .csv, or a model as .yaml."),
  NEAREST("--nearest", "", "Move every conditional a little, and trust none above the rest."),
  BASE("--base", "y=FORMULA", "Give a variable this log density at the reference point."),
  DATA("--data", "DATA.csv", "The data that the regressions were fitted to."),
  REPORT("--report", "OUT.html", "Also write a page with plots."),
  POINTS("--points", "100", "How many points a continuous axis of the grid has."),
  ASSUME_PROPER("--assume-proper", "", "Go on where the integral is not proved to be finite."),
  ASSUME_COMPATIBLE(
      "--assume-compatible", "", "Go on where no conflict is found, but agreement is not proved."),
  DRAWS("--draws", "N", "How many draws to make, or with --fill, how many completed copies."),
  SEED("--seed", "S", "The seed of the random numbers."),
  FILL("--fill", "DATA.csv", "Draw the empty cells of this file."),
  ESTIMATE("--estimate", "", "Allow a Monte Carlo answer, with a standard error."),
  EXCLUDE("--exclude", "a,b", "Leave these columns out."),
  KEEP("--keep", "a,b", "Fit these columns even if they look like identifiers."),
  GRAPH(
      "--graph",
      "FILE",
      "Fit only these edges: two columns of names, a matrix, or a GAL or GWT file."),
  RIDGE("--ridge", "WEIGHT", "Penalise half the sum of the edges' squared coefficients."),
  LASSO("--lasso", "WEIGHT", "Penalise the sum of the edges' absolute coefficients."),
  METHOD("--method", "NAME", "exact (the default), or pseudo for pseudo-likelihood at any size."),
  ROW("--row", "COLUMN", "The column of each site's row number."),
  COL("--col", "COLUMN", "The column of each site's column number."),
  VALUE("--value", "COLUMN", "The column of each site's value."),
  COVARIATES("--covariates", "a,b=GRID.csv", "Site covariates: columns of the data, or grids."),
  MASK("--mask", "GRID.csv", "The region: 1 for a site and 0 for none."),
  BOUNDARY("--boundary", "NAME", "zero (the default), one, cylinder or torus."),
  START("--start", "a=1,b=0.5", "Start the fit from these values of free parameters."),
  MODEL_OUTPUT("--output", "MODEL.yaml", "Also write the fitted model."),
  ID("--id", "COLUMN", "The column that names each subject."),
  TIME("--time", "COLUMN", "The column of each measurement's time."),
  RESPONSE("--response", "COLUMN", "The column of the measurements."),
  DEGREES(
      "--degrees",
      "3,2,2",
      "The degrees of the mean and the log variance in time, and of phi in the lag."),
  MEAN_COVARIATES("--covariates", "a,b", "Further terms of the mean."),
  VARIANCE_COVARIATES("--variance-covariates", "a,b", "Further terms of the log variance."),
  LINK("--link", "NAME", "The mean's link: identity (the default) or log."),
  NORMAL_PRIORS(
      "--priors",
      "LIST",
      "Normal priors as NAME=CENTRE:SD, as in mean=250:100,log_variance=4:2,phi=0:0.5. One that is"
          + " left out is flat."),
  BINARY(
      "--binary",
      "y1,y2",
      "The two-valued outcomes. Columns that are not outcomes are covariates."),
  CONTINUOUS("--continuous", "y3,y4", "The continuous outcomes."),
  PRIORS(
      "--priors",
      "NAME",
      "standardised (the default) puts the priors on standardised data, and unit on the data as"
          + " they are."),
  LATENT("--latent", "FILE.csv", "Also write the posterior mean of each latent value."),
  INFERENCE("--method", "NAME", "bayes (the default), or ml for maximum likelihood."),
  CHAINS("--chains", "N", "How many chains to run. Default: 4."),
  ESS(
      "--ess",
      "N",
      "Go on until every ESS is at least this, and R-hat at most 1.01. Default: 1000."),
  CHAIN_DRAWS("--draws", "N", "Keep so many draws in each chain, in place of the stopping rule."),
  SAVE_DRAWS(
      "--save-draws", "FILE.csv", "Also write the draws, as R's package posterior reads them."),
  REPLICATIONS("--replications", "N", "How many data sets to simulate and fit. Default: 200."),
  SUBJECTS("--subjects", "N", "Without data: how many subjects. Default: 30."),
  OCCASIONS("--occasions", "N", "Without data: how many occasions. Default: 6."),
  ROWS("--rows", "N", "Without data: how many rows. Default: 100."),
  PREDICTORS("--predictors", "N", "Without data: how many covariates. Default: 2."),
  OUTCOMES(
      "--outcomes", "1,2", "Without data: how many binary and continuous outcomes. Default: 1,2."),
  MARGINALS("--marginals", "", "Plan all the marginals, and not log Z alone."),
  GIVEN("--given", "a=1,b=low", "Condition on these values, or set covariates."),
  ORDER(
      "--order",
      "a,b",
      "Accept conflicting conditionals, and trust these variables' most, in this order."),
  EVIDENCE("--evidence", "FILE", "The evidence file of a UAI model."),
  TOLERANCE(
      "--tolerance",
      "1e-9",
      "The largest gap that is no conflict: absolute for tables, relative for coefficients."),
  ACCURACY("--accuracy", "1e-9", "The error allowed in log Z, apart from rounding."),
  CHECKPOINT("--checkpoint", "FILE", "Save progress here, and resume from it after a stop."),
  JSON("--json", "", "Print one JSON object."),
  BACKEND("--backend", "NAME", "auto (the default: the cheapest), scalar, simd, cuda or spark."),
  THREADS("--threads", "N", "How many threads to use. Default: all processors."),
  MAX_MEMORY("--max-memory", "512m", "Slice the work to fit. Default: half of the memory."),
  MAX_TIME("--max-time", "2h", "Refuse work that is predicted to take longer. Default: 10m."),
  CONFIG("--config", "FILE", "Read settings from this file. Default: ./jointly.yaml.");

  /** What picks a model's joint. */
  static final List<Option> JOINT =
      List.of(GIVEN, ORDER, EVIDENCE, TOLERANCE, ACCURACY, ASSUME_COMPATIBLE, ASSUME_PROPER);

  /** What every command takes. */
  static final List<Option> COMMON =
      List.of(JSON, BACKEND, THREADS, MAX_MEMORY, MAX_TIME, CHECKPOINT, CONFIG);

  private final String flag;
  private final String label;
  private final String description;

  Option(String flag, String label, String description) {
    this.flag = flag;
    this.label = label;
    this.description = description;
  }

  String flag() {
    return flag;
  }

  /** The words that it takes, if they are few. */
  List<String> choices() {
    return switch (this) {
      case BACKEND -> Settings.BACKENDS;
      case METHOD -> words(FitMethod.values());
      case BOUNDARY -> words(Boundary.values());
      case LINK -> List.of("identity", "log");
      case PRIORS -> List.of("standardised", "unit");
      case INFERENCE -> List.of("bayes", "ml");
      default -> List.of();
    };
  }

  /** The one of its {@link #choices} that was given, or else the first. */
  String choice(Arguments arguments) {
    String word = arguments.has(this) ? arguments.text(this) : choices().getFirst();
    if (!choices().contains(word)) {
      throw Words.unknown("value of " + flag, word, choices());
    }
    return word;
  }

  <E extends Enum<E>> E choice(Arguments arguments, E usual) {
    return arguments.has(this)
        ? Enum.valueOf(usual.getDeclaringClass(), choice(arguments).toUpperCase(Locale.ROOT))
        : usual;
  }

  /** The whole number that was given, or else the usual one. */
  int whole(Arguments arguments, int usual, int least, int most) {
    return arguments.has(this) ? Numbers.whole(arguments.text(this), flag, least, most) : usual;
  }

  private static List<String> words(Enum<?>[] constants) {
    return Arrays.stream(constants).map(Json::word).toList();
  }

  OptionSpec spec() {
    OptionSpec.Builder spec =
        (switch (this) {
              case OUTPUT, MODEL_OUTPUT -> OptionSpec.builder("-o", flag);
              case DRAWS, CHAIN_DRAWS -> OptionSpec.builder("-n", flag);
              default -> OptionSpec.builder(flag);
            })
            .description(description)
            .required(this == AT || this == OVER || this == OUTPUT);
    if (!choices().isEmpty()) {
      spec.completionCandidates(choices());
    }
    if (this == GIVEN
        || this == BASE
        || this == ORDER
        || this == OVER
        || this == EXCLUDE
        || this == KEEP
        || this == COVARIATES
        || this == MEAN_COVARIATES
        || this == VARIANCE_COVARIATES
        || this == BINARY
        || this == CONTINUOUS) {
      return spec.paramLabel(label).type(String[].class).build();
    }
    return (label.isEmpty() ? spec.type(boolean.class) : spec.paramLabel(label).type(String.class))
        .build();
  }
}
