package dev.jointly.report;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jsoup.nodes.Element;

/** A drawing with a scale across and a scale up. What is not finite is left out. */
final class Plot {
  static final int WIDTH = 300;
  private static final int LETTER = 6;

  private final Element canvas;
  private final Axis x;
  private final Axis y;

  /** Each scale covers the finite numbers of its stream. */
  Plot(String description, int height, DoubleStream across, String label, DoubleStream up) {
    canvas = Svg.canvas(WIDTH, height, description);
    y = covering(up, height - 34, 6);
    List<Double> levels = y.ticks(5, 0);
    int left = 12 + LETTER * levels.stream().mapToInt(t -> y.label(t).length()).max().orElse(0);
    x = covering(across, left, WIDTH - 8);
    for (double tick : levels) {
      Svg.path(canvas, "rule", "M" + Svg.point(left, y.place(tick)) + "H" + Svg.length(x.to()));
      Svg.text(canvas, "y", left - 6, y.place(tick) + 3.5, y.label(tick));
    }
    ticks(canvas, x, 0, y.from());
    Svg.text(canvas, "x", (x.from() + x.to()) / 2, height - 3, label);
  }

  /** A scale over the finite numbers, with a little room at each end. */
  static Axis covering(DoubleStream numbers, double from, double to) {
    DoubleSummaryStatistics range = numbers.filter(Double::isFinite).summaryStatistics();
    double pad = 0.03 * (range.getMax() - range.getMin());
    return range.getCount() == 0
        ? new Axis(0, 1, from, to)
        : new Axis(range.getMin() - pad, range.getMax() + pad, from, to);
  }

  /** Marks and labels a scale that runs across, below some height. */
  static void ticks(Element canvas, Axis x, double leastStep, double base) {
    List<Double> ticks = x.ticks(7, leastStep);
    int letters = ticks.stream().mapToInt(tick -> x.label(tick).length() + 2).sum();
    // Long labels would run into each other.
    int stride = Math.max(1, Math.ceilDiv(LETTER * letters, (int) (x.to() - x.from())));
    for (int i = stride / 2; i < ticks.size(); i += stride) {
      double place = x.place(ticks.get(i));
      Svg.path(canvas, "tick", "M" + Svg.point(place, base) + "v4");
      Svg.text(canvas, "x", place, base + 16, x.label(ticks.get(i)));
    }
  }

  Element canvas() {
    return canvas;
  }

  void line(String style, double[] across, double[] up) {
    Svg.path(canvas, style, "M" + String.join(" ", points(across, up)));
  }

  void band(double[] across, double[] low, double[] high) {
    List<String> outline = new ArrayList<>(points(across, low));
    outline.addAll(points(across, high).reversed());
    Svg.path(canvas, "area", "M" + String.join(" ", outline));
  }

  void dots(String style, double[] across, double[] up) {
    StringBuilder steps = new StringBuilder();
    points(across, up).stream().distinct().forEach(point -> steps.append("M" + point + "h0"));
    Svg.path(canvas, "dots " + style, steps);
  }

  private List<String> points(double[] across, double[] up) {
    return IntStream.range(0, across.length)
        .filter(i -> Double.isFinite(across[i] + up[i]))
        .mapToObj(i -> Svg.point(x.place(across[i]), y.place(up[i])))
        .toList();
  }
}
