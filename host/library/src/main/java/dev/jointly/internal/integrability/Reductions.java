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
  Optional<Propriety> scaled(GaussianBlock block, Component part) {
    Propriety own = block.verdict(scope);
    return own.verdict() == Verdict.IMPROPER
        ? Optional.of(prover.diverging(own.reason()))
        : without(block, part);
  }

  Optional<Propriety> relaxed(Component part) {
    return Stream.concat(
            new Regimes(scope).above(part.terms()).stream(),
            GaussianBlock.relaxed(part.terms(), part.live(), scope))
        .map(bound -> prover.deeper().decide(bound, part.live()))
        .filter(answer -> answer.verdict() == Verdict.PROPER)
        .findFirst()
        .map(answer -> answer.after("with some sums of squares at their least, "));
  }

  Optional<Propriety> without(GaussianBlock block, Component part) {
    return block.integral(scope).map(rest -> without(block.variables(), rest, part));
  }

  private Propriety without(int[] gone, Polynomial rest, Component part) {
    int[] left = Arrays.stream(part.live()).filter(v -> Arrays.binarySearch(gone, v) < 0).toArray();
    return prover
        .deeper()
        .decide(rest, left)
        .after("with " + scope.names(gone) + " integrated out, ");
  }

  /**
   * Integrates out many variables that share no term, the least connected first; then other
   * choices.
   */
  Optional<Propriety> eliminated(Component part) {
    Map<Integer, List<Term>> index = part.byVariable();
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
      Set<Integer> gone = new TreeSet<>();
      for (int v : order) {
        if (index.getOrDefault(v, List.of()).stream()
            .noneMatch(term -> term.monomial().mentions(gone::contains))) {
          gone.add(v);
        }
      }
      if (tried.add(gone)) {
        Polynomial.Builder rest =
            new Polynomial.Builder()
                .add(part.terms().only(term -> !term.monomial().mentions(gone::contains)), 1);
        gone.forEach(v -> rest.add(integrals.getOrDefault(v, Polynomial.ZERO), 1));
        Propriety answer =
            without(gone.stream().mapToInt(Integer::intValue).toArray(), rest.build(), part);
        if (answer.isDecided()) {
          return Optional.of(answer);
        }
      }
      Collections.rotate(order, 1);
    }
    return Optional.empty();
  }

  /** Parts variables from the rest for as long as that frees further ones, as along a chain. */
  Optional<Propriety> sheared(Component part) {
    Map<Integer, List<Term>> index = part.byVariable();
    Polynomial.Builder sum = new Polynomial.Builder().add(part.terms(), 1);
    Deque<Integer> waiting = new ArrayDeque<>(index.keySet());
    List<String> parted = new ArrayList<>();
    while (!waiting.isEmpty() && budget.spend(60)) {
      int v = waiting.removeFirst();
      Polynomial.Builder builder = new Polynomial.Builder();
      index.getOrDefault(v, List.of()).forEach(builder::add);
      Polynomial own = builder.build().significant();
      Optional<Polynomial> moved = new Shear(scope).of(v, own);
      if (moved.isPresent()) {
        parted.add(scope.names(v));
        Polynomial change = moved.get().plus(own.times(-1));
        sum.add(change, 1);
        change
            .terms()
            .forEach(term ->
                Arrays.stream(scope.live(term.monomial().variables()))
                    .forEach(u -> index.computeIfAbsent(u, _ -> new ArrayList<>()).add(term)));
        Arrays.stream(scope.live(own.variables())).filter(u -> u != v).forEach(waiting::addFirst);
      }
    }
    return parted.isEmpty()
        ? Optional.empty()
        : Optional.of(
            prover
                .deeper()
                .decide(sum.build(), part.live())
                .after("with " + Words.list(parted) + " measured from the other variables, "));
  }
}
