package dev.jointly.internal.bayes.antedependence;

import static dev.jointly.internal.bayes.antedependence.Panel.MEAN;
import static dev.jointly.internal.bayes.antedependence.Panel.PHI;
import static dev.jointly.internal.bayes.antedependence.Panel.VARIANCE;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.bayes.Covariate;
import dev.jointly.internal.io.ModelWriter;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The fitted joint of one subject's responses, as the conditional of each given the others. The
 * subject has the times of the first one with most rows, and covariates that stay the same.
 */
final class AntedependenceFile {
  private static final int MAX_RESPONSES = 500;

  private final Panel panel;
  private final boolean logLink;
  private final double[] theta;
  private final int subject;
  private final int start;
  private final int n;
  private final Variables variables;

  AntedependenceFile(Panel panel, boolean logLink, double[] theta) {
    this.panel = panel;
    this.logLink = logLink;
    this.theta = theta;
    subject = panel.layout.longest();
    start = panel.layout.starts()[subject];
    n = panel.layout.length(subject);
    if (n > MAX_RESPONSES) {
      throw new NoAnswerException(
          "the fitted joint can be written for at most %s occasions, and a subject has %s"
              .formatted(MAX_RESPONSES, n));
    }
    variables = variables();
  }

  private Variables variables() {
    Map<String, Variable> all = new LinkedHashMap<>();
    for (int j = 1; j <= n; j++) {
      String name = panel.labels.response() + "_" + j;
      all.put(name, new Variable(name, Range.REAL, false));
    }
    for (Covariate covariate :
        panel.parts.stream().flatMap(p -> p.covariates().stream()).toList()) {
      String name = covariate.column();
      if (!all.computeIfAbsent(name, _ -> covariate.variable()).covariate()) {
        throw new BadInputException(
            "the fitted joint calls a response %s, as a covariate is called; rename the column"
                .formatted(name));
      }
    }
    return Variables.of(List.copyOf(all.values()));
  }

  void write(Path file) {
    double[][] precision = precision();
    List<Expression> means = IntStream.range(0, n).mapToObj(this::mean).toList();
    List<Map<String, Object>> conditionals = new ArrayList<>();
    for (int j = 0; j < n; j++) {
      List<Expression> terms = new ArrayList<>(List.of(means.get(j)));
      for (int k = 0; k < n; k++) {
        if (k != j && precision[j][k] != 0) {
          Expression residual =
              new Expression.Sum(
                  List.of(new Expression.Value(k, Range.REAL), means.get(k).negated()));
          terms.add(times(-precision[j][k] / precision[j][j], residual));
        }
      }
      List<Expression> effects = effects(VARIANCE);
      Map<String, Object> conditional = new LinkedHashMap<>();
      conditional.put("of", variables.get(j).name());
      conditional.put("family", "normal");
      conditional.put("mean", ExpressionWriter.write(new Expression.Sum(terms), variables));
      conditional.put(
          "variance",
          effects.isEmpty()
              ? 1 / precision[j][j]
              : ExpressionWriter.write(times(1 / precision[j][j], exp(effects)), variables));
      conditionals.add(conditional);
    }
    new ModelWriter(comment(), variables.list(), List.of(), Map.of(), conditionals).write(file);
  }

  /** T′D⁻¹T, with the variance's covariates at their averages. They scale it as a whole. */
  private double[][] precision() {
    double[][] precision = new double[n][n];
    double[] lambda = panel.slice(theta, PHI);
    for (int j = 0; j < n; j++) {
      double[] row = Vectors.unit(n, j);
      for (int k = 0; k < j; k++) {
        row[k] = -panel.part(PHI).at(panel.layout.firstPair(subject, j) + k, lambda);
      }
      double weight = Math.exp(-atAverages(VARIANCE, j));
      for (int k = 0; k <= j; k++) {
        Vectors.add(precision[k], weight * row[k], row);
      }
    }
    return precision;
  }

  private Expression mean(int j) {
    double level = atAverages(MEAN, j);
    List<Expression> effects = effects(MEAN);
    if (logLink) {
      return effects.isEmpty()
          ? new Constant(Math.exp(level))
          : times(Math.exp(level), exp(effects));
    }
    return effects.isEmpty()
        ? new Constant(level)
        : new Expression.Sum(
            Stream.concat(Stream.of(new Constant(level)), effects.stream()).toList());
  }

  /** A regression's value at the subject's row j, with every covariate at its average. */
  private double atAverages(int part, int j) {
    Regression regression = panel.part(part);
    double value = regression.at(start + j, panel.slice(theta, part));
    for (int c = 0; c < regression.covariates().size(); c++) {
      Covariate covariate = regression.covariates().get(c);
      value -= slope(part, c) * (covariate.values()[start + j] - covariate.average());
    }
    return value;
  }

  private double slope(int part, int covariate) {
    Regression regression = panel.part(part);
    int term = regression.size() - regression.covariates().size() + covariate;
    return Vectors.dot(regression.coefficients()[term], panel.slice(theta, part));
  }

  /** Each covariate's slope times its distance from its average. */
  private List<Expression> effects(int part) {
    List<Expression> effects = new ArrayList<>();
    for (Covariate covariate : panel.part(part).covariates()) {
      Expression value = covariate.expression(variables.indexOf(covariate.column()));
      effects.add(
          times(
              slope(part, effects.size()),
              new Expression.Sum(List.of(value, new Constant(-covariate.average())))));
    }
    return effects;
  }

  private static Expression times(double coefficient, Expression term) {
    return new Expression.Product(List.of(new Constant(coefficient), term));
  }

  private static Expression exp(List<Expression> terms) {
    return new Expression.Call(MathFunction.EXP, new Expression.Sum(terms));
  }

  private String comment() {
    return "The fitted joint of an antedependence model, "
        + panel
            .timing
            .map(timing ->
                "at %s %s."
                    .formatted(
                        timing.times().name(),
                        Words.list(
                            IntStream.range(start, start + n)
                                .mapToObj(row -> PolynomialAxis.text(timing.times().values()[row]))
                                .toList())))
            .orElseGet(() -> "up to " + panel.labels.place().apply(start + n - 1) + ".");
  }
}
