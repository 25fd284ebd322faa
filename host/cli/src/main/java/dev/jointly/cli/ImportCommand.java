package dev.jointly.cli;

import dev.jointly.Regressions;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.List;

/** Answers {@code import}. */
final class ImportCommand {
  private ImportCommand() {}

  static Reply run(Arguments arguments) {
    Regressions table =
        arguments.has(Option.DATA)
            ? Regressions.read(arguments.file(), arguments.path(Option.DATA))
            : Regressions.read(arguments.file());
    Path output = arguments.path(Option.OUTPUT);
    table.write(output);
    List<String> responses = names(table, false);
    List<String> covariates = names(table, true);
    return new Reply(
        Status.DONE,
        out -> {
          out.println(
              "Wrote %s, with the conditionals of %s.".formatted(output, Words.list(responses)));
          if (!covariates.isEmpty()) {
            out.println("Covariates: " + Words.list(covariates) + ".");
          }
          table.notes().forEach(out::println);
        },
        json ->
            json.put("file", output.toString())
                .put("variables", responses)
                .put("covariates", covariates)
                .put("notes", table.notes()));
  }

  private static List<String> names(Regressions table, boolean covariates) {
    return table.variables().stream()
        .filter(v -> v.covariate() == covariates)
        .map(Variable::name)
        .toList();
  }
}
