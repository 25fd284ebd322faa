package dev.jointly.report;

import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Conflict;
import java.util.List;
import org.jsoup.nodes.Element;

/** The largest gap of each pair of variables. It is a table, so that the browser lays out names. */
final class HeatMap {
  private static final int MAX_VARIABLES = 20;
  private static final int MAX_ROOMY = 8;

  private HeatMap() {}

  /** From the worst conflicts, out of {@code count} in all. */
  static Element of(List<Conflict> conflicts, long count) {
    List<String> all =
        conflicts.stream().flatMap(conflict -> conflict.variables().stream()).distinct().toList();
    List<String> names = Html.first(all, MAX_VARIABLES);
    double largest =
        conflicts.stream().mapToDouble(Conflict::gap).filter(Double::isFinite).max().orElse(0);
    Shades shades = new Shades(0, largest);

    Element section = Html.section("Conflicts by pair").addClass("warm");
    section.appendChild(
        Html.note(
            "Each cell has the largest gap among the terms that hold both variables. A framed cell"
                + " has a structural conflict."
                + (conflicts.stream().anyMatch(conflict -> Double.isNaN(conflict.gap()))
                    ? " A question mark is a gap that varies with the parameters."
                    : "")));
    Element table = section.appendElement("div").addClass("scroll").appendElement("table");
    table.addClass(names.size() <= MAX_ROOMY ? "roomy" : "tight");
    Element top = table.addClass("heat").appendElement("thead").appendElement("tr");
    top.appendElement("td");
    names.forEach(name -> label(top, "col", name));
    Element body = table.appendElement("tbody");
    for (String name : names) {
      Element row = body.appendElement("tr");
      label(row, "row", name);
      List<Conflict> own = holding(conflicts, name);
      for (String other : names) {
        row.appendChild(
            cell(
                name.equals(other)
                    ? own.stream().filter(conflict -> conflict.variables().size() == 1).toList()
                    : holding(own, other),
                shades));
      }
      row.child(row.elementSiblingIndex() + 1).addClass("diagonal");
    }
    if (largest > 0) {
      section.appendChild(shades.legend("Gap"));
    }
    Html.leftOut(section, names.size(), all.size(), "variables in conflict, worst first");
    if (conflicts.size() < count) {
      section.appendChild(
          Html.note(
                  "The map rests on the worst %s of %s conflicts, so an empty cell may hide one."
                      .formatted(conflicts.size(), count))
              .addClass("left-out"));
    }
    return section;
  }

  private static List<Conflict> holding(List<Conflict> conflicts, String name) {
    return conflicts.stream().filter(conflict -> conflict.variables().contains(name)).toList();
  }

  private static void label(Element row, String scope, String name) {
    row.appendElement("th")
        .attr("scope", scope)
        .attr("title", name)
        .appendElement("span")
        .text(name);
  }

  private static Element cell(List<Conflict> conflicts, Shades shades) {
    Element cell = new Element("td");
    if (conflicts.isEmpty()) {
      return cell;
    }
    if (conflicts.stream().anyMatch(conflict -> conflict.kind() == Conflict.Kind.STRUCTURAL)) {
      cell.addClass("structural");
    }
    conflicts.stream()
        .mapToDouble(Conflict::gap)
        .filter(gap -> !Double.isNaN(gap))
        .max()
        .ifPresentOrElse(
            gap -> cell.addClass(Shades.style(shades.of(gap))).text(Html.number(gap, 2)),
            () -> cell.text("?"));
    return cell.attr("title", Words.count(conflicts.size(), "conflicting term"));
  }
}
