package dev.jointly.internal.compatibility.gibbs;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.compatibility.Assembler;
import dev.jointly.internal.compatibility.states.ConditionalLayout;
import dev.jointly.internal.compatibility.states.StateSpace;
import dev.jointly.internal.model.AutoLogistic;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.FactorProduct;
import dev.jointly.internal.model.LogKernelTable;
import dev.jointly.internal.model.Potts;
import dev.jointly.internal.model.Specification;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A model's updates in the order of a sweep.
 *
 * @param free the variables that have no given value
 */
public record ScanOrder(StateSpace space, int[] free, List<GibbsUpdate> updates) {
  private static final long MAX_STATES = 1 << 22;
  private static final long MAX_VISITS = 1 << 25;

  public static ScanOrder of(Specification model, List<String> order, Map<String, String> values) {
    Variables variables = model.variables();
    Given given = Given.of(variables, values);
    if (model instanceof FactorProduct product) {
      given = Assembler.withEvidence(product, given);
    }
    for (int v = 0; v < variables.size(); v++) {
      if (!variables.get(v).covariate() && !variables.get(v).isFinite()) {
        throw new NoAnswerException(
            "gibbs lists every state, but " + variables.get(v).name() + " is not finite");
      }
    }
    Assembler.requireCovariates(variables, given);
    StateSpace space = new StateSpace(variables, Tables.varying(given.free(), variables.levels()));
    space.requireAtMost("gibbs", 1, MAX_STATES, MAX_VISITS);
    ConditionalSet set = new ConditionalSet(variables, conditionals(model), Given.none(variables));
    List<Conditional> draws = new ArrayList<>();
    int[] idle = space.scope();
    for (Conditional c : Assembler.ordered(set.at(given).conditionals(), variables, order)) {
      int[] block = given.free(c.block());
      // Given values cut a table's block short, so that it must be normalised like a formula.
      Conditional.Form form = block.length < c.block().length ? Conditional.Form.LAMBDA : c.form();
      if (block.length > 0) {
        draws.add(new Conditional(block, new int[0], form, c.pieces(), List.of(), c.origin()));
      }
      idle = Tables.without(idle, block);
    }
    if (idle.length > 0) {
      throw new NoAnswerException(
          "Where the sampler settles depends on where it starts: no conditional updates %s. Add one, or pass --given."
              .formatted(Words.list(variables.names(idle))));
    }
    if (draws.isEmpty()) {
      throw new BadInputException("every variable has a given value, so there is nothing to draw");
    }
    space.requireAtMost("gibbs", draws.size(), MAX_STATES, MAX_VISITS);
    return new ScanOrder(
        space,
        given.free(),
        ConditionalLayout.of(draws, space).stream().map(GibbsUpdate::new).toList());
  }

  private static List<Conditional> conditionals(Specification model) {
    if (model instanceof ConditionalSet set) {
      return set.conditionals();
    }
    if (model instanceof AutoLogistic network) {
      return network.conditionals();
    }
    if (model instanceof Potts potts) {
      return potts.conditionals();
    }
    if (model instanceof FactorProduct product) {
      return fullConditionals(product);
    }
    throw new NoAnswerException("gibbs needs a number for every coefficient of the model");
  }

  /** Each conditional holds the tables of its variable, and every zero of the product. */
  private static List<Conditional> fullConditionals(FactorProduct product) {
    List<LogKernelTable> pieces =
        product.factors().stream().map(table -> LogKernelTable.of(table, null, 0)).toList();
    List<Conditional> conditionals = new ArrayList<>();
    for (int v : product.evidence().free()) {
      List<LogKernelTable> own =
          pieces.stream().filter(p -> p.hasZero() || Tables.indexOf(p.scope(), v) >= 0).toList();
      String origin = "the conditional of " + product.variables().get(v).name();
      conditionals.add(
          new Conditional(
              new int[] {v}, new int[0], Conditional.Form.LAMBDA, own, List.of(), origin));
    }
    return conditionals;
  }
}
