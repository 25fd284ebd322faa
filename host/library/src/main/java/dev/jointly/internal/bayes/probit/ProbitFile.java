package dev.jointly.internal.bayes.probit;

import dev.jointly.internal.bayes.Covariate;
import dev.jointly.internal.io.ModelWriter;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The normal joint of the latent and continuous outcomes given the covariates, as a model file. */
record ProbitFile(ProbitData sample, Map<String, Double> parameters) {
  void write(Path file) {
    List<String> names = names();
    List<Variable> all = new ArrayList<>();
    names.forEach(name -> all.add(new Variable(name, Range.REAL, false)));
    List<Expression> columns = new ArrayList<>();
    for (Covariate covariate : sample.covariates()) {
      if (covariate.level() <= 1) {
        all.add(covariate.variable());
      }
      columns.add(covariate.expression(all.size() - 1));
    }
    Variables variables = Variables.of(all);
    List<String> means =
        IntStream.range(0, names.size())
            .mapToObj(k -> ExpressionWriter.write(mean(k, columns), variables))
            .toList();
    int size = names.size();
    double[] covariance = new double[size * size];
    for (int k = 0; k < size; k++) {
      for (int l = 0; l < size; l++) {
        covariance[k * size + l] = sd(k) * sd(l) * (k == l ? 1 : value(Parameters.rho(k, l)));
      }
    }
    Map<String, Object> conditional = new LinkedHashMap<>();
    conditional.put("of", names);
    conditional.put("family", "multinormal");
    conditional.put("mean", means);
    conditional.put("covariance", new ModelWriter.Table(new int[] {size, size}, covariance));
    new ModelWriter(comment(names), all, List.of(), Map.of(), List.of(conditional)).write(file);
  }

  /** A latent value is named after its outcome, and unlike any column. */
  private List<String> names() {
    Set<String> taken = new HashSet<>(sample.outcomes());
    sample.covariates().forEach(covariate -> taken.add(covariate.column()));
    List<String> names = new ArrayList<>(sample.outcomes());
    for (int k = 0; k < sample.binary(); k++) {
      String name = names.get(k) + "_latent";
      while (!taken.add(name)) {
        name += "_";
      }
      names.set(k, name);
    }
    return names;
  }

  private String comment(List<String> names) {
    StringBuilder comment = new StringBuilder("The normal joint of a fitted latent probit.");
    for (int k = 0; k < sample.binary(); k++) {
      String outcome = sample.outcomes().get(k);
      comment.append(
          "\n%s is %s where %s is positive."
              .formatted(outcome, sample.ones().get(outcome), names.get(k)));
    }
    return comment.toString();
  }

  private Expression mean(int k, List<Expression> columns) {
    List<Expression> terms = new ArrayList<>();
    terms.add(new Expression.Constant(value(Parameters.coefficient(k, 0))));
    for (Expression column : columns) {
      Expression slope = new Expression.Constant(value(Parameters.coefficient(k, terms.size())));
      terms.add(new Expression.Product(List.of(slope, column)));
    }
    return new Expression.Sum(terms);
  }

  private double sd(int k) {
    return k < sample.binary() ? 1 : value(Parameters.tau(k));
  }

  private double value(String name) {
    return Words.lookUp("parameter", name, parameters);
  }
}
