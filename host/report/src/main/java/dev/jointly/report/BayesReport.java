package dev.jointly.report;

import dev.jointly.MaximumLikelihood;
import dev.jointly.Posterior;
import dev.jointly.fit.Fit;
import dev.jointly.internal.files.OutputFile;
import dev.jointly.internal.text.Words;
import dev.jointly.mcmc.Curve;
import dev.jointly.mcmc.Summary;
import dev.jointly.report.Intervals.Interval;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jsoup.nodes.Element;

/** The page of a Bayesian model's fit: its curves, intervals, traces and numbers. */
public final class BayesReport {
  private static final int MAX_ROWS = 600;
  private static final int MAX_TRACES = 12;
  private static final int MAX_CHAINS = 4;
  private static final int MAX_STEPS = 200;
  private static final double Z95 = 1.6448536269514722;

  private BayesReport() {}

  /** Writes the page of a posterior, whole or not at all. */
  public static void write(String title, Posterior posterior, Path file) {
    Collection<Summary> all = posterior.parameters().values();
    Element verdict =
        Html.verdict(
            posterior.converged() ? "Converged" : "Not converged",
            posterior.converged(),
            "Based on %s, with %s of %s draws. The least ESS is %s, and the greatest R-hat is %s."
                .formatted(
                    Words.count(posterior.rowsUsed(), "row"),
                    Words.count(posterior.chains(), "chain"),
                    posterior.drawsPerChain(),
                    (long) all.stream().mapToDouble(Summary::ess).min().orElseThrow(),
                    Html.number(all.stream().mapToDouble(Summary::rhat).max().orElseThrow())));
    notes(verdict, posterior.ones(), posterior.notes());
    Function<String, Interval> interval =
        name -> {
          Summary summary = posterior.parameter(name);
          return new Interval(name, summary.q05(), summary.mean(), summary.q95());
        };
    List<String> names = List.copyOf(posterior.parameters().keySet());
    List<Element> sections = new ArrayList<>(List.of(verdict));
    sections.addAll(
        plots(
            posterior.curves(), names, interval, "posterior mean, with its central 90% interval"));
    sections.add(traces(posterior));
    sections.add(
        Html.numbers(
            "Summaries",
            List.of("Parameter", "Mean", "SD", "5%", "95%", "ESS", "R-hat"),
            names,
            MAX_ROWS,
            name -> {
              Summary s = posterior.parameter(name);
              return Stream.concat(
                  DoubleStream.of(s.mean(), s.sd(), s.q05(), s.q95())
                      .mapToObj(value -> Html.located(value, 10 * s.sd())),
                  Stream.of(
                      String.valueOf((long) s.ess()),
                      String.format(Locale.ROOT, "%.3f", s.rhat())));
            }));
    OutputFile.write(file, Page.html(title, sections));
  }

  /** Writes the page of a maximum-likelihood fit, whole or not at all. */
  public static void write(String title, MaximumLikelihood fit, Path file) {
    Element summary = Html.section("Maximum likelihood");
    summary
        .appendElement("p")
        .text(
            String.format(
                Locale.ROOT,
                "Based on %s. Log-likelihood %.2f, AIC %.2f.",
                Words.count(fit.rowsUsed(), "row"),
                fit.logLikelihood(),
                fit.aic()));
    notes(summary, fit.ones(), fit.notes());
    Function<String, Interval> interval =
        name -> {
          Fit.Estimate value = fit.parameter(name);
          double half = Z95 * value.se();
          return new Interval(
              name, value.estimate() - half, value.estimate(), value.estimate() + half);
        };
    List<String> names = List.copyOf(fit.parameters().keySet());
    List<Element> sections = new ArrayList<>(List.of(summary));
    sections.addAll(
        plots(
            fit.curves(),
            names,
            interval,
            "estimate, with 1.645 standard errors on each side (90%)"));
    sections.add(
        Html.numbers(
            "Estimates",
            List.of("Parameter", "Estimate", "Standard error"),
            names,
            MAX_ROWS,
            name -> FitReport.cells(fit.parameter(name))));
    OutputFile.write(file, Page.html(title, sections));
  }

  private static void notes(Element parent, Map<String, String> ones, List<String> notes) {
    if (!ones.isEmpty()) {
      parent.appendChild(Html.note("Counted as 1: " + Html.pairs(ones) + "."));
    }
    notes.forEach(note -> parent.appendChild(Html.note(note)));
  }

  private static List<Element> plots(
      List<Curve> curves, List<String> names, Function<String, Interval> interval, String what) {
    List<Element> sections = new ArrayList<>();
    if (!curves.isEmpty()) {
      Element cards = Html.cards();
      curves.forEach(curve -> cards.appendChild(Intervals.curve(curve, interval)));
      sections.add(
          Html.section("Fitted against sample curves")
              .appendChild(
                  Html.note(
                      "The line is the %s. The dots come from the data alone.".formatted(what)))
              .appendChild(cards));
    }
    Set<String> drawn = new HashSet<>();
    curves.forEach(curve -> drawn.addAll(curve.parameters()));
    List<String> others = names.stream().filter(name -> !drawn.contains(name)).toList();
    List<Interval> shown = Html.first(others, MAX_ROWS).stream().map(interval).toList();
    Element section =
        Html.section("Intervals")
            .appendChild(Html.note("Each mark is the %s.".formatted(what)))
            .appendChild(Intervals.plots(shown));
    Html.leftOut(section, shown.size(), others.size(), "parameters");
    sections.add(section);
    return sections;
  }

  private static Element traces(Posterior posterior) {
    List<String> worst =
        posterior.parameters().entrySet().stream()
            .filter(entry -> entry.getValue().sd() > 0)
            .sorted(Comparator.comparingDouble(entry -> -entry.getValue().lack(1000)))
            .limit(MAX_TRACES)
            .map(Map.Entry::getKey)
            .toList();
    int chains = Math.min(posterior.chains(), MAX_CHAINS);
    int stride = Math.ceilDiv(posterior.drawsPerChain(), MAX_STEPS);
    double[] steps =
        DoubleStream.iterate(1, i -> i <= posterior.drawsPerChain(), i -> i + stride).toArray();
    Element cards = Html.cards();
    for (String name : worst) {
      List<double[]> thinned =
          Arrays.stream(posterior.draws(name), 0, chains)
              .map(draws -> Arrays.stream(steps).map(step -> draws[(int) step - 1]).toArray())
              .toList();
      Plot plot =
          new Plot(
              "The traces of " + name,
              150,
              Arrays.stream(steps),
              "iteration",
              thinned.stream().flatMapToDouble(Arrays::stream));
      for (int chain = 0; chain < chains; chain++) {
        plot.line("trace c" + chain, steps, thinned.get(chain));
      }
      cards.appendChild(Html.card(name).appendChild(plot.canvas()));
    }
    String text =
        "The %s of %s quantities that mix worst, after the warm-up. Each chain has a colour%s.%s"
            .formatted(
                worst.size(),
                posterior.parameters().size(),
                chains < posterior.chains() ? ", and only the first " + chains + " are drawn" : "",
                stride > 1 ? " One draw in " + stride + " is shown." : "");
    return Html.section("Traces").appendChild(Html.note(text)).appendChild(cards);
  }
}
