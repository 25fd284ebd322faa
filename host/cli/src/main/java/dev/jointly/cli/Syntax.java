package dev.jointly.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** The files and flags that each command takes, as a parser and as help. */
final class Syntax {
  private static final int WIDTH = 75;
  private static final List<Option> ANTEDEPENDENCE =
      List.of(
          Option.ID,
          Option.TIME,
          Option.RESPONSE,
          Option.DEGREES,
          Option.MEAN_COVARIATES,
          Option.VARIANCE_COVARIATES,
          Option.LINK,
          Option.NORMAL_PRIORS);
  private static final List<Option> LATENT_PROBIT =
      List.of(Option.BINARY, Option.CONTINUOUS, Option.EXCLUDE, Option.PRIORS);
  private static final List<Option> CHAINS =
      List.of(Option.REPORT, Option.SEED, Option.CHAINS, Option.ESS, Option.CHAIN_DRAWS);

  private Syntax() {}

  static CommandSpec of(Command command) {
    CommandSpec spec = withHelp("jointly " + command.word(), command.summary());
    spec.usageMessage().footerHeading("%nExample:%n").footer(continued(command.example()));
    for (Input input : inputs(command)) {
      spec.addPositional(
          PositionalParamSpec.builder()
              .index(String.valueOf(spec.positionalParameters().size()))
              .arity(input.required ? "1" : "0..1")
              .required(input.required)
              .paramLabel(input.label)
              .type(String.class)
              .description(input.description)
              .build());
    }
    ownOptions(command).forEach(option -> spec.addOption(option.spec()));
    for (Option option : command == Command.COMPLETION ? List.of(Option.JSON) : Option.COMMON) {
      // Hidden and not absent, so that its refusal can give the reason.
      boolean hidden = option == Option.CHECKPOINT && !resumes(command);
      spec.addOption(hidden ? option.spec().toBuilder().hidden(true).build() : option.spec());
    }
    return spec;
  }

  /** Breaks a long line between its flags, so that it can still be pasted into a shell. */
  private static String[] continued(String line) {
    List<String> lines = new ArrayList<>();
    String current = " ";
    for (String part : line.split(" (?=-)", -1)) {
      if (current.length() + part.length() > WIDTH) {
        lines.add(current + " \\");
        current = "   ";
      }
      current += " " + part;
    }
    lines.add(current);
    return lines.toArray(String[]::new);
  }

  private static boolean resumes(Command command) {
    return switch (command) {
      case LOGZ, MARGINALS, DENSITY, GRID, FIT_NETWORK, FIT_LATTICE, FIT_JOINT -> true;
      default -> false;
    };
  }

  private static List<Option> ownOptions(Command command) {
    return switch (command) {
      case CHECK ->
          List.of(
              Option.GIVEN,
              Option.EVIDENCE,
              Option.TOLERANCE,
              Option.ASSUME_COMPATIBLE,
              Option.REPORT);
      case LOGZ -> withJoint(Option.GRADIENT, Option.PARAMETERS, Option.ESTIMATE, Option.SEED);
      case SAMPLE ->
          withJoint(Option.OUTPUT, Option.DRAWS, Option.SEED, Option.FILL, Option.ESTIMATE);
      case MARGINALS -> withJoint(Option.PAIRS, Option.REPORT, Option.ESTIMATE, Option.SEED);
      case DENSITY -> withJoint(Option.AT);
      case PREDICT -> withJoint(Option.OUTPUT, Option.ROW, Option.COL, Option.VALUE);
      case GRID -> withJoint(Option.OVER, Option.OUTPUT, Option.POINTS);
      case PLAN -> withJoint(Option.MARGINALS);
      case REPAIR ->
          List.of(
              Option.OUTPUT, Option.ORDER, Option.NEAREST, Option.BASE, Option.DATA, Option.REPORT);
      case GIBBS -> List.of(Option.OUTPUT, Option.ORDER, Option.GIVEN);
      case IMPORT -> List.of(Option.OUTPUT, Option.DATA);
      case FIT_JOINT ->
          List.of(
              Option.START,
              Option.ASSUME_COMPATIBLE,
              Option.ASSUME_PROPER,
              Option.MODEL_OUTPUT,
              Option.REPORT);
      case FIT_NETWORK ->
          List.of(
              Option.EXCLUDE,
              Option.KEEP,
              Option.GRAPH,
              Option.RIDGE,
              Option.LASSO,
              Option.METHOD,
              Option.MODEL_OUTPUT,
              Option.REPORT);
      case FIT_LATTICE ->
          List.of(
              Option.ROW,
              Option.COL,
              Option.VALUE,
              Option.COVARIATES,
              Option.MASK,
              Option.BOUNDARY,
              Option.METHOD,
              Option.MODEL_OUTPUT,
              Option.REPORT);
      case FIT_ANTEDEPENDENCE ->
          bayesian(ANTEDEPENDENCE, Option.INFERENCE, Option.SAVE_DRAWS, Option.MODEL_OUTPUT);
      case FIT_LATENT_PROBIT ->
          bayesian(
              LATENT_PROBIT,
              Option.INFERENCE,
              Option.LATENT,
              Option.SAVE_DRAWS,
              Option.MODEL_OUTPUT);
      case CALIBRATE_ANTEDEPENDENCE ->
          bayesian(ANTEDEPENDENCE, Option.SUBJECTS, Option.OCCASIONS, Option.REPLICATIONS);
      case CALIBRATE_LATENT_PROBIT ->
          bayesian(
              LATENT_PROBIT, Option.ROWS, Option.PREDICTORS, Option.OUTCOMES, Option.REPLICATIONS);
      case BACKENDS, VERIFY, COMPLETION -> List.of();
    };
  }

  private record Input(String label, String description, boolean required) {
    Input(String label, String description) {
      this(label, description, true);
    }
  }

  private static List<Input> inputs(Command command) {
    Input model = new Input("MODEL", "A model file: YAML, JSON or UAI.");
    Input data = new Input("DATA.csv", "A header, and a row for each case.");
    return switch (command) {
      case BACKENDS, VERIFY -> List.of();
      case COMPLETION -> List.of(new Input("SHELL", "bash or zsh, which share one script.", false));
      case IMPORT -> List.of(new Input("TABLE.csv", "A table of fitted regressions."));
      case FIT_NETWORK, FIT_LATENT_PROBIT -> List.of(data);
      case FIT_ANTEDEPENDENCE ->
          List.of(new Input("DATA.csv", "A header, and a row for each measurement."));
      case CALIBRATE_ANTEDEPENDENCE, CALIBRATE_LATENT_PROBIT ->
          List.of(
              new Input(
                  "DATA.csv", "Keep the design of these data. Default: simulate one.", false));
      case FIT_JOINT -> List.of(model, data);
      case PREDICT ->
          List.of(
              model,
              new Input(
                  "DATA.csv", "Rows with empty cells, or a lattice's data as its fit takes them."));
      case FIT_LATTICE ->
          List.of(new Input("DATA.csv", "A grid with no header, or a row for each site."));
      default -> List.of(model);
    };
  }

  private static List<Option> bayesian(List<Option> model, Option... own) {
    return Stream.of(model, List.of(own), CHAINS).flatMap(List::stream).toList();
  }

  private static List<Option> withJoint(Option... own) {
    return Stream.concat(Arrays.stream(own), Option.JOINT.stream()).toList();
  }

  /** The program without a command. */
  static CommandSpec overview() {
    CommandSpec spec =
        withHelp(
            "jointly",
            "Check whether conditionally specified models have a joint distribution, and compute"
                + " it.");
    List<String> lines = new ArrayList<>();
    for (Command command : Command.values()) {
      String gap = command.word().length() < 13 ? "" : "%n" + " ".repeat(15);
      lines.add("  %-13s%s%s".formatted(command.word(), gap, command.summary()));
    }
    lines.add("%nRun 'jointly COMMAND --help' for a command's flags and an example.");
    lines.add("Exit status: 0 done, 1 no joint or finite estimate, 2 bad input, 3 no answer.");
    spec.usageMessage()
        .customSynopsis("jointly COMMAND [FILE] [OPTIONS]")
        .footerHeading("%nCommands:%n")
        .footer(lines.toArray(String[]::new));
    return spec;
  }

  private static CommandSpec withHelp(String name, String description) {
    CommandSpec spec = CommandSpec.create().name(name);
    spec.parser().expandAtFiles(false).separator("=");
    spec.usageMessage()
        .description(description)
        .abbreviateSynopsis(true)
        .sortOptions(false)
        .longOptionsMaxWidth(24)
        .optionListHeading("%n");
    return spec.addOption(
            OptionSpec.builder("-h", "--help").usageHelp(true).description("Show this.").build())
        .addOption(
            OptionSpec.builder("-V", "--version")
                .versionHelp(true)
                .description("Show the version.")
                .build());
  }
}
