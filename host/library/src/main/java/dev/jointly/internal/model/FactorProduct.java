package dev.jointly.internal.model;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import java.util.List;

/**
 * A joint stated outright as a product of tables, as in a UAI file.
 *
 * @param evidence the observed variables, which restrict the product without renormalising it
 */
public record FactorProduct(Variables variables, List<Factor> factors, Given evidence)
    implements Specification {

  @Override
  public Specification withReference(Given reference) {
    throw new BadInputException("a product of tables, such as a UAI model, has no reference point");
  }
}
