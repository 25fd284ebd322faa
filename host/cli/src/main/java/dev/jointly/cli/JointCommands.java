package dev.jointly.cli;

import dev.jointly.Grid;
import dev.jointly.Joint;
import dev.jointly.Jointly;
import dev.jointly.LogZ;
import dev.jointly.Marginals;
import dev.jointly.PairwiseMarginals;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.io.GridFile;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Variable;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Answers the commands that sum a joint. */
final class JointCommands {
  private JointCommands() {}

  static Reply logZ(Arguments arguments, Jointly jointly) {
    if (arguments.has(Option.GRADIENT) || arguments.has(Option.PARAMETERS)) {
      return GradientCommands.run(arguments, jointly);
    }
    LogZ logZ = arguments.joint(jointly).logZ();
    return new Reply(Status.DONE, out -> print(logZ, out), json -> fields(logZ, json));
  }

  static Reply marginals(Arguments arguments, Jointly jointly) {
    arguments.refuseTogether(Option.ESTIMATE, Option.PAIRS);
    Joint joint = arguments.joint(jointly);
    Optional<PairwiseMarginals> pairs =
        arguments.has(Option.PAIRS) ? Optional.of(joint.pairwiseMarginals()) : Optional.empty();
    Marginals marginals = pairs.map(PairwiseMarginals::marginals).orElseGet(joint::marginals);
    Reports.marginals(arguments, joint, marginals);
    return new Reply(
        Status.DONE,
        out -> {
          print(marginals, out);
          pairs.ifPresent(found -> print(found, out));
          print(marginals.logZ(), out);
        },
        json -> {
          fields(marginals, json);
          pairs.ifPresent(found -> fields(found, json));
        });
  }

  static Reply density(Arguments arguments, Jointly jointly) {
    double[] logs = arguments.joint(jointly).logDensity(arguments.path(Option.AT));
    return new Reply(
        Status.DONE,
        out -> Arrays.stream(logs).forEach(log -> out.println(decimals(log))),
        json -> json.put("log_density", logs));
  }

  static Reply grid(Arguments arguments, Jointly jointly) {
    Path file = arguments.path(Option.OUTPUT);
    GridFile.requireWritable(file);
    Grid grid = arguments.joint(jointly).grid(arguments.names(Option.OVER), arguments.points());
    grid.write(file);
    List<String> names = grid.axes().stream().map(Variable::name).toList();
    return new Reply(
        Status.DONE,
        out ->
            out.printf(
                "Wrote %s over %s to %s%n",
                Words.count(grid.probabilities().length, "cell"), Words.list(names), file),
        json -> {
          json.put("file", file.toString())
              .putObjects(
                  "axes",
                  grid.axes(),
                  axis -> json.put("name", axis.name()).put("levels", axis.levelNames()));
          fields(grid.logZ(), json);
        });
  }

  static void print(LogZ logZ, PrintWriter out) {
    out.println("log Z = " + decimals(logZ.value()));
    out.printf(
        Locale.ROOT,
        "%s, with %s error of about %.0e; %s on the %s backend%n",
        Json.word(logZ.method()),
        logZ.effectiveSize().isPresent() ? "a standard" : "an",
        logZ.error(),
        Amounts.time(logZ.seconds()),
        logZ.backend());
    logZ.effectiveSize()
        .ifPresent(size -> out.println("effective sample size " + Math.round(size)));
    if (!logZ.assembledAt().isEmpty()) {
      out.println(
          "assembled at "
              + Words.list(logZ.assembledAt().entrySet().stream().map(Object::toString).toList()));
    }
  }

  /** To the decimal of the standard deviation's sixth digit, however large the mean is. */
  private static String mean(Marginals.Marginal marginal) {
    return ExpressionWriter.number(Numbers.rounded(marginal.mean(), marginal.sd() * 1e-5));
  }

  private static void print(Marginals marginals, PrintWriter out) {
    int width = marginals.byName().keySet().stream().mapToInt(String::length).max().orElse(0);
    marginals
        .byName()
        .forEach((name, marginal) -> {
          out.print(name + " ".repeat(width - name.length()));
          if (marginal.levels().isEmpty()) {
            out.print("  mean " + mean(marginal) + "  sd " + Words.number(marginal.sd()));
          }
          for (int level = 0; level < marginal.levels().size(); level++) {
            out.print("  " + marginal.levels().get(level) + ": ");
            out.print(Words.number(marginal.probabilities()[level]));
          }
          out.println();
        });
  }

  private static void print(PairwiseMarginals found, PrintWriter out) {
    for (PairwiseMarginals.Pair pair : found.pairs()) {
      List<String> rows = found.marginals().of(pair.first()).levels();
      List<String> columns = found.marginals().of(pair.second()).levels();
      out.print(pair.first() + ":" + pair.second());
      for (int i = 0; i < rows.size(); i++) {
        for (int j = 0; j < columns.size(); j++) {
          out.print("  " + rows.get(i) + "," + columns.get(j) + ": ");
          out.print(Words.number(pair.probabilities()[i][j]));
        }
      }
      out.println();
    }
    out.println("entropy = " + decimals(found.entropy()));
  }

  private static void fields(PairwiseMarginals found, Json json) {
    json.putObject(
            "pairs",
            _ ->
                found
                    .pairs()
                    .forEach(
                        pair -> json.put(pair.first() + ":" + pair.second(), pair.probabilities())))
        .put("entropy", found.entropy());
  }

  static void fields(LogZ logZ, Json json) {
    json.put("log_z", logZ.value()).put("error", logZ.error()).put("method", logZ.method());
    logZ.effectiveSize().ifPresent(size -> json.put("ess", size));
    logZ.logDenominator().ifPresent(log -> json.put("log_denominator", log));
    if (!logZ.assembledAt().isEmpty()) {
      json.put("assembled_at", logZ.assembledAt());
    }
    json.put("reference", logZ.reference())
        .put("backend", logZ.backend())
        .put("seconds", logZ.seconds());
  }

  private static void fields(Marginals marginals, Json json) {
    json.putObject(
        "marginals",
        _ -> marginals.byName().forEach((name, marginal) -> field(name, marginal, json)));
    fields(marginals.logZ(), json);
  }

  private static void field(String name, Marginals.Marginal marginal, Json json) {
    json.putObject(
        name,
        _ -> {
          if (marginal.levels().isEmpty()) {
            json.put("mean", marginal.mean()).put("sd", marginal.sd());
          } else {
            json.put("levels", marginal.levels()).put("probabilities", marginal.probabilities());
          }
        });
  }

  /** Nine decimals match the default accuracy. What rounds to zero has no sign. */
  static String decimals(double log) {
    return String.format(Locale.ROOT, "%.9f", Math.abs(log) < 5e-10 ? 0 : log);
  }
}
