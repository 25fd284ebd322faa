package dev.jointly.report;

import dev.jointly.Joint;
import dev.jointly.LogZ;
import dev.jointly.Marginals;
import dev.jointly.Marginals.Marginal;
import dev.jointly.error.JointlyException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jsoup.nodes.Element;

/** Each variable's distribution. */
final class MarginsSection {
  private static final int MAX_PLOTS = 24;
  private static final int MAX_LEVELS = 20;
  private static final int MAX_ROWS = 500;

  /** Every curve is an integral of its own, so none is started after this long. */
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  private MarginsSection() {}

  static Element of(Joint joint, Marginals marginals, Function<Remedy, String> remedyNames) {
    Map<String, Marginal> margins = marginals.byName();
    List<String> names = List.copyOf(margins.keySet());
    Element section = Html.section("Margins").appendChild(summary(marginals.logZ(), names.size()));
    Optional<Element> map = LatticeMap.of(margins);
    if (map.isPresent()) {
      section.appendChild(map.get());
    } else {
      Element cards = section.appendElement("div").addClass("cards");
      long start = System.nanoTime();
      List<String> shown = Html.first(names, MAX_PLOTS);
      for (String name : shown) {
        Marginal marginal = marginals.of(name);
        Element card = Html.card(name).appendTo(cards);
        if (marginal.levels().isEmpty()) {
          card.appendChild(curve(joint, name, start, remedyNames));
          card.appendElement("figcaption").text(moments(marginal));
        } else {
          card.appendChild(bars(marginal));
        }
      }
      Html.leftOut(section, shown.size(), names.size(), "plots");
    }
    if (map.isPresent() || names.size() > MAX_PLOTS) {
      section.appendChild(table(marginals, names));
    }
    return section;
  }

  private static Element summary(LogZ logZ, int variables) {
    return Html.note(
        "%s. log Z = %s (%s, with an error of about %s).%s"
            .formatted(
                Words.count(variables, "variable"),
                Html.number(logZ.value(), 10),
                logZ.method().name().toLowerCase(Locale.ROOT),
                Html.number(logZ.error(), 1),
                logZ.assembledAt().isEmpty()
                    ? ""
                    : " Assembled at " + Html.pairs(logZ.assembledAt()) + "."));
  }

  private static Element curve(
      Joint joint, String name, long start, Function<Remedy, String> remedyNames) {
    String why = "the curves before it took more than " + PATIENCE.toSeconds() + " seconds";
    if (System.nanoTime() - start < PATIENCE.toNanos()) {
      try {
        return DensityPlot.of(joint.grid(List.of(name)));
      } catch (JointlyException e) {
        why = e.message().format(remedyNames);
      }
    }
    return Html.note("The curve is left out: " + why).addClass("left-out");
  }

  private static Element bars(Marginal marginal) {
    List<Bars.Bar> bars =
        IntStream.range(0, marginal.levels().size())
            .mapToObj(i -> new Bars.Bar(marginal.levels().get(i), marginal.probabilities()[i]))
            .toList();
    return Bars.of(bars, 1, MAX_LEVELS, "probabilities");
  }

  private static String moments(Marginal marginal) {
    return "mean %s, sd %s"
        .formatted(Html.located(marginal.mean(), marginal.sd()), Html.number(marginal.sd()));
  }

  private static Element table(Marginals marginals, List<String> names) {
    Element details = new Element("details");
    List<String> shown = Html.first(names, MAX_ROWS);
    details
        .appendElement("summary")
        .text(
            shown.size() == names.size()
                ? "The numbers for every variable"
                : "The numbers for the first %s of %s variables"
                    .formatted(shown.size(), names.size()));
    Element body = Html.table(details, "numbers", List.of("Variable", "Distribution"));
    for (String name : shown) {
      Marginal marginal = marginals.of(name);
      List<String> probabilities =
          IntStream.range(0, marginal.levels().size())
              .mapToObj(
                  i -> marginal.levels().get(i) + ": " + Html.number(marginal.probabilities()[i]))
              .toList();
      Element row = body.appendElement("tr");
      row.appendElement("td").text(name);
      row.appendElement("td")
          .text(probabilities.isEmpty() ? moments(marginal) : Words.list(probabilities));
    }
    return details;
  }
}
