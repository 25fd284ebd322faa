package dev.jointly.internal.integrability;

import dev.jointly.internal.engine.graph.UnionFind;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A connected component of the numeric variables in the interaction graph, with its terms. */
record Component(int[] numeric, Polynomial terms) {
  /** The variables are in ascending order, and each term has at least one of them. */
  static List<Component> of(Polynomial sum, int[] numeric, ProofScope scope) {
    UnionFind joined = new UnionFind(numeric.length);
    int[] firsts = new int[sum.terms().size()];
    for (int t = 0; t < firsts.length; t++) {
      int[] own = scope.numeric(sum.terms().get(t).monomial().variables());
      firsts[t] = Arrays.binarySearch(numeric, own[0]);
      for (int v : own) {
        joined.join(Arrays.binarySearch(numeric, v), firsts[t]);
      }
    }
    Map<Integer, List<Integer>> members = new LinkedHashMap<>();
    for (int i = 0; i < numeric.length; i++) {
      members.computeIfAbsent(joined.root(i), _ -> new ArrayList<>()).add(numeric[i]);
    }
    if (members.size() == 1) {
      return List.of(new Component(numeric, sum));
    }
    Map<Integer, Polynomial.Builder> parts = new HashMap<>();
    for (int t = 0; t < firsts.length; t++) {
      parts
          .computeIfAbsent(joined.root(firsts[t]), _ -> new Polynomial.Builder())
          .add(sum.terms().get(t));
    }
    List<Component> components = new ArrayList<>();
    members.forEach((root, own) ->
        components.add(
            new Component(
                own.stream().mapToInt(Integer::intValue).toArray(),
                parts.getOrDefault(root, new Polynomial.Builder()).build())));
    return components;
  }

  /** For each numeric variable, the terms that involve it. */
  Map<Integer, List<Term>> byVariable() {
    Map<Integer, List<Term>> index = new LinkedHashMap<>();
    Arrays.stream(numeric).forEach(v -> index.put(v, new ArrayList<>()));
    for (Term term : terms.terms()) {
      for (int v : term.monomial().variables()) {
        List<Term> own = index.get(v);
        if (own != null) {
          own.add(term);
        }
      }
    }
    return index;
  }
}
