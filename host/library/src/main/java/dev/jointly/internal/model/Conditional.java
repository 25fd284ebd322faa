package dev.jointly.internal.model;

import dev.jointly.internal.symbolic.expression.Expression;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The distribution of a block of variables given the others. Its log is the sum of the pieces and
 * the pending formulas, up to a term that is free of the block.
 *
 * @param block the variables that it is the distribution of
 * @param marginalOver the variables that were summed out, which make it partial
 * @param form how it was stated
 * @param pending formulas that cannot be tabulated, since they involve numbers from a range
 * @param family the named distribution, if it was stated as one
 * @param deviations for each estimate with a standard error, what one such error adds to the log
 * @param origin how messages name it, with its place in a file if it has one
 */
public record Conditional(
    int[] block,
    int[] marginalOver,
    Form form,
    List<LogKernelTable> pieces,
    List<Expression> pending,
    Optional<Family> family,
    List<Expression> deviations,
    String origin) {

  /** The ways to state a conditional. */
  public enum Form {
    /** Probabilities, which make one normalised piece. */
    TABLE,
    /** A family or a log density, with formulas. */
    FORMULA,
    /** Java code. */
    LAMBDA
  }

  /** A conditional with no standard errors. */
  public Conditional(
      int[] block,
      int[] marginalOver,
      Form form,
      List<LogKernelTable> pieces,
      List<Expression> pending,
      Optional<Family> family,
      String origin) {
    this(block, marginalOver, form, pieces, pending, family, List.of(), origin);
  }

  /** A conditional of no named family. */
  public Conditional(
      int[] block,
      int[] marginalOver,
      Form form,
      List<LogKernelTable> pieces,
      List<Expression> pending,
      String origin) {
    this(block, marginalOver, form, pieces, pending, Optional.empty(), origin);
  }

  /** The same conditional with other pieces, and each formula rewritten. */
  public Conditional map(List<LogKernelTable> newPieces, UnaryOperator<Expression> rewrite) {
    return new Conditional(
        block,
        marginalOver,
        form,
        newPieces,
        pending.stream().map(rewrite).toList(),
        family.map(named -> named.map(rewrite)),
        deviations.stream().map(rewrite).toList(),
        origin);
  }

  /** Whether it was stated as probabilities. */
  public boolean isTable() {
    return form == Form.TABLE;
  }

  /** Whether some state has probability zero. */
  public boolean hasZero() {
    for (LogKernelTable piece : pieces) {
      if (piece.hasZero()) {
        return true;
      }
    }
    return false;
  }

  /** The sum of the pieces at a state: the log kernel, if nothing is pending. */
  public double logKernel(int[] state, int[] levels) {
    double sum = 0;
    for (LogKernelTable piece : pieces) {
      sum += piece.table().logValueAt(state, levels);
    }
    return sum;
  }

  /** The same conditional with other pieces, and nothing pending. */
  public Conditional with(List<LogKernelTable> newPieces) {
    return new Conditional(block, marginalOver, form, newPieces, List.of(), origin);
  }
}
