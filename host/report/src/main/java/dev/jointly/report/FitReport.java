package dev.jointly.report;

import dev.jointly.fit.Fit;
import dev.jointly.internal.files.OutputFile;
import dev.jointly.internal.fit.FitPlotData;
import dev.jointly.internal.fit.FitResult;
import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jsoup.nodes.Element;

/** The page of a fit: its network or lattice, its margins beside the data's, and its estimates. */
public final class FitReport {
  private static final int MAX_ROWS = 600;

  private FitReport() {}

  /** Writes the page, whole or not at all. */
  public static void write(String title, Fit fit, Path file) {
    Element summary =
        Html.section(fit.likelihood().isPresent() ? "Exact fit" : "Pseudo-likelihood fit");
    String criteria =
        fit.likelihood()
            .map(l ->
                String.format(
                    Locale.ROOT,
                    " Log-likelihood %.2f, AIC %.2f, BIC %.2f.",
                    l.logLikelihood(),
                    l.aic(),
                    l.bic()))
            .orElse("");
    String unit = FitResult.plotData(fit) instanceof FitPlotData.Field ? "site" : "row";
    summary
        .appendElement("p")
        .text("Based on " + Words.count(fit.rowsUsed(), unit) + "." + criteria);
    fit.notes().forEach(note -> summary.appendChild(Html.note(note)));
    if (FitResult.plotData(fit) instanceof FitPlotData.Field field) {
      summary.appendChild(FitPlots.field(field));
    }
    Element cards = summary.appendElement("div").addClass("cards");
    cards.attr(
        "style",
        "margin-top:12px;grid-template-columns:repeat(auto-fill,minmax(min(420px,100%),1fr))");
    if (FitResult.plotData(fit) instanceof FitPlotData.Network network) {
      cards.appendChild(FitPlots.network(network));
    }
    if (!fit.margins().isEmpty()) {
      cards.appendChild(FitPlots.margins(fit.margins()));
    }
    OutputFile.write(file, Page.html(title, List.of(summary, estimates(fit))));
  }

  private static Element estimates(Fit fit) {
    List<String> headings =
        List.of("Parameter", "Estimate", "Standard error", "Pseudo-likelihood", "Standard error");
    return Html.numbers(
        "Estimates",
        Html.first(headings, fit.pseudo().isEmpty() ? 3 : 5),
        List.copyOf(fit.parameters().keySet()),
        MAX_ROWS,
        name ->
            Stream.concat(Stream.of(fit.parameter(name)), Stream.ofNullable(fit.pseudo().get(name)))
                .flatMap(FitReport::cells));
  }

  static Stream<String> cells(Fit.Estimate value) {
    return DoubleStream.of(value.estimate(), value.se())
        .mapToObj(x -> Double.isNaN(x) ? "" : Html.number(x));
  }
}
