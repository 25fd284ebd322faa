package dev.jointly.internal.symbolic.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Fuzz;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

/** Random formulas are written with the fewest brackets, and valued as they are made. */
class ExpressionFuzzTest {
  private static final int SUM = 0;
  private static final int PRODUCT = 1;
  private static final int SIGNED = 2;
  private static final int ATOM = 3;

  /** Text, how tightly its outermost operator binds, and its value; NaN if that is unstable. */
  private record Written(String text, int binding, double value) {
    String at(int least) {
      return binding < least ? "(" + text + ")" : text;
    }
  }

  private record Maker(RandomGenerator random, Variables variables, double[] point) {
    static Maker of(RandomGenerator random) {
      List<String> names = Fuzz.names(random, 6);
      Variables variables =
          Variables.of(
              List.of(
                  new Variable(names.get(0), Range.REAL, false),
                  new Variable(
                      names.get(1), Levels.of(List.of("-1", "0.30000000000000004", "2")), false),
                  new Variable(names.get(2), Levels.of(names.subList(3, 6)), false)));
      return new Maker(
          random,
          variables,
          new double[] {random.nextDouble(0.5, 2), random.nextInt(3), random.nextInt(3)});
    }

    String name(int v) {
      return "`" + variables.get(v).name().replace("`", "``") + "`";
    }

    Written any(int depth) {
      return switch (random.nextInt(depth == 0 ? 4 : 12)) {
        case 0 -> {
          String number = Fuzz.pick(random, "2", "0.5", ".25", "3.", "1e-1", "15E-1");
          yield new Written(number, ATOM, Double.parseDouble(number));
        }
        case 1 -> new Written(name(0), ATOM, point[0]);
        case 2 ->
            new Written(
                name(1), ATOM, Double.parseDouble(variables.get(1).domain().text(point[1])));
        case 3 -> {
          int v = 1 + random.nextInt(2);
          int level = random.nextInt(3);
          String text = variables.get(v).levelNames().get(level).replace("'", "''");
          yield new Written("(" + name(v) + " == '" + text + "')", ATOM, point[v] == level ? 1 : 0);
        }
        case 4 -> binary(depth, "+", SUM, SUM, PRODUCT, (a, b) -> a + b);
        case 5 -> binary(depth, "-", SUM, SUM, PRODUCT, (a, b) -> a - b);
        case 6 -> binary(depth, "*", PRODUCT, PRODUCT, SIGNED, (a, b) -> a * b);
        case 7 -> binary(depth, "/", PRODUCT, PRODUCT, SIGNED, (a, b) -> a / b);
        case 8 ->
            binary(depth, "^", SIGNED, ATOM, SIGNED, (a, b) -> a > 0 ? Math.pow(a, b) : Double.NaN);
        case 9 -> {
          Written inner = any(depth - 1);
          yield new Written("-" + inner.at(SIGNED), SIGNED, -inner.value);
        }
        default -> {
          Written inner = any(depth - 1);
          double x = inner.value;
          int which = random.nextInt(5);
          double[] values = {Math.exp(x), Math.log(x), Math.sqrt(x), Math.abs(x), Math.tanh(x)};
          String function = List.of("exp", "log", "sqrt", "abs", "tanh").get(which);
          yield new Written(function + "(" + inner.text + ")", ATOM, stable(values[which]));
        }
      };
    }

    Written binary(
        int depth, String sign, int binding, int left, int right, DoubleBinaryOperator operation) {
      Written a = any(depth - 1);
      Written b = any(depth - 1);
      String space = Fuzz.pick(random, "", " ", "\n", "\u00A0");
      double value =
          Double.isNaN(a.value + b.value) ? Double.NaN : operation.applyAsDouble(a.value, b.value);
      return new Written(a.at(left) + space + sign + space + b.at(right), binding, stable(value));
    }

    static double stable(double value) {
      return Math.abs(value) > 1e-3 && Math.abs(value) < 1e3 ? value : Double.NaN;
    }
  }

  @Test
  void formulasHaveTheirValuesBeforeAndAfterBeingWritten() {
    int[] valued = {0};
    Fuzz.trials(
        4000,
        random -> {
          Maker maker = Maker.of(random);
          Written formula = maker.any(4);
          Expression parsed = ExpressionParser.parse(formula.text, maker.variables);
          Expression again =
              ExpressionParser.parse(
                  ExpressionWriter.write(parsed, maker.variables), maker.variables);
          if (!Double.isNaN(formula.value)) {
            valued[0]++;
            assertThat(parsed.at(maker.point))
                .as(formula.text)
                .isCloseTo(formula.value, within(1e-7));
            assertThat(again.at(maker.point))
                .as(formula.text)
                .isCloseTo(formula.value, within(1e-7));
          }
        });
    assertThat(valued[0]).isGreaterThan(2000);
  }

  @Test
  void damagedFormulasAreRefusedOrCanBeWrittenBack() {
    Fuzz.trials(
        4000,
        random -> {
          Maker maker = Maker.of(random);
          String text = Fuzz.damaged(maker.any(3).text, "()+-*/^='\"`e.19 x,", random);
          Fuzz.unlessRefused(() -> ExpressionParser.parse(text, maker.variables))
              .ifPresent(parsed -> {
                String written = ExpressionWriter.write(parsed, maker.variables);
                assertThat(ExpressionParser.parse(written, maker.variables).variables())
                    .isEqualTo(parsed.variables());
              });
        });
  }
}
