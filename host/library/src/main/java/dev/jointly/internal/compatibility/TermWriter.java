package dev.jointly.internal.compatibility;

import dev.jointly.internal.compatibility.MixedDifferenceTest.Difference;
import dev.jointly.internal.compatibility.MixedDifferenceTest.Witness;
import dev.jointly.internal.compatibility.SharedTerm.StatedCoefficient;
import dev.jointly.internal.compatibility.states.ConditionalLayout;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Conflict;
import dev.jointly.variable.Variable;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Describes the conflicts between formulas. */
final class TermWriter {
  private final ConditionalSet set;
  private final Expanded model;
  private final ReferenceCoding coding;
  private final Map<String, String> setting;
  private final Map<Integer, Map<Monomial, Double>> variances = new HashMap<>();

  TermWriter(Expanded model, ReferenceCoding coding, Given setting) {
    this.set = model.set();
    this.model = model;
    this.coding = coding;
    int[] shown =
        Arrays.stream(setting.fixed())
            .filter(v -> set.variables().get(v).role() != Variable.Role.PARAMETER)
            .toArray();
    this.setting = set.variables().values(shown, setting.point());
  }

  /** The worst of some terms whose coefficients are numbers, as conflicts. */
  List<Conflict> worst(List<SharedTerm> terms, Map<Monomial, Witness> witnesses) {
    record Ranked(SharedTerm term, boolean numerical, double gap) {}
    return terms.stream()
        .map(term -> new Ranked(term, term.lacking(set).isEmpty(), term.gap()))
        .sorted(Comparator.comparing(Ranked::numerical).thenComparingDouble(r -> -r.gap()))
        .limit(Compatibility.MAX_LISTED)
        .map(r -> write(r.term(), witnesses.get(r.term().monomial())))
        .toList();
  }

  private Conflict write(SharedTerm term, @Nullable Witness witness) {
    StatedCoefficient high = term.highest();
    StatedCoefficient low = term.lowest();
    Optional<StatedCoefficient> lacking = term.lacking(set);
    OptionalDouble z = lacking.isPresent() ? OptionalDouble.empty() : z(term);
    StatedCoefficient present = high.value() >= -low.value() ? high : low;
    String description =
        lacking.isPresent()
            ? lacks(term, present, lacking.get())
                + " Its coefficient is "
                + Words.number(present.value())
                + "."
            : "The coefficient of %s is %s in %s's conditional but %s in %s's, a gap of %s%s."
                .formatted(
                    coding.text(term.monomial()),
                    Words.number(high.value()),
                    blockName(high),
                    Words.number(low.value()),
                    blockName(low),
                    Words.number(term.gap()),
                    z.isPresent() ? " (z = " + Words.number(z.getAsDouble(), 3) + ")" : "");
    Map<String, String> at = witness == null ? levels(term.monomial()) : witness.at();
    return conflict(term.monomial(), at, term.gap(), lacking.isPresent(), z, description);
  }

  /** A term that a family can have only with the coefficient 0, so that it has no gap. */
  Conflict vanishing(Monomial term, String description) {
    return conflict(term, levels(term), Double.NaN, true, OptionalDouble.empty(), description);
  }

  String lacks(SharedTerm term, StatedCoefficient present, StatedCoefficient lacking) {
    return "%s's conditional has %s, and %s's has no such term."
        .formatted(blockName(present), coding.text(term.monomial()), blockName(lacking));
  }

  /** A disagreement of two conditionals that no term can be blamed for. */
  Conflict write(Difference pair, Witness witness) {
    return new Conflict(
        List.copyOf(witness.at().keySet()),
        Optional.empty(),
        withSetting(witness.at()),
        witness.gap(),
        Conflict.Kind.NUMERICAL,
        false,
        "The log odds ratios in %s's conditional and in %s's differ by %s at %s."
            .formatted(
                blockName(pair.first()),
                blockName(pair.second()),
                Words.number(witness.gap()),
                Variables.describe(witness.at())));
  }

  private Conflict conflict(
      Monomial term,
      Map<String, String> at,
      double gap,
      boolean structural,
      OptionalDouble z,
      String description) {
    return new Conflict(
        List.copyOf(set.variables().names(term.variables())),
        Optional.of(coding.text(term)),
        withSetting(at),
        gap,
        structural ? Conflict.Kind.STRUCTURAL : Conflict.Kind.NUMERICAL,
        false,
        z,
        description);
  }

  private Map<String, String> withSetting(Map<String, String> at) {
    Map<String, String> all = new LinkedHashMap<>(at);
    all.putAll(setting);
    return Collections.unmodifiableMap(all);
  }

  private Map<String, String> levels(Monomial term) {
    Map<String, String> levels = new LinkedHashMap<>();
    for (int i = 0; i < term.size(); i++) {
      if (term.atom(i) instanceof Atom.Table table && coding.level(table) >= 0) {
        Variable variable = set.variables().get(table.variable());
        levels.put(variable.name(), variable.levelNames().get(coding.level(table)));
      }
    }
    return levels;
  }

  private String blockName(StatedCoefficient stated) {
    return blockName(stated.conditional());
  }

  String blockName(int conditional) {
    return ConditionalLayout.blockName(
        set.variables(), set.conditionals().get(conditional).block());
  }

  /** The gap over its standard error, with all estimates taken to be independent. */
  private OptionalDouble z(SharedTerm term) {
    double high = variance(term.highest(), term.monomial());
    double low = variance(term.lowest(), term.monomial());
    return high > 0 && low > 0
        ? OptionalDouble.of(term.gap() / Math.sqrt(high + low))
        : OptionalDouble.empty();
  }

  private double variance(StatedCoefficient stated, Monomial term) {
    return variances
        .computeIfAbsent(stated.conditional(), c -> model.variances(c, coding::of))
        .getOrDefault(term, 0.0);
  }
}
