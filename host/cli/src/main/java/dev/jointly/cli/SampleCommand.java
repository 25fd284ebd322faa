package dev.jointly.cli;

import dev.jointly.Draws;
import dev.jointly.Imputations;
import dev.jointly.Joint;
import dev.jointly.Jointly;
import dev.jointly.Model;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.io.DrawsFile;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Answers {@code sample}. */
final class SampleCommand {
  private static final int USUAL_DRAWS = 1000;
  private static final int USUAL_COPIES = 5;

  private SampleCommand() {}

  static Reply run(Arguments arguments, Jointly jointly) {
    Path file = arguments.path(Option.OUTPUT);
    DrawsFile.requireWritable(file);
    long seed = arguments.seed();
    if (arguments.has(Option.FILL)) {
      return fill(arguments, jointly, file, seed);
    }
    int count = count(arguments, USUAL_DRAWS);
    Joint joint = arguments.joint(jointly);
    long start = System.nanoTime();
    Draws draws = joint.sample(count, seed);
    double seconds = secondsSince(start);
    draws.write(file);
    List<String> names = draws.variables().stream().map(Variable::name).toList();
    return new Reply(
        Status.DONE,
        out -> {
          out.printf(
              "Wrote %s of %s to %s%n",
              Words.count(count, "draw"), Words.count(names.size(), "variable"), file);
          out.println(manner(draws.method(), draws.error(), seed, seconds));
        },
        json ->
            fields(
                json.put("file", file.toString()).put("draws", count).put("variables", names),
                draws.method(),
                draws.error(),
                seed,
                seconds));
  }

  private static Reply fill(Arguments arguments, Jointly jointly, Path file, long seed) {
    int copies = count(arguments, USUAL_COPIES);
    Model model = arguments.model();
    long start = System.nanoTime();
    Imputations filled =
        Imputations.of(
            jointly,
            model,
            arguments.jointOptions(),
            arguments.path(Option.FILL),
            copies,
            seed,
            joint -> arguments.estimatedIfAsked(joint, jointly));
    double seconds = secondsSince(start);
    filled.write(file);
    return new Reply(
        Status.DONE,
        out -> {
          out.printf(
              "Filled %s in %s, %s over, and wrote them after the data to %s%n",
              Words.count(filled.cells(), "empty cell"),
              Words.count(filled.rows(), "row"),
              Words.count(copies, "time"),
              file);
          filled.codings().forEach((name, one) -> out.println(name + ": " + one + " counts as 1"));
          out.println(manner(filled.method(), filled.error(), seed, seconds));
        },
        json ->
            fields(
                json.put("file", file.toString())
                    .put("draws", copies)
                    .put("rows", filled.rows())
                    .put("cells", filled.cells())
                    .put("counted_as_one", filled.codings()),
                filled.method(),
                filled.error(),
                seed,
                seconds));
  }

  private static int count(Arguments arguments, int usual) {
    return arguments.has(Option.DRAWS)
        ? Numbers.whole(arguments.text(Option.DRAWS), "-n", 1, Integer.MAX_VALUE)
        : usual;
  }

  private static double secondsSince(long start) {
    return (double) (System.nanoTime() - start) / 1e9;
  }

  private static String manner(Draws.Method method, double error, long seed, double seconds) {
    String how =
        switch (method) {
          case EXACT -> "exact and independent";
          case QUADRATURE ->
              String.format(
                  Locale.ROOT,
                  "independent, with probabilities within about %.0e of the joint's",
                  Math.max(error, 1e-15));
          case GIBBS -> "by Gibbs sampling, so only approximately from the joint";
        };
    return "%s; seed %s; %s".formatted(how, seed, Amounts.time(seconds));
  }

  private static void fields(
      Json json, Draws.Method method, double error, long seed, double seconds) {
    json.put("method", method).put("error", error).put("seed", seed).put("seconds", seconds);
  }
}
