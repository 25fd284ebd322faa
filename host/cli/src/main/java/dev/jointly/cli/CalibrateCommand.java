package dev.jointly.cli;

import dev.jointly.BayesianModel;
import dev.jointly.Jointly;
import dev.jointly.McmcOptions;
import dev.jointly.internal.bayes.SimulationBasedCalibration;
import dev.jointly.mcmc.Calibration;
import dev.jointly.report.CalibrationReport;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/** Answers {@code calibrate}. */
final class CalibrateCommand {
  private static final int USUAL_REPLICATIONS = 200;
  private static final List<Double> SHOWN = List.of(0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99);

  private CalibrateCommand() {}

  static Reply run(
      Arguments arguments, Jointly jointly, String sampler, Supplier<BayesianModel> model) {
    int replications =
        Option.REPLICATIONS.whole(
            arguments,
            USUAL_REPLICATIONS,
            SimulationBasedCalibration.MIN_REPLICATIONS,
            SimulationBasedCalibration.MAX_REPLICATIONS);
    McmcOptions options = BayesianModels.options(arguments);
    Calibration result = jointly.calibrate(model.get(), replications, options);
    if (arguments.has(Option.REPORT)) {
      CalibrationReport.write(
          "Calibration of the " + sampler + " sampler", result, arguments.path(Option.REPORT));
    }
    return new Reply(
        result.calibrated() ? Status.DONE : Status.NO_ANSWER,
        out -> print(out, result),
        json -> fields(json.put("seed", options.seed()), result));
  }

  private static void print(PrintWriter out, Calibration result) {
    out.println((result.calibrated() ? "Calibrated. " : "Not calibrated. ") + result.reason());
    out.println("level  covered      se");
    for (Calibration.Coverage point : result.coverage()) {
      if (SHOWN.contains(point.level())) {
        out.printf(Locale.ROOT, "%5.2f %8.3f %7.3f%n", point.level(), point.covered(), point.se());
      }
    }
    result.notes().forEach(out::println);
  }

  private static void fields(Json json, Calibration result) {
    json.put("calibrated", result.calibrated())
        .put("p", result.p())
        .put("reason", result.reason())
        .put("replications", result.replications())
        .putObjects(
            "coverage",
            result.coverage(),
            point ->
                json.put("level", point.level())
                    .put("covered", point.covered())
                    .put("se", point.se()))
        .putObject(
            "parameters",
            _ -> result.parameters().forEach((name, ranks) -> parameter(json, name, ranks)))
        .put("notes", result.notes())
        .put("seconds", result.seconds());
  }

  private static void parameter(Json json, String name, Calibration.Parameter ranks) {
    json.putObject(
        name,
        _ ->
            json.put("mean_rank", ranks.meanRank())
                .put("covered50", ranks.covered50())
                .put("covered90", ranks.covered90())
                .put("p", ranks.p())
                .put("histogram", ranks.histogram()));
  }
}
