package dev.jointly.report;

import dev.jointly.mcmc.Curve;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jsoup.nodes.Element;

/** Estimates with their intervals, drawn one under another and along the model's curves. */
final class Intervals {
  private static final int ROW = 13;
  private static final int MAX_IN_A_CARD = 26;
  private static final int LONGEST_NAME = 22;
  private static final int MAX_POINTS = 2000;

  /** A value, and the ends of its 90% interval, which may be NaN. */
  record Interval(String name, double low, double middle, double high) {}

  private Intervals() {}

  /** Quantities of one family, such as all of beta[2,j], share a card and a scale. */
  static Element plots(List<Interval> intervals) {
    Map<String, List<Interval>> families = new LinkedHashMap<>();
    intervals.forEach(
        each -> families.computeIfAbsent(family(each.name), _ -> new ArrayList<>()).add(each));
    Element cards = Html.cards();
    // Cards of a like height stand side by side.
    families.entrySet().stream()
        .sorted(Comparator.comparingInt(entry -> entry.getValue().size() / 8))
        .forEach(entry -> {
          String family = entry.getKey();
          List<Interval> members = entry.getValue();
          int each = Math.ceilDiv(members.size(), Math.ceilDiv(members.size(), MAX_IN_A_CARD));
          for (int from = 0; from < members.size(); from += each) {
            List<Interval> rows = members.subList(from, Math.min(from + each, members.size()));
            cards.appendChild(Html.card(family).appendChild(rows(family, members, rows)));
          }
        });
    return cards;
  }

  /** Coefficients are in their own outcome's units, and correlations all have one scale. */
  private static String family(String name) {
    return name.matches("beta\\[\\d+,.*")
        ? name.substring(0, name.indexOf(',')) + ",·]"
        : name.replaceFirst("(?s)\\[.*", "");
  }

  private static Element rows(String family, List<Interval> members, List<Interval> rows) {
    int letters = members.stream().mapToInt(row -> shortened(row.name).length()).max().orElse(0);
    Axis x = Plot.covering(ends(members), 10 + 5.6 * letters, Plot.WIDTH - 8);
    int base = ROW * rows.size() + 4;
    Element canvas = Svg.canvas(Plot.WIDTH, base + 20, "The intervals of " + family);
    if (x.low() < 0 && x.high() > 0) {
      Svg.path(canvas, "rule", "M" + Svg.point(x.place(0), 0) + "V" + base);
    }
    StringBuilder spans = new StringBuilder();
    StringBuilder middles = new StringBuilder();
    for (int i = 0; i < rows.size(); i++) {
      Interval row = rows.get(i);
      double y = ROW * (i + 0.5);
      Svg.text(canvas, "y", x.from() - 6, y + 3.5, shortened(row.name));
      if (Double.isFinite(row.high - row.low)) {
        spans.append("M" + Svg.point(x.place(row.low), y) + "H" + Svg.length(x.place(row.high)));
      }
      middles.append("M" + Svg.point(x.place(row.middle), y - 5) + "v10");
    }
    Svg.path(canvas, "spans", spans);
    Svg.path(canvas, "middles", middles);
    Svg.path(canvas, "rule", "M" + Svg.point(x.from(), base) + "H" + Svg.length(x.to()));
    Plot.ticks(canvas, x, 0, base);
    return canvas;
  }

  private static String shortened(String name) {
    return name.length() > LONGEST_NAME ? name.substring(0, LONGEST_NAME - 1) + "…" : name;
  }

  private static DoubleStream ends(List<Interval> intervals) {
    return intervals.stream()
        .flatMapToDouble(one -> DoubleStream.of(one.low, one.middle, one.high));
  }

  /** The model's curve in its band, under the estimates made without the model. */
  static Element curve(Curve curve, Function<String, Interval> byName) {
    int[] order =
        spread(curve.at().length)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> curve.at()[i]))
            .mapToInt(Integer::intValue)
            .toArray();
    double[] at = Arrays.stream(order).mapToDouble(i -> curve.at()[i]).toArray();
    List<Interval> fitted =
        Arrays.stream(order).mapToObj(curve.parameters()::get).map(byName).toList();
    int count = curve.sample().length;
    double[] sampleAt = spread(count).mapToDouble(i -> curve.sampleAt()[i]).toArray();
    double[] sample = spread(count).mapToDouble(i -> curve.sample()[i]).toArray();
    Plot plot =
        new Plot(
            curve.title() + ", fitted and from the sample",
            220,
            DoubleStream.concat(Arrays.stream(at), Arrays.stream(sampleAt)),
            curve.axis(),
            DoubleStream.concat(ends(fitted), Arrays.stream(sample)));
    plot.band(
        at,
        fitted.stream().mapToDouble(Interval::low).toArray(),
        fitted.stream().mapToDouble(Interval::high).toArray());
    plot.line("line", at, fitted.stream().mapToDouble(Interval::middle).toArray());
    plot.dots("sample", sampleAt, sample);
    Element card = Html.card(curve.title()).appendChild(plot.canvas());
    if (sample.length < count) {
      String text = "Showing %s of the sample's %s points.".formatted(sample.length, count);
      card.appendChild(Html.note(text).addClass("left-out"));
    }
    return card;
  }

  private static IntStream spread(int count) {
    int stride = Math.max(1, Math.ceilDiv(count, MAX_POINTS));
    return IntStream.iterate(0, i -> i < count, i -> i + stride);
  }
}
