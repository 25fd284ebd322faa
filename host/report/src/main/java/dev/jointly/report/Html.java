package dev.jointly.report;

import dev.jointly.internal.text.Words;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jsoup.nodes.Element;

/**
 * The parts that sections share. Text enters only as text nodes and attributes, never as markup.
 */
final class Html {
  private static final int DIGITS = 4;

  private Html() {}

  static Element section(String heading) {
    Element section = new Element("section");
    section.appendElement("h2").text(heading);
    return section;
  }

  static Element note(String text) {
    return new Element("p").addClass("note").text(text);
  }

  /** Adds a table that scrolls sideways if it must, and returns its body. */
  static Element table(Element parent, String kind, List<String> headings) {
    Element table = parent.appendElement("div").addClass("scroll").appendElement("table");
    Element row = table.addClass(kind).appendElement("thead").appendElement("tr");
    headings.forEach(heading -> row.appendElement("th").attr("scope", "col").text(heading));
    return table.appendElement("tbody");
  }

  /** A section with a row of numbers for each of the first so many parameters. */
  static Element numbers(
      String heading,
      List<String> headings,
      List<String> names,
      int most,
      Function<String, Stream<String>> cells) {
    Element section = section(heading);
    Element body = table(section, "numbers", headings);
    for (String name : first(names, most)) {
      Element row = body.appendElement("tr");
      row.appendElement("td").text(name);
      cells.apply(name).forEach(cell -> row.appendElement("td").addClass("number").text(cell));
    }
    leftOut(section, Math.min(most, names.size()), names.size(), "parameters");
    return section;
  }

  static Element verdict(String heading, boolean good, String text) {
    Element verdict =
        section(heading).addClass("verdict").addClass(good ? "compatible" : "incompatible");
    verdict.appendElement("p").text(text);
    return verdict;
  }

  static Element cards() {
    return new Element("div").addClass("cards");
  }

  static Element card(String heading) {
    Element card = new Element("figure").addClass("card");
    card.appendElement("h3").text(heading);
    return card;
  }

  static <T> List<T> first(List<T> items, int most) {
    return items.subList(0, Math.min(most, items.size()));
  }

  /** Says how many items are missing from a list, if any are. */
  static void leftOut(Element parent, long shown, long total, String what) {
    if (shown < total) {
      parent.appendChild(
          note("Showing the first %s of %s %s; the rest are left out."
                  .formatted(shown, total, what))
              .addClass("left-out"));
    }
  }

  static String number(double value) {
    return number(value, DIGITS);
  }

  static String number(double value, int digits) {
    // Leading zeros would overflow the narrow cells.
    if (value != 0 && Math.abs(value) < 1e-3) {
      BigDecimal rounded = new BigDecimal(value, new MathContext(digits)).stripTrailingZeros();
      int exponent = rounded.precision() - rounded.scale() - 1;
      return rounded.movePointLeft(exponent).toPlainString() + "e" + exponent;
    }
    return Double.isInfinite(value) ? (value > 0 ? "∞" : "-∞") : Words.number(value, digits);
  }

  /** With enough digits to tell apart values that are {@code spread} apart, however large. */
  static String located(double value, double spread) {
    if (spread <= 0 || !Double.isFinite(value + spread)) {
      return number(value);
    }
    double extra = Math.floor(Math.log10(Math.abs(value) / spread));
    // What is far below the spread is the rounding of a zero.
    return extra < -8 ? "0" : number(value, (int) Math.clamp(DIGITS + extra, DIGITS, 17));
  }

  /** A constant or a key as a heading: "Largest change" for {@code largest_change}. */
  static String heading(String key) {
    String words = key.toLowerCase(Locale.ROOT).replace('_', ' ');
    return words.isEmpty() ? words : Character.toUpperCase(words.charAt(0)) + words.substring(1);
  }

  static String pairs(Map<String, String> values) {
    return Words.list(
        values.entrySet().stream().map(pair -> pair.getKey() + " = " + pair.getValue()).toList());
  }
}
