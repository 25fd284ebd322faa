package dev.jointly.cli;

import dev.jointly.Gibbs;
import dev.jointly.Jointly;
import dev.jointly.gibbs.Settled;
import dev.jointly.internal.io.GridFile;
import dev.jointly.internal.text.Words;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** Answers {@code gibbs}. */
final class GibbsCommand {
  private static final double SAME = 1e-9;

  private GibbsCommand() {}

  static Reply run(Arguments arguments, Jointly jointly) {
    Path file = arguments.path(Option.OUTPUT);
    GridFile.requireWritable(file);
    Settled settled =
        Gibbs.settle(
            arguments.model(), arguments.names(Option.ORDER), arguments.pairs(Option.GIVEN));
    Gibbs.write(settled, file);
    return new Reply(
        Status.DONE, out -> print(settled, file, out), json -> fields(settled, file, json));
  }

  private static void print(Settled settled, Path file, PrintWriter out) {
    out.printf(
        "Wrote %s to %s: the distribution after a sweep of %s.%n",
        Words.count(settled.probabilities().length, "cell"), file, spelled(settled.order()));
    if (settled.error() > 0) {
      out.println(
          "It was found by iteration, with an error of about "
              + Words.number(settled.error())
              + ".");
    }
    if (settled.period() > 1) {
      out.printf(
          "The sampler does not converge: it repeats every %s sweeps, and this is its long-run"
              + " average.%n",
          settled.period());
    }
    settled
        .stall()
        .ifPresent(stall ->
            out.println(
                "A run from a bad start stops at " + stall + ", which has no distribution."));
    Settled.Others others = settled.others();
    if (others.compared() > 0) {
      out.printf(
          "Compared with %s%s: %s.%n",
          Words.count(others.compared(), "other order"),
          others.all() ? "" : " (not all)",
          others.distance() < SAME
              ? "none differs by as much as " + Words.number(SAME) + " in total variation"
              : "the farthest, %s, differs by %s in total variation"
                  .formatted(spelled(others.farthest()), Words.number(others.distance())));
    }
    if (others.unsettled() > 0) {
      out.println(
          "No one distribution was found for "
              + Words.count(others.unsettled(), "other order")
              + ".");
    }
  }

  private static String spelled(List<List<String>> order) {
    return order.stream()
        .map(block -> block.size() == 1 ? block.getFirst() : "(" + String.join(", ", block) + ")")
        .collect(Collectors.joining(" then "));
  }

  private static void fields(Settled settled, Path file, Json json) {
    Settled.Others others = settled.others();
    json.put("file", file.toString())
        .putObjects(
            "axes",
            settled.axes(),
            axis -> json.put("name", axis.name()).put("levels", axis.levelNames()))
        .put("order", settled.order())
        .put("error", settled.error())
        .put("period", settled.period());
    settled.stall().ifPresent(stall -> json.put("stall", stall));
    json.putObject(
        "other_orders",
        _ ->
            json.put("compared", others.compared())
                .put("unsettled", others.unsettled())
                .put("all", others.all())
                .put("total_variation", others.distance())
                .put("farthest", others.farthest()));
  }
}
