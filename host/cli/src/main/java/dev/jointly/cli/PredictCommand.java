package dev.jointly.cli;

import dev.jointly.JointOptions;
import dev.jointly.Jointly;
import dev.jointly.Model;
import dev.jointly.Predictions;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.io.DrawsFile;
import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Answers {@code predict}. */
final class PredictCommand {
  private PredictCommand() {}

  static Reply run(Arguments arguments, Jointly jointly, Path data) {
    Path file = arguments.path(Option.OUTPUT);
    DrawsFile.requireWritable(file);
    Model model = arguments.model();
    JointOptions options = arguments.jointOptions();
    if (!model.isLattice()
        && Stream.of(Option.ROW, Option.COL, Option.VALUE).anyMatch(arguments::has)) {
      throw new BadInputException(
          "--row, --col and --value are for a lattice, and this model is none");
    }
    Predictions predictions =
        model.isLattice()
            ? Predictions.of(jointly, model, options, FitCommand.sites(arguments, data))
            : Predictions.of(jointly, model, options, data);
    predictions.write(file);
    int cells = predictions.cells().size();
    return new Reply(
        Status.DONE,
        out -> {
          out.printf(
              "Wrote the distributions of %s to %s%n",
              Words.count(cells, model.isLattice() ? "missing site" : "empty cell"), file);
          predictions
              .codings()
              .forEach((name, one) -> out.println(name + ": " + one + " counts as 1"));
        },
        json ->
            json.put("file", file.toString())
                .put("rows", predictions.rows())
                .put("cells", cells)
                .put("counted_as_one", predictions.codings()));
  }
}
