package dev.jointly.internal.compatibility;

import dev.jointly.internal.compatibility.states.ConditionalLayout;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.LogKernelTable;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Conflict;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * Describes the conflicts between tables.
 *
 * @param declared the model's variables
 * @param compared the same, as the comparison saw them
 * @param setting the covariate values under which the comparison was made
 */
record ConflictWriter(
    Variables declared, Variables compared, int[] reference, Map<String, String> setting) {

  static final String ROUNDING_NOTE = " Rounding in the tables could explain it.";

  /** A term over k variables takes 2^k look-ups, so fewer of the widest ones are listed. */
  private static final long MAX_LOOKUPS = 1 << 22;

  /** One conditional's coefficient, and the range that rounding leaves open for it. */
  record StatedCoefficient(
      int[] block, boolean fromTable, double value, double lower, double upper) {
    static StatedCoefficient exact(int variable, double value) {
      return new StatedCoefficient(new int[] {variable}, false, value, value, value);
    }
  }

  List<Conflict> write(
      WorstConflicts worstConflicts, List<Conditional> conditionals, double tolerance) {
    List<Conflict> conflicts = new ArrayList<>();
    long lookups = 0;
    for (WorstConflicts.Entry entry : worstConflicts.worstFirst()) {
      if (lookups > MAX_LOOKUPS) {
        break;
      }
      List<StatedCoefficient> coefficients = new ArrayList<>();
      for (Conditional conditional : conditionals) {
        if (Tables.shared(entry.scope(), conditional.block()).length > 0) {
          coefficients.add(coefficientIn(conditional, entry));
          lookups += 1L << entry.scope().length;
        }
      }
      conflicts.add(write(entry, coefficients, tolerance));
    }
    return conflicts;
  }

  Conflict write(
      WorstConflicts.Entry entry, List<StatedCoefficient> coefficients, double tolerance) {
    StatedCoefficient high =
        Collections.max(coefficients, Comparator.comparingDouble(StatedCoefficient::value));
    StatedCoefficient low =
        Collections.min(coefficients, Comparator.comparingDouble(StatedCoefficient::value));
    double gapAfterRounding =
        Collections.max(coefficients, Comparator.comparingDouble(StatedCoefficient::lower)).lower()
            - Collections.min(coefficients, Comparator.comparingDouble(StatedCoefficient::upper))
                .upper();
    boolean withinRounding =
        coefficients.stream().anyMatch(stated -> stated.lower() < stated.upper())
            && gapAfterRounding <= tolerance;
    Map<String, String> at = new LinkedHashMap<>();
    for (int i = 0; i < entry.scope().length; i++) {
      Variable variable = declared.get(entry.scope()[i]);
      if (variable.isFinite()) {
        at.put(variable.name(), variable.levelNames().get(entry.levels()[i]));
      }
    }
    at.putAll(setting);
    Optional<String> term =
        coefficients.stream().anyMatch(StatedCoefficient::fromTable)
            ? Optional.empty()
            : Optional.of(term(entry));
    String subject =
        term.isEmpty()
            ? "The log odds ratio at " + Variables.describe(at)
            : "The coefficient of "
                + term.get()
                + (setting.isEmpty() ? "" : " at " + Variables.describe(setting));
    String description =
        "%s is %s in the conditional of %s but %s in that of %s, a gap of %s.%s%s"
            .formatted(
                subject,
                Words.number(high.value()),
                blockName(high),
                Words.number(low.value()),
                blockName(low),
                Words.number(entry.gap()),
                entry.structural() ? lacking(coefficients) : "",
                withinRounding ? ROUNDING_NOTE : "");
    return new Conflict(
        List.copyOf(declared.names(entry.scope())),
        term,
        Collections.unmodifiableMap(at),
        entry.gap(),
        entry.structural() ? Conflict.Kind.STRUCTURAL : Conflict.Kind.NUMERICAL,
        withinRounding,
        description);
  }

  private String lacking(List<StatedCoefficient> coefficients) {
    StatedCoefficient nearestZero =
        Collections.min(
            coefficients, Comparator.comparingDouble(stated -> Math.abs(stated.value())));
    return " The conditional of " + blockName(nearestZero) + " has no such term.";
  }

  private String blockName(StatedCoefficient stated) {
    return ConditionalLayout.blockName(declared, stated.block());
  }

  private String term(WorstConflicts.Entry entry) {
    StringJoiner term = new StringJoiner("*");
    for (int i = 0; i < entry.scope().length; i++) {
      int v = entry.scope()[i];
      Levels levels = compared.get(v).levels();
      String name = ExpressionWriter.spelled(declared.get(v).name());
      String level = levels.names().get(entry.levels()[i]);
      if (!declared.get(v).isFinite()) {
        term.add(level);
      } else if (!levels.isNumeric()) {
        term.add("(" + name + " == '" + level + "')");
      } else if (levels.names().size() == 2
          && levels.number(entry.levels()[i]) == 1
          && levels.number(reference[v]) == 0) {
        term.add(name);
      } else {
        term.add("(" + name + " == " + level + ")");
      }
    }
    return term.toString();
  }

  /** The coefficient as a signed sum over the corners between y⁰ and the term's levels. */
  private StatedCoefficient coefficientIn(Conditional conditional, WorstConflicts.Entry entry) {
    int[] scope = entry.scope();
    int[] levels = compared.levels();
    int[] state = reference.clone();
    double value = 0;
    double below = 0;
    double above = 0;
    for (LogKernelTable piece : conditional.pieces()) {
      if (!Arrays.stream(scope).allMatch(v -> Tables.indexOf(piece.scope(), v) >= 0)) {
        continue;
      }
      for (int corner = 0; corner < 1 << scope.length; corner++) {
        for (int i = 0; i < scope.length; i++) {
          state[scope[i]] = (corner >> i & 1) == 0 ? entry.levels()[i] : reference[scope[i]];
        }
        boolean plus = Integer.bitCount(corner) % 2 == 0;
        double error = conditional.isTable() ? piece.errorAt(state, levels) : 0;
        double up = Math.log1p(error);
        double down = -Math.log1p(-Math.min(error, 1));
        value += (plus ? 1 : -1) * piece.table().logValueAt(state, levels);
        above += plus ? up : down;
        below += plus ? down : up;
      }
    }
    return new StatedCoefficient(
        conditional.block(), conditional.isTable(), value, value - below, value + above);
  }
}
