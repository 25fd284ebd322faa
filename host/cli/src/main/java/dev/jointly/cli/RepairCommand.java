package dev.jointly.cli;

import dev.jointly.ImpliedMeans;
import dev.jointly.Jointly;
import dev.jointly.Model;
import dev.jointly.Repairer;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.files.OutputFile;
import dev.jointly.internal.text.Words;
import dev.jointly.repair.Repair;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Answers {@code repair}. */
final class RepairCommand {
  private static final int MAX_PRINTED = 20;

  private RepairCommand() {}

  static Reply run(Arguments arguments, Jointly jointly) {
    Path file = arguments.path(Option.OUTPUT);
    OutputFile.requireWritable(file);
    boolean nearest = arguments.has(Option.NEAREST);
    for (Option option : nearest ? List.of(Option.ORDER, Option.BASE) : List.of(Option.DATA)) {
      if (arguments.has(option)) {
        throw new BadInputException(
            option.flag() + (nearest ? " cannot be used with" : " needs") + " --nearest");
      }
    }
    Repair bare =
        nearest
            ? nearest(arguments)
            : Repairer.ordered(
                arguments.model(), arguments.names(Option.ORDER), arguments.pairs(Option.BASE));
    Repairer.write(bare, file);
    Repair repair =
        arguments.has(Option.DATA)
            ? ImpliedMeans.of(jointly, Model.read(file), arguments.path(Option.DATA)).addedTo(bare)
            : bare;
    Reports.repair(arguments, repair, jointly.settings());
    return new Reply(
        Status.DONE, out -> print(repair, file, out), json -> fields(repair, file, json));
  }

  private static Repair nearest(Arguments arguments) {
    return arguments.has(Option.DATA)
        ? Repairer.nearest(arguments.model(), arguments.path(Option.DATA))
        : Repairer.nearest(arguments.model());
  }

  private static void print(Repair repair, Path file, PrintWriter out) {
    out.println("Wrote " + file + ", which passes the check.");
    out.println(
        repair.changes().isEmpty()
            ? "No conditional had to change."
            : "Kept whole: " + Words.list(repair.kept()) + ".");
    repair.changes().stream()
        .limit(MAX_PRINTED)
        .forEach(change -> out.println(change.description()));
    if (repair.changes().size() > MAX_PRINTED) {
      out.println("--json lists all " + repair.changes().size() + " changes.");
    }
    repair
        .cost()
        .getOrDefault("implied_mean", Map.of())
        .forEach((name, mean) ->
            out.println(
                "The mean of %s is %s, and %s in the data."
                    .formatted(
                        name,
                        Words.number(mean),
                        Words.number(
                            repair
                                .cost()
                                .getOrDefault("data_mean", Map.of())
                                .getOrDefault(name, Double.NaN)))));
    if (!repair.assembledAt().isEmpty()) {
      List<String> values =
          repair.assembledAt().entrySet().stream()
              .map(entry -> entry.getKey() + "=" + entry.getValue())
              .toList();
      out.println("Assembled at " + Words.list(values) + ".");
    }
  }

  private static void fields(Repair repair, Path file, Json json) {
    json.putObjects(
            "changes",
            repair.changes(),
            change ->
                json.put("of", change.of())
                    .put("kept", change.kept())
                    .put("gained", change.gained())
                    .put("lost", change.lost())
                    .put("description", change.description()))
        .put("kept", repair.kept())
        .put("cost", repair.cost())
        .put("assembled_at", repair.assembledAt())
        .put("file", file.toString());
  }
}
