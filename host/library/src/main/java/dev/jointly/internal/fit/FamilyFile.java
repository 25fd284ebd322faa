package dev.jointly.internal.fit;

import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.io.ModelWriter;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Family;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.internal.symbolic.expression.Rewrite;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/** One member of a family as a model file, with numbers in place of the parameters. */
record FamilyFile(ConditionalSet set, double[] parameters) {
  void write(Path file) {
    Variables variables = set.variables();
    List<Map<String, Object>> conditionals = new ArrayList<>();
    for (int c = 0; c < set.conditionals().size(); c++) {
      Conditional conditional = set.conditionals().get(c);
      List<String> block = variables.names(conditional.block());
      Map<String, Object> keys = new LinkedHashMap<>();
      keys.put("of", block.size() == 1 ? block.getFirst() : block);
      Optional<Family> family =
          conditional
              .family()
              .filter(f -> f.arguments().keySet().stream().noneMatch(key -> key.contains("[")));
      if (family.isPresent()) {
        keys.put("family", family.get().name());
        family.get().arguments().forEach((key, formula) -> keys.put(key, text(formula)));
      } else {
        keys.put("log_density", text(logDensity(c)));
      }
      conditionals.add(keys);
    }
    Map<String, String> reference =
        variables.values(set.reference().fixed(), set.reference().point());
    new ModelWriter(
            FitResult.heading(OptionalDouble.empty(), List.of()),
            variables.list(),
            List.of(),
            reference,
            conditionals)
        .write(file);
  }

  private Expression logDensity(int c) {
    Conditional conditional = set.conditionals().get(c);
    if (conditional.pieces().isEmpty()) {
      return new Expression.Sum(conditional.pending());
    }
    return Expanded.of(set)
        .wholeLogs()
        .orElseThrow(() -> new NoAnswerException("a table is too large to write as a formula"))
        .get(c)
        .expression();
  }

  private String text(Expression formula) {
    return ExpressionWriter.write(Rewrite.fix(formula, v -> parameters[v]), set.variables());
  }
}
