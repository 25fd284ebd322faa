package dev.jointly.internal.integrability;

import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.text.Words;
import java.util.Arrays;
import java.util.List;

/** Puts what {@link ConvergenceProof} found into words. */
final class Reasons {
  private Reasons() {}

  static String finite(Component component, ConvergenceProof convergence, ProofScope scope) {
    String names = scope.names(component.numeric());
    if (Arrays.stream(component.numeric()).noneMatch(scope::isUnbounded)) {
      return "the range of " + names + " is bounded, and the density is integrable at its ends";
    }
    if (component.numeric().length == 1) {
      return "the density falls off fast enough towards each end of " + names;
    }
    return "each of "
        + names
        + " has terms of its own that make the density fall off, and these "
        + (convergence.critical().isEmpty() ? "outgrow" : "outweigh")
        + " the terms that join them";
  }

  static String undecided(ConvergenceProof convergence, ProofScope scope) {
    List<Monomial> terms =
        convergence.undominated().isEmpty() ? convergence.critical() : convergence.undominated();
    String claim =
        convergence.uncontrolled().isEmpty() && !terms.isEmpty()
            ? "the other terms outweigh "
                + Words.list(
                    terms.stream()
                        .map(term -> Words.quote(scope.write(term.expression())))
                        .distinct()
                        .toList())
            : "the density falls off in "
                + scope.names(
                    convergence.uncontrolled().stream().mapToInt(Integer::intValue).toArray());
    return "no proof was found that " + claim + ", and no direction in which the integral diverges";
  }
}
