package dev.jointly.report;

import dev.jointly.fit.Fit;
import dev.jointly.internal.fit.FitPlotData;
import java.util.Comparator;
import java.util.List;
import org.jsoup.nodes.Element;

/** The drawings of a fit. */
final class FitPlots {
  private static final int SIDE = 440;
  private static final int RADIUS = 140;
  private static final int MAX_LINKS = 300;
  private static final int MAX_LABELS = 80;
  private static final int MAX_ALONG = 400;

  private FitPlots() {}

  /** The nodes on a circle, and the strongest edges. */
  static Element network(FitPlotData.Network network) {
    int count = network.nodes().size();
    List<FitPlotData.Link> links =
        network.links().stream()
            .sorted(Comparator.comparingDouble(link -> -Math.abs(link.strength())))
            .limit(MAX_LINKS)
            .toList();
    Element canvas = Svg.canvas(SIDE, SIDE, "The fitted network");
    for (FitPlotData.Link link : links.reversed()) {
      double share = Math.abs(link.strength() / links.getFirst().strength());
      canvas
          .appendElement("path")
          .attr("d", "M" + onCircle(link.first(), count) + "L" + onCircle(link.second(), count))
          .attr("stroke", link.strength() > 0 ? "#2b6cb0" : "#cc4b2c")
          .attr("stroke-width", Svg.length(0.3 + 4 * share))
          .attr("opacity", Svg.length(0.15 + 0.8 * share));
    }
    for (int v = 0; v < count && count <= MAX_LABELS; v++) {
      dot(canvas, onCircle(v, count), 8, network.nodes().get(v));
      double degrees = 360.0 * v / count - 90;
      boolean left = degrees > 90;
      Element turned = canvas.appendElement("g");
      turned.attr(
          "transform",
          "translate(%s) rotate(%s)"
              .formatted(onCircle(v, count), Svg.length(left ? degrees - 180 : degrees)));
      String name = network.nodes().get(v);
      Svg.text(
          turned,
          left ? "y" : "name",
          left ? -9 : 9,
          3.5,
          name.length() > 14 ? name.substring(0, 13) + "…" : name);
    }
    Element card = Html.card("Network").appendChild(canvas);
    card.appendChild(
        Html.note("Blue edges are positive and red ones negative. Stronger ones are wider."));
    Html.leftOut(card, links.size(), network.links().size(), "edges, by strength");
    return card;
  }

  private static String onCircle(int node, int count) {
    double angle = 2 * Math.PI * node / count;
    return Svg.point(SIDE / 2.0 + RADIUS * Math.sin(angle), SIDE / 2.0 - RADIUS * Math.cos(angle));
  }

  private static void dot(Element canvas, String point, int size, String title) {
    canvas
        .appendElement("path")
        .attr("d", "M" + point + "h0")
        .attr("style", "stroke:var(--ink);stroke-linecap:round;stroke-width:" + size)
        .appendElement("title")
        .text(title);
  }

  static Element field(FitPlotData.Field field) {
    double[][] values = field.values();
    int rows = Math.min(values.length, MAX_ALONG);
    int cols = Math.min(values[0].length, MAX_ALONG);
    List<StringBuilder> steps = List.of(new StringBuilder(), new StringBuilder());
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < cols; j++) {
        if (!Double.isNaN(values[i][j])) {
          steps.get((int) values[i][j]).append("M" + j + " " + i + "h1v1h-1z");
        }
      }
    }
    Element canvas = Svg.canvas(cols, rows, "The value at each site").addClass("lattice");
    canvas.attr("style", "max-width:" + Math.clamp(600 / rows, 2, 24) * cols + "px");
    Svg.path(canvas, Shades.style(0), steps.getFirst());
    Svg.path(canvas, Shades.style(Shades.COUNT - 1), steps.getLast());
    Element card = Html.card("Data").appendChild(canvas);
    card.appendChild(Html.note("Dark sites are 1. A missing or masked site is blank."));
    Html.leftOut(card, (long) rows * cols, (long) values.length * values[0].length, "sites");
    return card;
  }

  static Element margins(List<Fit.Share> shares) {
    double top =
        shares.stream().mapToDouble(s -> Math.max(s.observed(), s.fitted())).max().orElse(1);
    Axis across = new Axis(0, 1.05 * top, 50, SIDE - 20);
    Axis up = new Axis(0, across.high(), SIDE - 50, 20);
    Element canvas = Svg.canvas(SIDE, SIDE, "Fitted against observed margins");
    for (double tick : across.ticks(6, 0)) {
      Svg.path(canvas, "rule", "M" + Svg.point(across.from(), up.place(tick)) + "H" + across.to());
      Svg.text(canvas, "y", across.from() - 6, up.place(tick) + 3.5, up.label(tick));
      Svg.text(canvas, "x", across.place(tick), up.from() + 16, across.label(tick));
    }
    Svg.path(
        canvas,
        "tick",
        "M" + Svg.point(across.from(), up.from()) + "L" + Svg.point(across.to(), up.to()));
    for (Fit.Share share : shares) {
      dot(
          canvas,
          Svg.point(across.place(share.observed()), up.place(share.fitted())),
          5,
          share.name());
    }
    Svg.text(canvas, "x", SIDE / 2.0, SIDE - 12, "Observed share");
    Svg.text(canvas, "x", across.from(), 10, "Fitted chance");
    return Html.card("Fitted against observed margins").appendChild(canvas);
  }
}
