package dev.jointly.cli;

import dev.jointly.BayesianModel;
import dev.jointly.Jointly;
import dev.jointly.MaximumLikelihood;
import dev.jointly.McmcOptions;
import dev.jointly.NotConvergedException;
import dev.jointly.Posterior;
import dev.jointly.internal.text.Words;
import dev.jointly.mcmc.Summary;
import dev.jointly.report.BayesReport;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Answers {@code fit} for the Bayesian models. */
final class BayesCommand {
  private static final List<Option> OF_CHAINS =
      List.of(Option.CHAINS, Option.ESS, Option.CHAIN_DRAWS, Option.SAVE_DRAWS, Option.LATENT);

  private final Arguments arguments;
  private final Map<String, String> written = new LinkedHashMap<>();

  private BayesCommand(Arguments arguments) {
    this.arguments = arguments;
  }

  static Reply run(Arguments arguments, Jointly jointly, Supplier<BayesianModel> model) {
    BayesCommand command = new BayesCommand(arguments);
    if (Option.INFERENCE.choice(arguments).equals("ml")) {
      BayesianModels.refuse(arguments, OF_CHAINS, "is for chains, and --method ml runs none");
      return command.reply(jointly.maximise(model.get()));
    }
    McmcOptions options = BayesianModels.options(arguments);
    try {
      Posterior posterior = jointly.fit(model.get(), options);
      return command.reply(
          posterior, posterior.converged() ? Optional.empty() : unmixed(posterior));
    } catch (NotConvergedException e) {
      return command.reply(e.posterior(), Optional.of(RemedyFlags.message(e)));
    }
  }

  /** Chains of a fixed length may be short of the stopping rule, but must have mixed. */
  private static Optional<String> unmixed(Posterior posterior) {
    boolean moved = posterior.parameters().values().stream().anyMatch(each -> each.sd() > 0);
    return posterior.parameters().entrySet().stream()
        .filter(each -> !moved || !each.getValue().hasMixed(posterior.chains()))
        .findFirst()
        .map(each ->
            "the chains have not mixed: %s has an ESS of %s and an R-hat of %s; raise --draws, or leave it out"
                .formatted(
                    each.getKey(),
                    (long) each.getValue().ess(),
                    Words.number(each.getValue().rhat(), 4)));
  }

  /**
   * Chains that were stopped leave their draws and traces, but no file that looks like an answer.
   */
  private Reply reply(Posterior posterior, Optional<String> stopped) {
    write(Option.SAVE_DRAWS, "draws_file", posterior::writeDraws);
    if (arguments.has(Option.REPORT)) {
      BayesReport.write(title(), posterior, arguments.path(Option.REPORT));
    }
    if (stopped.isEmpty()) {
      write(Option.LATENT, "latent_file", posterior::writeLatent);
      write(Option.MODEL_OUTPUT, "file", posterior::write);
    }
    return new Reply(
        stopped.isEmpty() ? Status.DONE : Status.NO_ANSWER,
        out -> {
          FitText.print(out, posterior);
          printWritten(out);
        },
        json -> {
          json.put("method", "bayes").put("converged", posterior.converged());
          stopped.ifPresent(reason -> json.put("reason", reason));
          json.put("chains", posterior.chains())
              .put("draws", posterior.drawsPerChain())
              .put("seed", arguments.seed())
              .put("rows_used", posterior.rowsUsed())
              .putObject(
                  "parameters",
                  _ ->
                      posterior
                          .parameters()
                          .forEach((name, summary) -> summary(json, name, summary)))
              .put("ones", posterior.ones())
              .put("notes", posterior.notes())
              .put("seconds", posterior.seconds());
          written.forEach(json::put);
        },
        stopped.map(this::withUnwritten));
  }

  private Reply reply(MaximumLikelihood fit) {
    write(Option.MODEL_OUTPUT, "file", fit::write);
    if (arguments.has(Option.REPORT)) {
      BayesReport.write(title(), fit, arguments.path(Option.REPORT));
    }
    return new Reply(
        Status.DONE,
        out -> {
          FitText.print(out, fit);
          printWritten(out);
        },
        json -> {
          json.put("method", "ml")
              .put("log_likelihood", fit.logLikelihood())
              .put("df", fit.freeParameters())
              .put("aic", fit.aic())
              .put("rows_used", fit.rowsUsed());
          FitCommand.estimates(json, "parameters", fit.parameters());
          json.put("ones", fit.ones()).put("notes", fit.notes()).put("seconds", fit.seconds());
          written.forEach(json::put);
        });
  }

  private String withUnwritten(String reason) {
    List<String> files =
        Stream.of(Option.LATENT, Option.MODEL_OUTPUT)
            .filter(arguments::has)
            .map(arguments::text)
            .toList();
    return files.isEmpty() ? reason : reason + ". Not written: " + Words.list(files);
  }

  private static void summary(Json json, String name, Summary summary) {
    json.putObject(
        name,
        _ ->
            json.put("mean", summary.mean())
                .put("sd", summary.sd())
                .put("q05", summary.q05())
                .put("q95", summary.q95())
                .put("ess", summary.ess())
                .put("rhat", summary.rhat()));
  }

  private String title() {
    return "Fit to " + arguments.file().getFileName();
  }

  private void write(Option option, String field, Consumer<Path> writer) {
    if (arguments.has(option)) {
      writer.accept(arguments.path(option));
      written.put(field, arguments.text(option));
    }
  }

  private void printWritten(PrintWriter out) {
    if (!written.isEmpty()) {
      out.println("Wrote " + Words.list(List.copyOf(written.values())) + ".");
    }
  }
}
