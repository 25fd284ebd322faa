package dev.jointly.report;

import dev.jointly.Grid;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jsoup.nodes.Element;

/** The density of a continuous variable, or the probabilities of a count. */
final class DensityPlot {
  private static final int WIDTH = 300;
  private static final int HEIGHT = 160;
  private static final int BASE = HEIGHT - 22;
  private static final int MAX_POINTS = 500;
  private static final int MAX_STEMS = 60;

  private DensityPlot() {}

  /** From a grid over one variable. */
  static Element of(Grid grid) {
    Variable variable = grid.axes().getFirst();
    Levels places = variable.levels();
    double[] heights = grid.probabilities();
    int last = heights.length - 1;
    boolean whole =
        IntStream.rangeClosed(0, last)
            .allMatch(i -> places.number(i) == Math.rint(places.number(0)) + i);
    double top = 1.08 * Arrays.stream(heights).max().orElseThrow();
    Axis y = new Axis(0, top, BASE, 6);
    List<Double> levels = y.ticks(4, 0);
    int left = 12 + 6 * levels.stream().mapToInt(tick -> y.label(tick).length()).max().orElse(0);
    double pad = whole ? 0.5 : 0;
    Axis x = new Axis(places.number(0) - pad, places.number(last) + pad, left, WIDTH - 14);

    Element canvas = Svg.canvas(WIDTH, HEIGHT, "The distribution of " + variable.name());
    for (double tick : levels) {
      Svg.path(canvas, "rule", "M" + Svg.point(left, y.place(tick)) + "H" + Svg.length(x.to()));
      Svg.text(canvas, "y", left - 6, y.place(tick) + 3.5, y.label(tick));
    }
    Element plot = new Element("div").appendChild(canvas);
    int stride = Math.ceilDiv(heights.length, MAX_POINTS);
    boolean stems = whole && heights.length <= MAX_STEMS;
    StringBuilder steps = new StringBuilder();
    for (int i = 0; i <= last; i += stride) {
      steps.append(stems || i == 0 ? 'M' : 'L');
      steps.append(Svg.point(x.place(places.number(i)), y.place(heights[i])));
      steps.append(stems ? "V" + BASE : "");
    }
    if (!stems) {
      Svg.path(canvas, "area", steps + "V" + BASE + "H" + Svg.length(x.place(places.number(0))));
    }
    Svg.path(canvas, stems ? "stems" : "line", steps);
    Plot.ticks(canvas, x, whole ? 1 : 0, BASE);
    if (stride > 1) {
      plot.appendChild(Html.note("One value in " + stride + " is drawn.").addClass("left-out"));
    }
    return plot;
  }
}
