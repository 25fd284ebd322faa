package dev.jointly.report;

import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Conflict;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jsoup.nodes.Element;

/** A verdict, its conflicts and its constraints. */
final class CheckSection {
  private static final int MAX_TERMS = 100;
  private static final int MAX_CONSTRAINTS = 500;

  private CheckSection() {}

  static Element of(Compatibility result) {
    Element section = new Element("section").appendChild(verdict(result));
    if (!result.conflicts().isEmpty()) {
      section.appendChild(HeatMap.of(result.conflicts(), result.conflictCount()));
      section.appendChild(terms(result));
    }
    if (!result.constraints().isEmpty()) {
      section.appendChild(constraints(result.constraints()));
    }
    return section;
  }

  private static Element verdict(Compatibility result) {
    String name = result.verdict().name();
    String qualifier =
        !result.constraints().isEmpty() && result.verdict() == Compatibility.Verdict.COMPATIBLE
            ? ", under constraints"
            : result.unique().orElse(true) ? "" : ", with many joints";
    Element box = new Element("div").addClass("verdict").addClass(name.toLowerCase(Locale.ROOT));
    box.appendElement("h2").text(Html.heading(name) + qualifier);
    box.appendElement("p").text(result.reason());
    return box.appendChild(
        Html.note(
            switch (result.proof()) {
              case SYMBOLIC -> "The formulas were compared term by term.";
              case EXHAUSTIVE ->
                  "The conditionals were compared at every value of their variables.";
              case SAMPLED ->
                  "The conditionals were compared at sampled points, which can show a conflict but"
                      + " not agreement.";
            }));
  }

  private static Element terms(Compatibility result) {
    List<Conflict> shown = Html.first(result.conflicts(), MAX_TERMS);
    boolean hasZ = shown.stream().anyMatch(conflict -> conflict.z().isPresent());
    List<String> headings = new ArrayList<>(List.of("Term", "Kind", "Gap"));
    if (hasZ) {
      headings.add("z");
    }
    headings.addAll(List.of("Within rounding", "What disagrees"));
    Element section = Html.section("Conflicting terms");
    section.appendChild(
        Html.note(
            "The gap is a term's largest coefficient minus its smallest, among the conditionals"
                + " that should share it. A conflict is structural if one conditional's form lacks"
                + " the term, and otherwise numerical."
                + (hasZ ? " z is the gap over its standard error." : "")));
    Element body = Html.table(section, "terms", headings);
    for (Conflict conflict : shown) {
      Element row = body.appendElement("tr");
      row.appendElement("td").appendElement("code").text(term(conflict));
      String kind = conflict.kind().name().toLowerCase(Locale.ROOT);
      row.appendElement("td").appendElement("span").addClass("tag").addClass(kind).text(kind);
      row.appendElement("td")
          .addClass("number")
          .text(Double.isNaN(conflict.gap()) ? "varies" : Html.number(conflict.gap()));
      if (hasZ) {
        row.appendElement("td")
            .addClass("number")
            .text(conflict.z().isPresent() ? Html.number(conflict.z().getAsDouble(), 3) : "–");
      }
      row.appendElement("td").text(conflict.withinRounding() ? "yes" : "no");
      row.appendElement("td").text(conflict.description());
    }
    Html.leftOut(section, shown.size(), result.conflictCount(), "conflicts, worst first");
    return section;
  }

  private static String term(Conflict conflict) {
    return conflict
        .term()
        .orElseGet(() ->
            conflict.at().isEmpty() ? Words.list(conflict.variables()) : Html.pairs(conflict.at()));
  }

  private static Element constraints(List<String> equations) {
    Element section = Html.section("Constraints");
    section.appendChild(Html.note("The odds ratios agree where the parameters satisfy all these."));
    Element list = section.appendElement("ul").addClass("constraints");
    List<String> shown = Html.first(equations, MAX_CONSTRAINTS);
    shown.forEach(equation -> list.appendElement("li").appendElement("code").text(equation));
    Html.leftOut(section, shown.size(), equations.size(), "constraints");
    return section;
  }
}
