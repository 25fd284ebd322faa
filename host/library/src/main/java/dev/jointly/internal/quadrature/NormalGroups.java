package dev.jointly.internal.quadrature;

import dev.jointly.internal.engine.graph.UnionFind;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Finds groups of variables that are jointly normal given the rest, and share no term with each
 * other.
 */
final class NormalGroups {
  /**
   * One group.
   *
   * @param terms all the terms that involve it
   * @param varying the variables that its precision depends on
   * @param neighbours all the other variables of its terms
   */
  record Group(int[] members, Polynomial terms, int[] varying, int[] neighbours) {}

  static final int MAX_CASES = 64;

  private final Variables variables;
  private final Polynomial terms;
  private final boolean[] normal;

  private NormalGroups(Variables variables, Polynomial terms) {
    this.variables = variables;
    this.terms = terms;
    normal = new boolean[variables.size()];
  }

  /** The groups among some candidates. */
  static List<Group> of(Variables variables, Polynomial terms, int[] candidates) {
    NormalGroups finder = new NormalGroups(variables, terms);
    for (int v : candidates) {
      finder.normal[v] =
          variables.get(v).domain() instanceof Range(double low, double high, boolean whole)
              && !whole
              && Double.isInfinite(low)
              && Double.isInfinite(high);
    }
    terms.terms().forEach(term -> finder.dropOtherFunctions(term.monomial()));
    terms.terms().forEach(term -> finder.dropHigherDegrees(term.monomial()));
    while (true) {
      List<Group> groups = finder.groups();
      List<Group> intractable =
          groups.stream().filter(group -> !finder.hasClosedForm(group)).toList();
      if (intractable.isEmpty()) {
        return groups;
      }
      intractable.forEach(finder::shrink);
    }
  }

  private void dropOtherFunctions(Monomial monomial) {
    for (int i = 0; i < monomial.size(); i++) {
      if (!(monomial.atom(i) instanceof Atom.Coordinate)
          || (monomial.exponent(i) != 1 && monomial.exponent(i) != 2)) {
        for (int v : monomial.atom(i).variables()) {
          normal[v] = false;
        }
      }
    }
  }

  private void dropHigherDegrees(Monomial monomial) {
    while (degree(monomial) > 2) {
      int highest = -1;
      for (int i = 0; i < monomial.size(); i++) {
        if (isNormal(monomial.atom(i))
            && (highest < 0 || monomial.exponent(i) >= monomial.exponent(highest))) {
          highest = i;
        }
      }
      normal[monomial.atom(highest).variable()] = false;
    }
  }

  private boolean isNormal(Atom atom) {
    return normal[atom.variable()];
  }

  private int degree(Monomial monomial) {
    int degree = 0;
    for (int i = 0; i < monomial.size(); i++) {
      degree += isNormal(monomial.atom(i)) ? (int) monomial.exponent(i) : 0;
    }
    return degree;
  }

  private List<Group> groups() {
    UnionFind components = new UnionFind(normal.length);
    List<Term> involved = new ArrayList<>();
    for (Term term : terms.terms()) {
      Monomial own = term.monomial().only(this::isNormal);
      if (own.size() > 0) {
        components.join(own.atom(0).variable(), own.atom(own.size() - 1).variable());
        involved.add(term);
      }
    }
    Map<Integer, List<Term>> byRoot = new TreeMap<>();
    for (Term term : involved) {
      int root = components.root(term.monomial().only(this::isNormal).atom(0).variable());
      byRoot.computeIfAbsent(root, _ -> new ArrayList<>()).add(term);
    }
    return byRoot.values().stream().map(this::group).toList();
  }

  private Group group(List<Term> own) {
    Polynomial.Builder sum = new Polynomial.Builder();
    own.forEach(sum::add);
    BitSet members = new BitSet();
    BitSet varying = new BitSet();
    BitSet neighbours = new BitSet();
    for (Term term : own) {
      boolean quadratic = degree(term.monomial()) == 2;
      for (int i = 0; i < term.monomial().size(); i++) {
        for (int v : term.monomial().atom(i).variables()) {
          (normal[v] ? members : neighbours).set(v);
          if (quadratic && !normal[v]) {
            varying.set(v);
          }
        }
      }
    }
    return new Group(
        members.stream().toArray(),
        sum.build(),
        varying.stream().toArray(),
        neighbours.stream().toArray());
  }

  private boolean hasClosedForm(Group group) {
    return Arrays.stream(group.varying).allMatch(v -> variables.get(v).isFinite())
        ? Tables.cells(group.varying, variables.levels()) <= MAX_CASES
        : group.members.length == 1 && group.varying.length <= 2;
  }

  /** Drops the few members whose precision varies, or else keeps members that share no term. */
  private void shrink(Group group) {
    Map<Integer, Set<Integer>> partners = new TreeMap<>();
    Set<Integer> heteroscedastic = new TreeSet<>();
    for (Term term : group.terms.terms()) {
      int[] own = term.monomial().only(this::isNormal).variables();
      for (int v : own) {
        Arrays.stream(own)
            .filter(u -> u != v)
            .forEach(partners.computeIfAbsent(v, _ -> new TreeSet<>())::add);
        if (degree(term.monomial()) == 2 && term.monomial().size() > own.length) {
          heteroscedastic.add(v);
        }
      }
    }
    if (group.members.length == 1 || (heteroscedastic.size() <= 2 && group.members.length > 4)) {
      heteroscedastic.forEach(v -> normal[v] = false);
      return;
    }
    partners.entrySet().stream()
        .sorted(Comparator.comparingInt(entry -> entry.getValue().size()))
        .forEachOrdered(
            entry -> entry.getValue().forEach(u -> normal[u] &= !normal[entry.getKey()]));
  }
}
