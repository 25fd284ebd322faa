package dev.jointly.internal.model.formula;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.symbolic.expression.ExpressionParser;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.internal.text.Names;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A formula such as {@code y ~ a*b + I(c^2)}, expanded by R's rules.
 *
 * @param terms each a list of factors as they were written, with main effects first
 */
public record ModelFormula(String response, boolean intercept, List<List<String>> terms) {
  private static final int MAX_TERMS = 100_000;
  private static final int MAX_WORK = 10_000_000;

  /** Parses a formula, in which a dot stands for all these names but the response. */
  public static ModelFormula parse(String text, List<String> names) {
    try {
      if (text.length() > ExpressionParser.MAX_LENGTH) {
        throw new BadInputException(
            "a formula may have at most " + ExpressionParser.MAX_LENGTH + " characters");
      }
      List<String> sides = Brackets.split(text, '~');
      if (sides.size() != 2 || sides.getFirst().isEmpty()) {
        throw new BadInputException("a formula has the form response ~ terms");
      }
      String response = sides.getFirst();
      if (Brackets.endOfName(response, 0) < response.length()) {
        throw new BadInputException(
            "the response must be a variable's name; declare "
                + response
                + " as a variable of its own");
      }
      return new Parser(sides.getLast(), Names.unquoted(response), names).formula();
    } catch (BadInputException e) {
      throw new BadInputException("in " + Words.quote(text) + ": " + e.getMessage());
    }
  }

  /**
   * Recursive descent. A term is a sorted list of factors, which are numbered as they first appear.
   */
  private static final class Parser {
    final String text;
    final String response;
    final List<String> names;
    final Map<String, Integer> factors = new LinkedHashMap<>();
    int at;
    int depth;
    long work;
    boolean intercept = true;
    boolean subtracting;

    Parser(String text, String response, List<String> names) {
      this.text = text;
      this.response = response;
      this.names = names;
    }

    ModelFormula formula() {
      Set<List<Integer>> terms = sum();
      if (at < text.length()) {
        throw expected("+, -, *, :, / or ^");
      }
      List<String> labels = List.copyOf(factors.keySet());
      return new ModelFormula(
          response,
          intercept,
          terms.stream()
              .sorted(Comparator.comparingInt(List::size))
              .map(term -> term.stream().map(labels::get).toList())
              .toList());
    }

    Set<List<Integer>> sum() {
      Set<List<Integer>> terms = new LinkedHashSet<>();
      take("+");
      do {
        boolean minus = take("-");
        subtracting ^= minus;
        Set<List<Integer>> next = product();
        subtracting ^= minus;
        if (minus) {
          next.forEach(terms::remove);
        } else {
          terms.addAll(next);
          requireFew(terms);
        }
      } while (take("+") || text.startsWith("-", at));
      return terms;
    }

    Set<List<Integer>> product() {
      Set<List<Integer>> terms = nesting();
      for (boolean cross = take("*"); cross || take("/"); cross = take("*")) {
        Set<List<Integer>> right = nesting();
        Set<List<Integer>> both = interact(cross ? terms : union(terms), right);
        terms.addAll(cross ? right : Set.of());
        terms.addAll(both);
        requireFew(terms);
      }
      return terms;
    }

    Set<List<Integer>> nesting() {
      Set<List<Integer>> terms = interaction();
      while (take("%in%")) {
        terms = interact(terms, union(interaction()));
      }
      return terms;
    }

    Set<List<Integer>> interaction() {
      Set<List<Integer>> terms = power();
      while (take(":")) {
        terms = interact(terms, power());
      }
      return terms;
    }

    Set<List<Integer>> power() {
      Set<List<Integer>> base = atom();
      if (!take("^") && !take("**")) {
        return base;
      }
      int start = skipSpace();
      at = Numbers.endOfDecimal(text, start);
      int order = Numbers.whole(text.substring(start, at), "a power", 1, Integer.MAX_VALUE);
      Set<List<Integer>> terms = base;
      for (int k = 1; k < Math.min(order, base.size()); k++) {
        terms = interact(base, terms);
      }
      return terms;
    }

    Set<List<Integer>> atom() {
      if (take("(")) {
        if (++depth > ExpressionParser.MAX_DEPTH) {
          throw new BadInputException(
              "brackets are nested more than " + ExpressionParser.MAX_DEPTH + " deep");
        }
        Set<List<Integer>> inner = sum();
        depth--;
        if (!take(")")) {
          throw expected("')'");
        }
        return inner;
      }
      int start = at;
      at = Brackets.endOfName(text, start);
      if (at == start) {
        throw expected("a term");
      }
      at = text.startsWith("(", at) ? Brackets.skip(text, at) : at;
      String label = text.substring(start, at);
      Set<List<Integer>> terms = new LinkedHashSet<>();
      if (label.equals("0") || label.equals("1")) {
        intercept = label.equals("1") != subtracting;
      } else if (label.equals(".")) {
        names.stream()
            .filter(name -> !name.equals(response))
            .forEach(name -> terms.add(single(ExpressionWriter.spelled(name))));
      } else if (label.endsWith(")")) {
        terms.add(single(Brackets.withoutSpaces(label)));
      } else {
        terms.add(single(ExpressionWriter.spelled(Names.unquoted(label))));
      }
      return terms;
    }

    List<Integer> single(String label) {
      spend(1);
      return List.of(factors.computeIfAbsent(label, _ -> factors.size()));
    }

    Set<List<Integer>> union(Set<List<Integer>> terms) {
      spend(terms.stream().mapToLong(List::size).sum());
      return Set.of(terms.stream().flatMap(List::stream).distinct().sorted().toList());
    }

    Set<List<Integer>> interact(Set<List<Integer>> left, Set<List<Integer>> right) {
      Set<List<Integer>> terms = new LinkedHashSet<>();
      for (List<Integer> first : left) {
        for (List<Integer> second : right) {
          terms.add(merged(first, second));
          requireFew(terms);
        }
      }
      return terms;
    }

    List<Integer> merged(List<Integer> first, List<Integer> second) {
      spend(first.size() + second.size());
      List<Integer> both = new ArrayList<>(first);
      for (Integer factor : second) {
        int place = Collections.binarySearch(both, factor);
        if (place < 0) {
          both.add(-place - 1, factor);
        }
      }
      return both;
    }

    static void requireFew(Set<List<Integer>> terms) {
      if (terms.size() > MAX_TERMS) {
        throw new NoAnswerException("a formula may expand to at most " + MAX_TERMS + " terms");
      }
    }

    void spend(long factorsHandled) {
      work += factorsHandled;
      if (work > MAX_WORK) {
        throw new NoAnswerException(
            "multiplying a formula out may handle at most " + MAX_WORK + " factors");
      }
    }

    boolean take(String symbol) {
      boolean found = text.startsWith(symbol, skipSpace());
      at += found ? symbol.length() : 0;
      return found;
    }

    int skipSpace() {
      while (at < text.length() && Words.isSpace(text.charAt(at))) {
        at++;
      }
      return at;
    }

    BadInputException expected(String what) {
      String found = at < text.length() ? Words.quote(text.substring(at)) : "the end";
      return new BadInputException("expected " + what + " but found " + found);
    }
  }
}
