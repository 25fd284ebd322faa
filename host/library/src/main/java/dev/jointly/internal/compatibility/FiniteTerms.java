package dev.jointly.internal.compatibility;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.LogKernelTable;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.Tabulator;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Turns terms over finite variables into tables, and tables into terms. */
final class FiniteTerms {
  /** The most cells of one table that is made or taken apart here. */
  static final int MAX_CELLS = 1 << 16;

  private FiniteTerms() {}

  static boolean isFinite(Monomial monomial) {
    return monomial.only(Atom.Table.class::isInstance).size() == monomial.size();
  }

  /** Whether a conditional's pieces are few enough for {@link #of}. */
  static boolean fit(Conditional conditional) {
    return conditional.pieces().stream().allMatch(p -> p.table().logValues().length <= MAX_CELLS);
  }

  /** The log of a conditional as one sum: these terms, and one for each cell of its pieces. */
  static Polynomial of(Conditional conditional, Polynomial terms, int[] levels) {
    if (conditional.pieces().isEmpty()) {
      return terms;
    }
    Polynomial.Builder sum = new Polynomial.Builder().add(terms, 1);
    int[] state = new int[levels.length];
    for (LogKernelTable piece : conditional.pieces()) {
      double[] values = piece.table().logValues();
      // A term written with the coefficient 0 is still part of the formula.
      boolean everyCell = conditional.isTable() || Tables.isNeutral(piece.table());
      for (int cell = 0; cell < values.length; cell++) {
        if (everyCell || values[cell] != 0) {
          Tables.locate(cell, piece.scope(), levels, state);
          double size =
              conditional.isTable() ? 1 : piece.errorAt(state, levels) / Tabulator.ROUNDING;
          Term term = new Term(Monomial.ONE, values[cell], Math.max(size, Math.abs(values[cell])));
          for (int v : piece.scope()) {
            term = term.times(Term.indicator(v, state[v], levels[v]));
          }
          sum.add(term);
        }
      }
    }
    return sum.build();
  }

  /**
   * A conditional's pieces, and those of its reference-coded terms that have only finite variables.
   */
  static Conditional tabulated(
      Conditional conditional, Polynomial coded, Variables variables, double tolerance) {
    List<LogKernelTable> pieces = new ArrayList<>(conditional.pieces());
    Map<List<Integer>, LogKernelTable> byScope = new LinkedHashMap<>();
    int[] levels = variables.levels();
    for (Term term : coded.terms()) {
      int[] scope = term.monomial().variables();
      if (scope.length > 0 && isFinite(term.monomial())) {
        Factor zeros = Tables.zeros(scope, levels);
        LogKernelTable piece =
            byScope.computeIfAbsent(
                Arrays.stream(scope).boxed().toList(),
                _ -> new LogKernelTable(zeros, new double[zeros.logValues().length], 0, false));
        int cell = 0;
        for (int i = 0; i < scope.length; i++) {
          cell = cell * levels[scope[i]] + indicated((Atom.Table) term.monomial().atom(i));
        }
        piece.table().logValues()[cell] = term.coefficient();
        // What has cancelled still counts towards the tolerance.
        Objects.requireNonNull(piece.errors())[cell] =
            Tabulator.ROUNDING * term.size()
                + CancellationCheck.allowance(
                    tolerance, term.coefficient(), term.size() - Math.abs(term.coefficient()));
      }
    }
    pieces.addAll(byScope.values());
    return conditional.with(pieces);
  }

  private static int indicated(Atom.Table indicator) {
    int level = 0;
    while (indicator.values()[level] == 0) {
      level++;
    }
    return level;
  }
}
