package dev.jointly.report;

import dev.jointly.internal.files.OutputFile;
import dev.jointly.internal.text.Words;
import dev.jointly.mcmc.Calibration;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jsoup.nodes.Element;

/** The page of a calibration: its verdict, the coverage plot, and the ranks of the truth. */
public final class CalibrationReport {
  private static final int MAX_ROWS = 600;
  private static final int MAX_HISTOGRAMS = 6;

  private CalibrationReport() {}

  /** Writes the page, whole or not at all. */
  public static void write(String title, Calibration result, Path file) {
    Element verdict =
        Html.verdict(
            result.calibrated() ? "Calibrated" : "Not calibrated",
            result.calibrated(),
            result.reason());
    result.notes().forEach(note -> verdict.appendChild(Html.note(note)));
    Element table =
        Html.numbers(
            "By parameter",
            List.of("Parameter", "In the 50% interval", "In the 90% interval", "Mean rank", "p"),
            List.copyOf(result.parameters().keySet()),
            MAX_ROWS,
            name -> {
              Calibration.Parameter p = Objects.requireNonNull(result.parameters().get(name));
              return DoubleStream.of(p.covered50(), p.covered90(), p.meanRank(), p.p())
                  .mapToObj(value -> Html.number(value, 3));
            });
    OutputFile.write(
        file, Page.html(title, List.of(verdict, coverage(result), ranks(result), table)));
  }

  private static Element coverage(Calibration result) {
    List<Calibration.Coverage> points = result.coverage();
    double[] levels = points.stream().mapToDouble(Calibration.Coverage::level).toArray();
    double[] covered = points.stream().mapToDouble(Calibration.Coverage::covered).toArray();
    Plot plot =
        new Plot(
            "The share of intervals that held the truth, against their level",
            260,
            Arrays.stream(levels),
            "level of the central interval",
            DoubleStream.concat(DoubleStream.of(levels[0], 1), Arrays.stream(covered)));
    plot.band(
        levels,
        points.stream().mapToDouble(point -> point.level() - 2 * point.se()).toArray(),
        points.stream()
            .mapToDouble(point -> Math.min(1, point.level() + 2 * point.se()))
            .toArray());
    plot.line("diagonal", levels, levels);
    plot.dots("small", levels, covered);
    return Html.section("Coverage")
        .appendChild(
            Html.note(
                "A right sampler's dots follow the line. The band is two standard errors on each"
                    + " side; neighbouring dots share their errors, so they stray together."))
        .appendChild(
            Html.card("Share of intervals that held the truth")
                .addClass("coverage")
                .appendChild(plot.canvas()));
  }

  private static Element ranks(Calibration result) {
    Element cards = Html.cards();
    result.parameters().entrySet().stream()
        .sorted(Comparator.comparingDouble(entry -> entry.getValue().p()))
        .limit(MAX_HISTOGRAMS)
        .forEach(
            entry -> cards.appendChild(histogram(entry.getKey(), entry.getValue().histogram())));
    return Html.section("Ranks of the truth")
        .appendChild(
            Html.note(
                ("The least even of %s, so some unevenness is to be expected. A U means intervals"
                        + " that are too narrow, a hump too wide, and a slope bias.")
                    .formatted(Words.count(result.parameters().size(), "parameter"))))
        .appendChild(cards);
  }

  private static Element histogram(String name, List<Integer> counts) {
    int bins = counts.size();
    double[] edges =
        IntStream.range(0, 2 * bins).mapToDouble(i -> (double) Math.ceilDiv(i, 2) / bins).toArray();
    double[] heights = IntStream.range(0, 2 * bins).mapToDouble(i -> counts.get(i / 2)).toArray();
    double even = Arrays.stream(heights).average().orElseThrow();
    Plot plot =
        new Plot(
            "The ranks of " + name,
            150,
            Arrays.stream(edges),
            "share of the draws below the truth",
            DoubleStream.concat(DoubleStream.of(0), Arrays.stream(heights)));
    plot.band(edges, new double[edges.length], heights);
    plot.line("line", edges, heights);
    plot.line("diagonal", new double[] {0, 1}, new double[] {even, even});
    return Html.card(name).appendChild(plot.canvas());
  }
}
