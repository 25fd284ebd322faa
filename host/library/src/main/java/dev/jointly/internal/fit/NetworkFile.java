package dev.jointly.internal.fit;

import dev.jointly.internal.io.ModelWriter;
import dev.jointly.internal.io.ShortForm;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;

/** A fitted network as a model file whose levels are the data's own values. */
record NetworkFile(List<Item> items, Pairwise model, double[] estimates, String comment) {
  void write(Path file) {
    if (items.stream().allMatch(item -> item.values().equals(Levels.BINARY.names()))) {
      ShortForm.write(file, comment, "network", shortForm());
    } else {
      conditionals().write(file);
    }
  }

  private Map<String, Object> shortForm() {
    int n = items.size();
    double[][] slopes = new double[n][n];
    for (int e = 0; e < model.edges(); e++) {
      slopes[model.first()[e]][model.second()[e]] = estimates[model.edgeTerm(e)];
      slopes[model.second()[e]][model.first()[e]] = estimates[model.edgeTerm(e)];
    }
    Map<String, Object> form = new LinkedHashMap<>();
    form.put("family", "bernoulli");
    form.put("names", items.stream().map(Item::name).toList());
    form.put("intercepts", DoubleStream.of(estimates).limit(n).boxed().toList());
    form.put("coefficients", slopes);
    return form;
  }

  private ModelWriter conditionals() {
    Variables variables =
        Variables.of(
            items.stream().map(i -> new Variable(i.name(), Levels.of(i.values()), false)).toList());
    List<List<Expression>> fields =
        items.stream().<List<Expression>>map(_ -> new ArrayList<>()).toList();
    for (int e = 0; e < model.edges(); e++) {
      double slope = estimates[model.edgeTerm(e)];
      if (slope != 0) {
        fields.get(model.first()[e]).add(times(slope, number(model.second()[e], variables)));
        fields.get(model.second()[e]).add(times(slope, number(model.first()[e], variables)));
      }
    }
    List<Map<String, Object>> conditionals = new ArrayList<>();
    for (int v = 0; v < items.size(); v++) {
      Map<String, Object> conditional = new LinkedHashMap<>();
      conditional.put("of", items.get(v).name());
      List<Expression> terms = new ArrayList<>();
      if (items.get(v).isBinary()) {
        conditional.put("family", "bernoulli");
        terms.add(new Expression.Constant(estimates[model.term(v, 1)]));
        terms.addAll(fields.get(v));
      } else {
        for (int level = 1; level < model.levels(v); level++) {
          terms.add(times(estimates[model.term(v, level)], new Expression.Indicator(v, level)));
        }
        if (!fields.get(v).isEmpty()) {
          Expression field = new Expression.Sum(fields.get(v));
          terms.add(new Expression.Product(List.of(number(v, variables), field)));
        }
      }
      conditional.put(
          items.get(v).isBinary() ? "logit" : "log_density",
          ExpressionWriter.write(new Expression.Sum(terms), variables));
      conditionals.add(conditional);
    }
    return new ModelWriter(comment, variables.list(), List.of(), Map.of(), conditionals);
  }

  /** A variable's distance from its first level. */
  private Expression number(int v, Variables variables) {
    if (items.get(v).isBinary()) {
      return new Expression.Indicator(v, 1);
    }
    Expression value = new Expression.Value(v, variables.get(v).domain());
    double origin = items.get(v).numbers()[0];
    return origin == 0
        ? value
        : new Expression.Sum(List.of(value, new Expression.Constant(-origin)));
  }

  private static Expression times(double coefficient, Expression term) {
    return new Expression.Product(List.of(new Expression.Constant(coefficient), term));
  }
}
