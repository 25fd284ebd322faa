package dev.jointly.internal.io.regression;

import dev.jointly.internal.io.RegressionTable.Fit;
import dev.jointly.internal.model.formula.TermNames.Contrast;
import dev.jointly.internal.model.formula.TermNames.Part;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * One way to understand a regression's rows.
 *
 * @param event for a binomial response whose values are known, the one whose probability is
 *     modelled
 * @param terms the factors of each row's term
 * @param levels for a factor, all the levels that the regression has an answer for, if known
 * @param choices what the table left open and is not taken in the usual way, in words
 */
record Interpretation(
    Fit fit,
    String response,
    Link link,
    Optional<String> event,
    List<List<Part>> terms,
    Optional<Part> offset,
    OptionalDouble sigma,
    Map<String, List<String>> levels,
    List<String> choices) {
  /** The factors of all its terms, and its offset. */
  Stream<Part> parts() {
    return Stream.concat(terms.stream().flatMap(List::stream), offset.stream());
  }

  /** Whether it takes contrasts whose levels' order the table does not state. */
  boolean guessesOrder() {
    return fit.levels().isEmpty() && parts().anyMatch(Contrast.class::isInstance);
  }

  Interpretation with(Link other) {
    List<String> all =
        other == link
            ? choices
            : Stream.concat(choices.stream(), Stream.of("the " + other.word() + " link")).toList();
    return new Interpretation(fit, response, other, event, terms, offset, sigma, levels, all);
  }

  Interpretation with(OptionalDouble deviation, Map<String, List<String>> known) {
    return new Interpretation(fit, response, link, event, terms, offset, deviation, known, choices);
  }
}
