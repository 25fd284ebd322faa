package dev.jointly.internal.symbolic.expression;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Indicator;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.internal.text.Names;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Parses a formula by recursive descent.
 *
 * <pre>
 * whole   = name "==" level | sum
 * sum     = product { ("+" | "-") product }
 * product = signed { ("*" | "/") signed }
 * signed  = ("+" | "-") signed | atom [ "^" signed ]
 * atom    = number | name | function "(" whole ")" | "(" whole ")"
 * </pre>
 */
public final class ExpressionParser {
  /** How deeply brackets, signs and powers may nest. */
  public static final int MAX_DEPTH = 100;

  /** The most characters of a formula. */
  public static final int MAX_LENGTH = 1 << 24;

  private static final List<String> FUNCTIONS =
      Arrays.stream(MathFunction.values()).map(MathFunction::word).toList();
  private static final String BRACKET_COMPARISON =
      "a comparison needs brackets of its own, as in 0.4*(stage == 'high')";

  private final String text;
  private final Variables variables;
  private int at;
  private int depth;
  private int comparedLevels;

  private ExpressionParser(String text, Variables variables) {
    this.text = text;
    this.variables = variables;
  }

  /** Parses a formula over these variables; bad input names the character at fault. */
  public static Expression parse(String text, Variables variables) {
    if (text.length() > MAX_LENGTH) {
      throw new BadInputException("a formula may have at most " + MAX_LENGTH + " characters");
    }
    ExpressionParser parser = new ExpressionParser(text, variables);
    try {
      Expression expression = parser.whole();
      if (parser.at < text.length()) {
        throw parser.expected("an operator");
      }
      return expression;
    } catch (BadInputException e) {
      throw new BadInputException(
          "in %s, at character %s: %s".formatted(Words.quote(text), parser.at + 1, e.getMessage()));
    }
  }

  private Expression whole() {
    int start = skipSpace();
    if (atName()) {
      String name = name();
      if (take("==")) {
        Expression comparison = comparison(variables.indexOf(name));
        if (skipSpace() < text.length() && text.charAt(at) != ')') {
          throw new BadInputException(BRACKET_COMPARISON);
        }
        return comparison;
      }
      at = start;
    }
    Expression sum = sum();
    if (text.startsWith("==", at)) {
      throw new BadInputException(BRACKET_COMPARISON);
    }
    return sum;
  }

  private Expression comparison(int left) {
    Variable variable = variables.get(left);
    int start = skipSpace();
    String level;
    if (text.startsWith("'", at) || text.startsWith("\"", at)) {
      level = quoted();
    } else if (atName()) {
      level = name();
      int right = variables.find(level);
      if (right >= 0 && variable.levels().indexOf(level) < 0) {
        return sameLevel(left, right);
      }
    } else {
      int digits = take("-") ? at : start;
      at = Numbers.endOfDecimal(text, digits);
      if (at == digits) {
        throw expected("a level");
      }
      level = text.substring(start, at);
    }
    return new Indicator(left, variable.coordinate(level));
  }

  private Expression sameLevel(int left, int right) {
    List<String> names = variables.get(left).levelNames();
    comparedLevels += names.size();
    if (comparedLevels > Levels.MAX_COUNT) {
      throw new BadInputException(
          "comparisons of two variables may cover " + Levels.MAX_COUNT + " levels in one formula");
    }
    List<Expression> matches = new ArrayList<>();
    for (int level = 0; level < names.size(); level++) {
      int other = variables.get(right).levels().indexOf(names.get(level));
      if (other >= 0) {
        matches.add(new Product(List.of(new Indicator(left, level), new Indicator(right, other))));
      }
    }
    if (matches.isEmpty()) {
      throw new BadInputException(
          Words.list(variables.names(new int[] {left, right})) + " have no level in common");
    }
    return new Sum(matches);
  }

  private Expression sum() {
    List<Expression> terms = new ArrayList<>(List.of(product()));
    while (true) {
      if (take("+")) {
        terms.add(product());
      } else if (take("-")) {
        terms.add(product().negated());
      } else {
        return terms.size() == 1 ? terms.getFirst() : new Sum(terms);
      }
    }
  }

  private Expression product() {
    List<Expression> factors = new ArrayList<>(List.of(signed()));
    while (true) {
      if (take("**")) {
        throw new BadInputException("a power is written with ^");
      } else if (take("*")) {
        factors.add(signed());
      } else if (take("/")) {
        factors.add(new Power(signed(), new Constant(-1)));
      } else {
        return factors.size() == 1 ? factors.getFirst() : new Product(factors);
      }
    }
  }

  private Expression signed() {
    if (++depth > MAX_DEPTH) {
      throw new BadInputException("the formula is nested more than " + MAX_DEPTH + " deep");
    }
    Expression result;
    if (take("-")) {
      result = signed().negated();
    } else if (take("+")) {
      result = signed();
    } else {
      Expression base = atom();
      result = take("^") ? new Power(base, signed()) : base;
    }
    depth--;
    return result;
  }

  private Expression atom() {
    if (take("(")) {
      return bracketed();
    }
    int start = at;
    at = Numbers.endOfDecimal(text, start);
    if (at > start) {
      return new Constant(Numbers.parse(text.substring(start, at)));
    }
    if (!atName()) {
      throw expected("a number, a name or '('");
    }
    String name = name();
    if (take("(")) {
      if (!FUNCTIONS.contains(name)) {
        at = start;
        throw Words.unknown("function", name, FUNCTIONS);
      }
      return new Call(MathFunction.valueOf(name.toUpperCase(Locale.ROOT)), bracketed());
    }
    if (text.startsWith("==", at)) {
      throw new BadInputException(BRACKET_COMPARISON);
    }
    int end = at;
    at = start;
    Expression value = value(variables.indexOf(name));
    at = end;
    return value;
  }

  private Expression value(int index) {
    Variable variable = variables.get(index);
    if (variable.isFinite() && !variable.levels().isNumeric()) {
      throw new BadInputException(
          "the levels of %s are not numbers; compare it with one, as in (%s == '%s')"
              .formatted(variable.name(), variable.name(), variable.levelNames().getLast()));
    }
    return new Value(index, variable.domain());
  }

  private Expression bracketed() {
    Expression inner = whole();
    if (!take(")")) {
      throw expected("')'");
    }
    return inner;
  }

  private boolean atName() {
    return at < text.length()
        && (Character.isLetter(text.codePointAt(at)) || "_`".indexOf(text.charAt(at)) >= 0);
  }

  private String name() {
    if (text.charAt(at) == '`') {
      return quoted();
    }
    int start = at;
    at = Names.end(text, start);
    return text.substring(start, at);
  }

  private String quoted() {
    int end = Names.endOfQuote(text, at);
    if (end < 0) {
      throw new BadInputException("the opening " + text.charAt(at) + " is never closed");
    }
    String inner = Names.unquoted(text.substring(at, end));
    at = end;
    return inner;
  }

  private boolean take(String symbol) {
    boolean found = text.startsWith(symbol, skipSpace());
    at += found ? symbol.length() : 0;
    return found;
  }

  private int skipSpace() {
    while (at < text.length() && Words.isSpace(text.charAt(at))) {
      at++;
    }
    return at;
  }

  private BadInputException expected(String what) {
    String found = at < text.length() ? Words.quote(text.substring(at, at + 1)) : "the end";
    return new BadInputException("expected " + what + " but found " + found);
  }
}
