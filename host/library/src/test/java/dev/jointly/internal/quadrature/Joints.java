package dev.jointly.internal.quadrature;

import dev.jointly.Model;
import dev.jointly.model.ModelBuilder;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.List;

/** Builds models whose conditionals all come from one log density. */
final class Joints {
  private Joints() {}

  /** Takes declarations such as "x:real k:count". */
  static Model of(String declarations, String logDensity) {
    ModelBuilder<Model> builder = Model.builder();
    List<String> names = new ArrayList<>();
    for (String declaration : declarations.split(" ", -1)) {
      names.add(declaration.substring(0, declaration.indexOf(':')));
      builder.variable(
          names.getLast(),
          switch (declaration.substring(declaration.indexOf(':') + 1)) {
            case "real" -> Range.REAL;
            case "positive" -> Range.POSITIVE;
            case "count" -> Range.COUNT;
            case "unit" -> Range.interval(0, 1);
            default -> Levels.BINARY;
          });
    }
    names.forEach(name -> builder.of(name).logDensity(logDensity));
    return builder.build();
  }
}
