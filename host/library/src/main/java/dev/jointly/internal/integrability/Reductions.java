package dev.jointly.internal.integrability;

import dev.jointly.internal.integrability.Propriety.Verdict;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.text.Words;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Steps of a proof that replace an integral by a simpler one, equal to it or above it. */
record Reductions(Prover prover, ProofScope scope, ProofBudget budget) {
  Optional<Propriety> scaled(GaussianBlock block, Component component) {
    Propriety own = block.verdict(scope);
    return own.verdict() == Verdict.IMPROPER
        ? Optional.of(prover.diverging(own.reason()))
        : without(block, component);
  }

  Optional<Propriety> relaxed(Component component) {
    return Stream.concat(
            new Regimes(scope).upperBound(component.terms()).stream(),
            GaussianBlock.relaxed(component.terms(), component.numeric(), scope))
        .map(bound -> prover.deeper().decide(bound, component.numeric()))
        .filter(answer -> answer.verdict() == Verdict.PROPER)
        .findFirst()
        .map(answer -> answer.after("with some sums of squares at their least, "));
  }

  Optional<Propriety> without(GaussianBlock block, Component component) {
    return block.integral(scope).map(rest -> without(block.variables(), rest, component));
  }

  private Propriety without(int[] eliminated, Polynomial rest, Component component) {
    int[] left =
        Arrays.stream(component.numeric())
            .filter(v -> Arrays.binarySearch(eliminated, v) < 0)
            .toArray();
    return prover
        .deeper()
        .decide(rest, left)
        .after("with " + scope.names(eliminated) + " integrated out, ");
  }

  /**
   * Integrates out many variables that share no term, the least connected first; then other
   * choices.
   */
  Optional<Propriety> eliminated(Component component) {
    Map<Integer, List<Term>> index = component.byVariable();
    Map<Integer, Polynomial> integrals = new LinkedHashMap<>();
    index.entrySet().stream()
        .sorted(Comparator.comparingInt(entry -> entry.getValue().size()))
        .filter(entry -> budget.spend(5L * entry.getValue().size()))
        .forEach(entry -> {
          Polynomial.Builder own = new Polynomial.Builder();
          entry.getValue().forEach(own::add);
          new ClosedFormIntegral(scope)
              .of(entry.getKey(), own.build())
              .ifPresent(sum -> integrals.put(entry.getKey(), sum));
        });
    List<Integer> order = new ArrayList<>(integrals.keySet());
    Set<Set<Integer>> tried = new HashSet<>();
    for (int turn = 0; turn < Math.min(3, order.size()); turn++) {
      Set<Integer> eliminated = new TreeSet<>();
      for (int v : order) {
        if (index.getOrDefault(v, List.of()).stream()
            .noneMatch(term -> term.monomial().mentions(eliminated::contains))) {
          eliminated.add(v);
        }
      }
      if (tried.add(eliminated)) {
        Polynomial.Builder rest =
            new Polynomial.Builder()
                .add(
                    component.terms().only(term -> !term.monomial().mentions(eliminated::contains)),
                    1);
        eliminated.forEach(v -> rest.add(integrals.getOrDefault(v, Polynomial.ZERO), 1));
        Propriety answer =
            without(
                eliminated.stream().mapToInt(Integer::intValue).toArray(), rest.build(), component);
        if (answer.isDecided()) {
          return Optional.of(answer);
        }
      }
      Collections.rotate(order, 1);
    }
    return Optional.empty();
  }

  /** Decouples variables by shears for as long as that frees further ones, as along a chain. */
  Optional<Propriety> sheared(Component component) {
    Map<Integer, List<Term>> index = component.byVariable();
    Polynomial.Builder sum = new Polynomial.Builder().add(component.terms(), 1);
    Deque<Integer> waiting = new ArrayDeque<>(index.keySet());
    List<String> decoupled = new ArrayList<>();
    while (!waiting.isEmpty() && budget.spend(60)) {
      int v = waiting.removeFirst();
      Polynomial.Builder builder = new Polynomial.Builder();
      index.getOrDefault(v, List.of()).forEach(builder::add);
      Polynomial own = builder.build().significant();
      Optional<Polynomial> moved = new Shear(scope).of(v, own);
      if (moved.isPresent()) {
        decoupled.add(scope.names(v));
        Polynomial change = moved.get().plus(own.times(-1));
        sum.add(change, 1);
        change
            .terms()
            .forEach(term ->
                Arrays.stream(scope.numeric(term.monomial().variables()))
                    .forEach(u -> index.computeIfAbsent(u, _ -> new ArrayList<>()).add(term)));
        Arrays.stream(scope.numeric(own.variables()))
            .filter(u -> u != v)
            .forEach(waiting::addFirst);
      }
    }
    return decoupled.isEmpty()
        ? Optional.empty()
        : Optional.of(
            prover
                .deeper()
                .decide(sum.build(), component.numeric())
                .after("with " + Words.list(decoupled) + " measured from the other variables, "));
  }
}
