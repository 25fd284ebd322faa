package dev.jointly.cli;

import dev.jointly.Jointly;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Conflict;
import java.io.PrintWriter;
import java.util.List;

/** Answers {@code check}. */
final class CheckCommand {
  private static final int MAX_SHOWN = 10;
  private static final int MAX_CONSTRAINTS = 30;

  private CheckCommand() {}

  static Reply run(Arguments arguments, Jointly jointly) {
    Compatibility result =
        arguments.has(Option.GIVEN) || arguments.has(Option.ASSUME_COMPATIBLE)
            ? arguments.model().check(arguments.jointOptions())
            : jointly.check(arguments.model(), arguments.tolerance());
    Reports.check(arguments, result);
    Status status =
        switch (result.verdict()) {
          case COMPATIBLE -> Status.DONE;
          case INCOMPATIBLE, IMPROPER -> Status.NO_JOINT;
          case UNDECIDED -> Status.NO_ANSWER;
        };
    return new Reply(status, out -> print(result, out), json -> fields(result, json));
  }

  private static void print(Compatibility result, PrintWriter out) {
    out.println(Json.word(result.verdict()) + " (" + Json.word(result.proof()) + " check)");
    out.println(result.reason());
    List<Conflict> shown = result.conflicts().stream().limit(MAX_SHOWN).toList();
    shown.forEach(conflict -> out.println("  - " + conflict.description()));
    if (result.conflictCount() > shown.size()) {
      out.printf(
          "  and %s more; --json lists up to %s%n",
          result.conflictCount() - shown.size(), Compatibility.MAX_LISTED);
    }
    List<String> constraints = result.constraints();
    if (!constraints.isEmpty()) {
      out.println("Constraints:");
      constraints.stream().limit(MAX_CONSTRAINTS).forEach(equation -> out.println("  " + equation));
    }
    if (constraints.size() > MAX_CONSTRAINTS) {
      out.printf("  and %s more; --json lists them all%n", constraints.size() - MAX_CONSTRAINTS);
    }
  }

  private static void fields(Compatibility result, Json json) {
    json.put("verdict", result.verdict());
    result.unique().ifPresent(unique -> json.put("unique", unique));
    json.put("proof", result.proof())
        .putObjects("conflicts", result.conflicts(), conflict -> fields(conflict, json))
        .put("conflict_count", result.conflictCount())
        .put("constraints", result.constraints())
        .put("reason", result.reason());
  }

  private static void fields(Conflict conflict, Json json) {
    json.put("variables", conflict.variables());
    conflict.term().ifPresent(term -> json.put("term", term));
    json.put("at", conflict.at());
    if (!Double.isNaN(conflict.gap())) {
      json.put("gap", conflict.gap());
    }
    conflict.z().ifPresent(z -> json.put("z", z));
    json.put("kind", conflict.kind())
        .put("within_rounding", conflict.withinRounding())
        .put("description", conflict.description());
  }
}
