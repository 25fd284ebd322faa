package dev.jointly.report;

import dev.jointly.internal.text.Words;
import dev.jointly.repair.Repair;
import java.util.List;
import java.util.Map;
import org.jsoup.nodes.Element;

/** What each conditional kept, gained and lost in a repair, and the cost. */
final class RepairSection {
  private static final int MAX_CHANGES = 100;
  private static final int MAX_TERMS = 12;
  private static final int MAX_COSTS = 20;

  private RepairSection() {}

  static Element of(Repair repair) {
    Element section = new Element("section");
    Element box = section.appendElement("div").addClass("verdict").addClass("compatible");
    boolean changed = !repair.changes().isEmpty();
    box.appendElement("h2").text(changed ? "Repaired" : "No conditional had to change");
    box.appendElement("p")
        .text(
            "The new model passes the check. %s changed. Kept whole: %s."
                .formatted(
                    Words.count(repair.changes().size(), "conditional"),
                    Words.list(repair.kept())));
    if (!repair.assembledAt().isEmpty()) {
      box.appendChild(Html.note("Assembled at " + Html.pairs(repair.assembledAt()) + "."));
    }
    if (changed) {
      section.appendChild(changes(repair.changes()));
    }
    if (!repair.cost().isEmpty()) {
      Element cards = Html.section("Cost").appendTo(section).appendElement("div").addClass("cards");
      repair.cost().forEach((measure, values) -> cards.appendChild(cost(measure, values)));
    }
    return section;
  }

  private static Element changes(List<Repair.Change> changes) {
    Element section = Html.section("Changes");
    List<Repair.Change> shown = Html.first(changes, MAX_CHANGES);
    for (Repair.Change change : shown) {
      Element card = Html.card(String.join(", ", change.of())).addClass("change").appendTo(section);
      card.appendElement("p").text(change.description());
      Element lists = card.appendElement("dl");
      terms(lists, "kept", change.kept());
      terms(lists, "gained", change.gained());
      terms(lists, "lost", change.lost());
    }
    Html.leftOut(section, shown.size(), changes.size(), "changes");
    return section;
  }

  private static void terms(Element lists, String fate, List<String> terms) {
    if (terms.isEmpty()) {
      return;
    }
    lists.appendElement("dt").text(Html.heading(fate));
    Element list = lists.appendElement("dd").addClass(fate);
    Html.first(terms, MAX_TERMS).forEach(term -> list.appendElement("code").text(term));
    if (terms.size() > MAX_TERMS) {
      list.appendElement("span").text("and " + (terms.size() - MAX_TERMS) + " more");
    }
  }

  private static Element cost(String measure, Map<String, Double> values) {
    Element card = Html.card(Html.heading(measure));
    List<Bars.Bar> bars =
        values.entrySet().stream()
            .map(entry -> new Bars.Bar(entry.getKey(), entry.getValue()))
            .toList();
    double longest =
        values.values().stream().mapToDouble(Math::abs).filter(Double::isFinite).max().orElse(0);
    return card.appendChild(Bars.of(bars, longest, MAX_COSTS, "values"));
  }
}
