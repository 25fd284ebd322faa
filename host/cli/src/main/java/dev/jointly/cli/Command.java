package dev.jointly.cli;

import dev.jointly.Jointly;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Model.CommandSpec;

/** Every command: its help, and what answers it. */
enum Command {
  CHECK("Say whether a joint exists, and where conditionals conflict.", "examples/conflict.yaml"),
  LOGZ("Compute the log normalising constant, and its gradient.", "examples/field.yaml"),
  MARGINALS("Compute each variable's distribution.", "examples/symptoms.yaml --given age=40"),
  DENSITY(
      "Compute the log probability of points.",
      "examples/commute.yaml --at examples/commute-points.csv"),
  PREDICT(
      "Write the distribution of each empty cell, given its row.",
      "examples/commute.yaml examples/commute-gaps.csv -o predicted.csv"),
  GRID(
      "Write the joint margin of some variables.",
      "examples/network.yaml --over north,east -o grid.csv"),
  SAMPLE(
      "Draw from the joint, or fill the empty cells of some data.",
      "examples/network.yaml -n 1000 --seed 1 -o draws.csv"),
  REPAIR(
      "Write the model changed so that it has a joint.",
      "examples/conflict.yaml --order mood -o fixed.yaml"),
  GIBBS(
      "Write where a Gibbs sampler settles, compatible or not.",
      "examples/conflict.yaml --order sleep,worry,mood -o scan.csv"),
  IMPORT("Write a model file from fitted regressions.", "examples/regressions.csv -o model.yaml"),
  FIT_NETWORK("Fit a network to data by exact likelihood.", "examples/items.csv -o items.yaml"),
  FIT_LATTICE("Fit the auto-logistic model to a lattice.", "examples/plots.csv -o plots.yaml"),
  FIT_JOINT(
      "Fit a family's parameters under its constraints.",
      "examples/items-family.yaml examples/items.csv"),
  FIT_ANTEDEPENDENCE(
      "Fit the mean and covariance of repeated measurements.",
      "examples/growth.csv --id plant --time week --response height --degrees 2,1,2 --covariates"
          + " fed --report growth.html"),
  FIT_LATENT_PROBIT(
      "Fit binary and continuous outcomes together.",
      "examples/clinic.csv --binary referred --continuous pressure,pulse --save-draws draws.csv"),
  CALIBRATE_ANTEDEPENDENCE(
      "Test the antedependence sampler on simulated data.",
      "--replications 50 --report calibration.html"),
  CALIBRATE_LATENT_PROBIT(
      "Test the latent probit sampler on simulated data.",
      "--replications 50 --report calibration.html"),
  PLAN("Show how a sum would be done, and its cost.", "examples/field.yaml --marginals"),
  BACKENDS("List the backends, and measure their speed.", "--threads 1"),
  VERIFY("Test each usable backend against the scalar reference.", "--json"),
  COMPLETION("Print a script that completes commands and flags.", "bash");

  private final String summary;
  private final String example;

  Command(String summary, String example) {
    this.summary = summary;
    this.example = example;
  }

  String word() {
    return name().toLowerCase(Locale.ROOT).replaceFirst("_", " ").replace('_', '-');
  }

  String summary() {
    return summary;
  }

  /** A line that runs as it is from the root of the repository. */
  String example() {
    return "jointly " + word() + " " + example;
  }

  Reply run(Arguments arguments, Jointly jointly, List<String> files) {
    return switch (this) {
      case CHECK -> CheckCommand.run(arguments, jointly);
      case LOGZ -> JointCommands.logZ(arguments, jointly);
      case MARGINALS -> JointCommands.marginals(arguments, jointly);
      case DENSITY -> JointCommands.density(arguments, jointly);
      case PREDICT -> PredictCommand.run(arguments, jointly, Path.of(files.getLast()));
      case GRID -> JointCommands.grid(arguments, jointly);
      case SAMPLE -> SampleCommand.run(arguments, jointly);
      case REPAIR -> RepairCommand.run(arguments, jointly);
      case GIBBS -> GibbsCommand.run(arguments, jointly);
      case IMPORT -> ImportCommand.run(arguments);
      case FIT_NETWORK -> FitCommand.network(arguments, jointly);
      case FIT_LATTICE -> FitCommand.lattice(arguments, jointly);
      case FIT_JOINT -> FitCommand.joint(arguments, jointly, Path.of(files.getLast()));
      case FIT_ANTEDEPENDENCE ->
          BayesCommand.run(
              arguments, jointly, () -> BayesianModels.antedependence(arguments, true));
      case FIT_LATENT_PROBIT ->
          BayesCommand.run(arguments, jointly, () -> BayesianModels.latentProbit(arguments, true));
      case CALIBRATE_ANTEDEPENDENCE ->
          CalibrateCommand.run(
              arguments,
              jointly,
              "antedependence",
              () -> BayesianModels.antedependence(arguments, !files.isEmpty()));
      case CALIBRATE_LATENT_PROBIT ->
          CalibrateCommand.run(
              arguments,
              jointly,
              "latent probit",
              () -> BayesianModels.latentProbit(arguments, !files.isEmpty()));
      case PLAN -> PlanCommand.run(arguments, jointly);
      case BACKENDS -> MachineCommands.backends(jointly);
      case VERIFY -> MachineCommands.verify(jointly);
      case COMPLETION -> CompletionCommand.run(files);
    };
  }

  CommandSpec spec() {
    return Syntax.of(this);
  }

  static CommandSpec overview() {
    return Syntax.overview();
  }
}
