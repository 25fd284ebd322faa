package dev.jointly.cli;

import dev.jointly.Data;
import dev.jointly.FitMethod;
import dev.jointly.Jointly;
import dev.jointly.Model;
import dev.jointly.NetworkOptions;
import dev.jointly.Sites;
import dev.jointly.error.BadInputException;
import dev.jointly.fit.Fit;
import dev.jointly.model.Boundary;
import dev.jointly.report.FitReport;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Answers {@code fit}. */
final class FitCommand {
  private FitCommand() {}

  static Reply network(Arguments arguments, Jointly jointly) {
    return answer(
        arguments,
        arguments.file(),
        "row",
        () -> {
          Data data =
              Data.read(arguments.file())
                  .without(arguments.names(Option.EXCLUDE))
                  .keeping(arguments.names(Option.KEEP));
          NetworkOptions options =
              NetworkOptions.defaults()
                  .withRidge(arguments.has(Option.RIDGE) ? arguments.number(Option.RIDGE) : 0)
                  .withLasso(arguments.has(Option.LASSO) ? arguments.number(Option.LASSO) : 0);
          if (arguments.has(Option.GRAPH)) {
            options = options.withGraph(arguments.path(Option.GRAPH), data);
          }
          return jointly
              .withProgress(arguments.progress())
              .fitNetwork(data, options, Option.METHOD.choice(arguments, FitMethod.EXACT));
        });
  }

  static Reply lattice(Arguments arguments, Jointly jointly) {
    return answer(
        arguments,
        arguments.file(),
        "site",
        () ->
            jointly
                .withProgress(arguments.progress())
                .fitLattice(
                    sites(arguments, arguments.file()),
                    Option.METHOD.choice(arguments, FitMethod.EXACT)));
  }

  static Reply joint(Arguments arguments, Jointly jointly, Path file) {
    return answer(
        arguments,
        file,
        "row",
        () -> {
          Model family = arguments.model();
          List<String> names =
              family.variables().stream()
                  .filter(variable -> variable.role() != Variable.Role.PARAMETER)
                  .map(Variable::name)
                  .toList();
          return jointly
              .withProgress(arguments.progress())
              .fitJoint(
                  family,
                  Data.read(file, names),
                  arguments.pairs(Option.START),
                  arguments.jointOptions());
        });
  }

  static Sites sites(Arguments arguments, Path file) {
    List<String> places =
        Stream.of(Option.ROW, Option.COL, Option.VALUE)
            .filter(arguments::has)
            .map(arguments::text)
            .toList();
    List<String> covariates = arguments.names(Option.COVARIATES);
    List<String> columns = covariates.stream().filter(name -> !name.contains("=")).toList();
    Sites sites;
    if (places.isEmpty() && columns.isEmpty()) {
      sites = Sites.read(file);
    } else if (Set.copyOf(places).size() == 3) {
      Data data = Data.read(file, Stream.concat(places.stream(), columns.stream()).toList());
      sites = Sites.of(data, places.get(0), places.get(1), places.get(2), columns);
    } else {
      throw new BadInputException(
          "a file with a row for each site needs three different columns for --row, --col and"
              + " --value; a grid needs none of them, and takes --covariates NAME=GRID.csv");
    }
    for (String covariate : covariates) {
      String[] parts = covariate.split("=", 2);
      sites = parts.length == 1 ? sites : sites.withCovariate(parts[0], Path.of(parts[1]));
    }
    sites = arguments.has(Option.MASK) ? sites.withMask(arguments.path(Option.MASK)) : sites;
    return sites.withBoundary(Option.BOUNDARY.choice(arguments, Boundary.ZERO));
  }

  private static Reply answer(Arguments arguments, Path data, String unit, Supplier<Fit> work) {
    Optional<Path> output =
        Optional.of(Option.MODEL_OUTPUT).filter(arguments::has).map(arguments::path);
    Fit fit = work.get();
    output.ifPresent(fit::write);
    if (arguments.has(Option.REPORT)) {
      FitReport.write("Fit to " + data.getFileName(), fit, arguments.path(Option.REPORT));
    }
    return new Reply(
        Status.DONE,
        out -> {
          FitText.print(out, fit, unit);
          output.ifPresent(file -> out.println("Wrote " + file + "."));
        },
        json -> {
          fields(json, fit);
          output.ifPresent(file -> json.put("file", file.toString()));
        });
  }

  private static void fields(Json json, Fit fit) {
    json.put("method", fit.likelihood().isPresent() ? FitMethod.EXACT : FitMethod.PSEUDO);
    fit.likelihood()
        .ifPresent(likelihood ->
            json.put("log_likelihood", likelihood.logLikelihood())
                .put("log_z", likelihood.logZ())
                .put("df", likelihood.degreesOfFreedom())
                .put("aic", likelihood.aic())
                .put("bic", likelihood.bic()));
    fit.logPseudoLikelihood().ifPresent(value -> json.put("log_pseudo_likelihood", value));
    json.put("rows_used", fit.rowsUsed());
    estimates(json, "parameters", fit.parameters());
    if (!fit.pseudo().isEmpty()) {
      estimates(json, "pseudo", fit.pseudo());
    }
    json.put("ones", fit.ones())
        .putObjects(
            "margins",
            fit.margins(),
            share ->
                json.put("name", share.name())
                    .put("observed", share.observed())
                    .put("fitted", share.fitted()))
        .put("notes", fit.notes());
  }

  static void estimates(Json json, String key, Map<String, Fit.Estimate> estimates) {
    json.putObject(
        key,
        _ ->
            estimates.forEach((name, value) ->
                json.putObject(
                    name, _ -> json.put("estimate", value.estimate()).put("se", value.se()))));
  }
}
