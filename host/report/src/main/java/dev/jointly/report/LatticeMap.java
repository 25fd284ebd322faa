package dev.jointly.report;

import dev.jointly.Marginals.Marginal;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jsoup.nodes.Element;

/** The probability of each level at each site of a lattice, drawn in place; of two, only the 1. */
final class LatticeMap {
  private static final Pattern SITE = Pattern.compile("r([1-9]\\d{0,8})c([1-9]\\d{0,8})");
  private static final int MAX_LEVELS = 8;

  /** Beyond this many rows or columns, a site would be smaller than a few pixels. */
  private static final int MAX_ALONG = 200;

  private record Site(int row, int column, double probability) {}

  private LatticeMap() {}

  /**
   * Empty unless all variables are named as a lattice's sites, and have the same few numbered
   * levels.
   */
  static Optional<Element> of(Map<String, Marginal> margins) {
    int count = margins.values().stream().findFirst().map(m -> m.levels().size()).orElse(0);
    if (count < 2 || count > MAX_LEVELS) {
      return Optional.empty();
    }
    List<String> levels = IntStream.range(0, count).mapToObj(String::valueOf).toList();
    if (count == 2) {
      return of(margins, levels, 1);
    }
    Element cards = new Element("div").addClass("cards");
    for (int level = 0; level < count; level++) {
      of(margins, levels, level).ifPresent(cards::appendChild);
    }
    return Optional.of(cards).filter(all -> all.childrenSize() > 0);
  }

  private static Optional<Element> of(
      Map<String, Marginal> margins, List<String> levels, int level) {
    List<Site> sites = new ArrayList<>();
    for (Map.Entry<String, Marginal> entry : margins.entrySet()) {
      Matcher name = SITE.matcher(entry.getKey());
      if (!name.matches() || !entry.getValue().levels().equals(levels)) {
        return Optional.empty();
      }
      int row = Integer.parseInt(name.group(1));
      int column = Integer.parseInt(name.group(2));
      if (row <= MAX_ALONG && column <= MAX_ALONG) {
        sites.add(new Site(row, column, entry.getValue().probabilities()[level]));
      }
    }
    return sites.isEmpty() ? Optional.empty() : Optional.of(draw(sites, margins.size(), level));
  }

  private static Element draw(List<Site> sites, int total, int level) {
    int rows = sites.stream().mapToInt(Site::row).max().orElseThrow();
    int columns = sites.stream().mapToInt(Site::column).max().orElseThrow();
    DoubleSummaryStatistics probabilities =
        sites.stream().mapToDouble(Site::probability).summaryStatistics();
    // Sites that differ only by rounding must not be stretched over the whole range of colours.
    Shades shades =
        probabilities.getMax() - probabilities.getMin() < 1e-9
            ? new Shades(0, 1)
            : new Shades(probabilities.getMin(), probabilities.getMax());
    // One path for each shade is a tenth of the size of one element for each site.
    Map<Integer, StringBuilder> paths = new TreeMap<>();
    for (Site site : sites) {
      paths
          .computeIfAbsent(shades.of(site.probability()), _ -> new StringBuilder())
          .append("M" + (site.column() - 1) + " " + (site.row() - 1) + "h1v1h-1z");
    }
    Element canvas = Svg.canvas(columns, rows, "The chance of a " + level + " at each site");
    int pixels = Math.clamp(600 / rows, 3, 32);
    canvas.addClass("lattice").attr("style", "max-width:" + pixels * columns + "px");
    paths.forEach((shade, steps) -> Svg.path(canvas, Shades.style(shade), steps));
    Element card = Html.card("Rows 1 to " + rows + ", columns 1 to " + columns);
    card.appendChild(canvas).appendChild(shades.legend("Chance of a " + level));
    card.appendChild(Html.note("Site r1c1 is at the top left. A masked or given site is blank."));
    Html.leftOut(card, sites.size(), total, "sites");
    return card;
  }
}
