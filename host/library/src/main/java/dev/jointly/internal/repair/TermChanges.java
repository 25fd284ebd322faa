package dev.jointly.internal.repair;

import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.text.Words;
import dev.jointly.repair.Repair;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * How a conditional's terms differ from those it had. A term whose coefficient moved is both lost
 * and gained.
 *
 * @param difference the new log density minus the old
 */
record TermChanges(List<Term> kept, List<Term> gained, List<Term> lost, Polynomial difference) {
  private static final Pattern LONG_DECIMAL =
      Pattern.compile("(?<![\\w.'])\\d+\\.\\d{7,}(e-?\\d+)?");

  static TermChanges of(Polynomial before, Polynomial after) {
    Polynomial difference = ReadableTerms.significant(after.plus(before.times(-1)));
    Set<Monomial> moved =
        difference.terms().stream().map(Term::monomial).collect(Collectors.toSet());
    return new TermChanges(
        before.only(term -> !moved.contains(term.monomial())).terms(),
        after.only(term -> moved.contains(term.monomial())).terms(),
        before.only(term -> moved.contains(term.monomial())).terms(),
        difference);
  }

  /** The largest change in a coefficient. */
  double largest() {
    return difference.terms().stream()
        .mapToDouble(term -> Math.abs(term.coefficient()))
        .max()
        .orElse(0);
  }

  /**
   * The change for a reader.
   *
   * @param whole what was gained besides, and is not multiplied out
   * @param notes sentences that follow the account of the terms
   * @param listsTerms whether the description has that account, or the notes alone
   */
  Repair.Change describe(
      List<String> of,
      List<String> whole,
      List<String> notes,
      boolean listsTerms,
      ReadableTerms readable) {
    List<String> gainedTexts = new ArrayList<>(texts(gained, readable));
    gainedTexts.addAll(whole);
    List<String> lostTexts = texts(lost, readable);
    List<String> sentences = new ArrayList<>(notes);
    if (listsTerms && gainedTexts.size() + lostTexts.size() > 0) {
      sentences.addFirst(
          "The log density of %s %s%s%s."
              .formatted(
                  Words.list(of),
                  gainedTexts.isEmpty() ? "" : "gains " + abbreviated(gainedTexts),
                  gainedTexts.isEmpty() || lostTexts.isEmpty() ? "" : "; it ",
                  lostTexts.isEmpty() ? "" : "loses " + abbreviated(lostTexts)));
    }
    return new Repair.Change(
        of, texts(kept, readable), gainedTexts, lostTexts, String.join(" ", sentences));
  }

  private static String abbreviated(List<String> terms) {
    return LONG_DECIMAL
        .matcher(Words.list(terms))
        .replaceAll(number -> Words.number(Double.parseDouble(number.group())));
  }

  private static List<String> texts(List<Term> terms, ReadableTerms readable) {
    return terms.stream().map(term -> readable.text(readable.expression(term))).toList();
  }
}
