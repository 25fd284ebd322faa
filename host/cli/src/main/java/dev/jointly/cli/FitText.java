package dev.jointly.cli;

import dev.jointly.MaximumLikelihood;
import dev.jointly.Posterior;
import dev.jointly.fit.Fit;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import dev.jointly.mcmc.Summary;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** A fit, for a person. */
final class FitText {
  private static final int MAX_LINES = 600;

  private FitText() {}

  static void print(PrintWriter out, Fit fit, String unit) {
    String used = Words.count(fit.rowsUsed(), unit);
    fit.likelihood()
        .ifPresent(likelihood ->
            out.printf(
                Locale.ROOT,
                "Exact fit to %s: log-likelihood %.4f, AIC %.2f, BIC %.2f (df %s).%n",
                used,
                likelihood.logLikelihood(),
                likelihood.aic(),
                likelihood.bic(),
                Words.number(likelihood.degreesOfFreedom())));
    fit.logPseudoLikelihood()
        .ifPresent(value ->
            out.printf(
                Locale.ROOT,
                "Pseudo-likelihood fit to %s, not the exact one: log pseudo-likelihood %.4f.%n",
                used,
                value));
    table(
        out,
        fit.parameters().keySet(),
        pair("estimate", "se") + (fit.pseudo().isEmpty() ? "" : pair("pseudo", "se")),
        name -> cells(fit.parameters(), name) + cells(fit.pseudo(), name));
    remarks(out, fit.ones(), fit.notes());
  }

  static void print(PrintWriter out, MaximumLikelihood fit) {
    out.printf(
        Locale.ROOT,
        "Maximum-likelihood fit to %s: log-likelihood %.4f, AIC %.2f (df %s).%n",
        Words.count(fit.rowsUsed(), "row"),
        fit.logLikelihood(),
        fit.aic(),
        fit.freeParameters());
    table(
        out,
        fit.parameters().keySet(),
        pair("estimate", "se"),
        name -> cells(fit.parameters(), name));
    remarks(out, fit.ones(), fit.notes());
  }

  static void print(PrintWriter out, Posterior posterior) {
    out.printf(
        "Posterior from %s: %s of %s draws, %s.%n",
        Words.count(posterior.rowsUsed(), "row"),
        Words.count(posterior.chains(), "chain"),
        posterior.drawsPerChain(),
        posterior.converged() ? "converged" : "NOT converged");
    String columns = " %11s %11s %11s %11s %7s %6s";
    table(
        out,
        posterior.parameters().keySet(),
        columns.formatted("mean", "sd", "q05", "q95", "ess", "rhat"),
        name -> {
          Summary s = posterior.parameter(name);
          return columns.formatted(
              within(s.mean(), s.sd()),
              Words.number(s.sd(), 3),
              within(s.q05(), s.sd()),
              within(s.q95(), s.sd()),
              (long) s.ess(),
              String.format(Locale.ROOT, "%.3f", s.rhat()));
        });
    remarks(out, posterior.ones(), posterior.notes());
  }

  /** To the third digit of the sd, past which there is only noise. */
  private static String within(double value, double sd) {
    return Words.number(Numbers.rounded(value, sd / 100), 15);
  }

  private static void table(
      PrintWriter out, Set<String> names, String heading, UnaryOperator<String> cells) {
    String label = "%-" + names.stream().mapToInt(String::length).max().orElse(1) + "s";
    out.println(label.formatted("") + heading);
    names.stream()
        .limit(MAX_LINES)
        .forEach(name -> out.println((label.formatted(name) + cells.apply(name)).stripTrailing()));
    if (names.size() > MAX_LINES) {
      out.println("... and %s more, which --json lists.".formatted(names.size() - MAX_LINES));
    }
  }

  private static void remarks(PrintWriter out, Map<String, String> ones, List<String> notes) {
    Map<String, List<String>> byOne = new LinkedHashMap<>();
    ones.forEach((name, one) -> byOne.computeIfAbsent(one, _ -> new ArrayList<>()).add(name));
    byOne.forEach((one, names) ->
        out.println(
            "The value %s counts as 1%s."
                .formatted(Words.quote(one), byOne.size() == 1 ? "" : " in " + Words.list(names))));
    notes.forEach(out::println);
  }

  private static String cells(Map<String, Fit.Estimate> estimates, String name) {
    Fit.Estimate value = estimates.get(name);
    return value == null
        ? ""
        : pair(
            Words.number(value.estimate()),
            Double.isNaN(value.se()) ? "" : Words.number(value.se(), 4));
  }

  private static String pair(String estimate, String se) {
    return " %13s %10s".formatted(estimate, se);
  }
}
