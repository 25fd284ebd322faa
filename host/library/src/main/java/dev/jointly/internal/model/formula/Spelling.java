package dev.jointly.internal.model.formula;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.text.Names;
import dev.jointly.internal.text.Numbers;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Turns arithmetic as R and Python spell it into the formulas of a model file. */
final class Spelling {
  /** The calls that make a variable a factor. */
  static final Set<String> FACTORS = Set.of("factor", "as.factor", "relevel", "C");

  private static final Set<String> FITTED_TO_DATA =
      Set.of(
          "poly",
          "polym",
          "ns",
          "bs",
          "cr",
          "cc",
          "s",
          "te",
          "rcs",
          "pspline",
          "scale",
          "center",
          "standardize",
          "cut",
          "ordered");

  private static final Map<String, String> CALLS =
      Map.of(
          "I", "(%s)",
          "offset", "(%s)",
          "log10", "(log(%s)/log(10))",
          "log2", "(log(%s)/log(2))",
          "log1p", "log(1 + %s)",
          "square", "((%s)^2)");

  /** A call such as {@code poly(x, 2)}, and the text that follows it. */
  record Call(String function, List<String> arguments, String rest) {
    static Optional<Call> of(String text) {
      int open = Brackets.endOfName(text, 0);
      if (open == 0 || !text.startsWith("(", open)) {
        return Optional.empty();
      }
      int end = Brackets.skip(text, open);
      return Optional.of(
          new Call(
              text.substring(0, open).replaceFirst("^(np|numpy|math)\\.", ""),
              Brackets.split(text.substring(open + 1, end - 1), ','),
              text.substring(end)));
    }
  }

  private Spelling() {}

  /** Whether R or NumPy is known to have a function of this name. */
  static boolean isFunction(String name) {
    return FITTED_TO_DATA.contains(name)
        || CALLS.containsKey(name)
        || Set.of("cbind", "power", "as.numeric", "as.integer", "ifelse").contains(name)
        || Stream.of(MathFunction.values()).anyMatch(function -> function.word().equals(name));
  }

  /** Whether a formula is a comparison as a whole, and so has the values FALSE and TRUE in R. */
  static boolean isLogical(String formula) {
    String text = formula.strip();
    while (text.startsWith("(") && Brackets.skip(text, 0) == text.length()) {
      text = text.substring(1, text.length() - 1).strip();
    }
    return Brackets.split(text, '=').size() > 2;
  }

  /** The formula, with each variable's name passed through {@code rename}. */
  static String formula(String text, UnaryOperator<String> rename) {
    StringBuilder formula = new StringBuilder();
    for (int at = 0, end; at < text.length(); at = end) {
      end = Numbers.endOfDecimal(text, at);
      if (end > at) {
        formula.append(text, at, end);
        end += text.startsWith("L", end) ? 1 : 0;
      } else if (Brackets.endOfName(text, at) > at) {
        end = Brackets.endOfName(text, at);
        boolean call = text.startsWith("(", end);
        end = call ? Brackets.skip(text, end) : end;
        String part = text.substring(at, end);
        formula.append(
            call
                ? call(Call.of(part).orElseThrow(), rename)
                : ExpressionWriter.spelled(rename.apply(Names.unquoted(part))));
      } else {
        boolean power = text.startsWith("**", at);
        end =
            power ? at + 2 : "'\"".indexOf(text.charAt(at)) >= 0 ? Brackets.skip(text, at) : at + 1;
        formula.append(power ? "^" : text.substring(at, end));
      }
    }
    return formula.toString();
  }

  private static String call(Call call, UnaryOperator<String> rename) {
    String function = call.function();
    List<String> arguments = call.arguments();
    if (FITTED_TO_DATA.contains(function)) {
      throw new BadInputException(
          function
              + "() is built from the data, so it cannot be rebuilt here; use plain terms such as x"
              + " + I(x^2), or columns of your own");
    }
    if (function.equals("Q")) {
      return ExpressionWriter.spelled(rename.apply(Names.unquoted(arguments.getFirst())));
    }
    if (function.equals("power") && arguments.size() == 2) {
      return "((%s)^(%s))"
          .formatted(formula(arguments.get(0), rename), formula(arguments.get(1), rename));
    }
    if (arguments.size() != 1) {
      throw new BadInputException(function + "() is known only with one argument");
    }
    String argument = formula(arguments.getFirst(), rename);
    return CALLS.containsKey(function)
        ? CALLS.get(function).formatted(argument)
        : function + "(" + argument + ")";
  }
}
