package dev.jointly.internal.model;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.model.Boundary;
import dev.jointly.model.LatticeBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The Potts model on a lattice: log p(y) = Σ α[yᵢ] + Σ β·1[yᵢ = yⱼ] − log Z.
 *
 * @param lattice the region and the couplings; its own alpha is not used
 * @param alpha a value for each level
 * @param reference the reference point y⁰
 */
public record Potts(Variables variables, Lattice lattice, double[] alpha, int[] reference)
    implements Specification {
  /** The most sites times levels squared, which is about the entries of its tables. */
  private static final long MAX_ENTRIES = 1L << 26;

  /** Receives the pairs of neighbours. */
  @FunctionalInterface
  public interface Edges {
    /** The term of a coefficient of the lattice, at a site, on an earlier and a later variable. */
    void add(int coefficient, int site, int first, int second);
  }

  static Potts of(Lattice lattice, double[] alpha) {
    if (alpha.length < 2 || alpha.length > LatticeBuilder.MAX_LEVELS) {
      throw new BadInputException(
          "a categorical lattice has 2 to %s levels, not %s"
              .formatted(LatticeBuilder.MAX_LEVELS, alpha.length));
    }
    for (int level = 0; level < alpha.length; level++) {
      if (!Slopes.isUsable(alpha[level])) {
        throw Slopes.unusable("alpha at level " + level, alpha[level]);
      }
    }
    if (lattice.boundary() == Boundary.ONE) {
      throw new BadInputException(
          "a categorical lattice has no boundary of ones; to fix the sites round a region, add them"
              + " to the lattice and give their levels");
    }
    int[] sites = lattice.region();
    if ((long) sites.length * alpha.length * alpha.length > MAX_ENTRIES) {
      throw new BadInputException(
          "a lattice of %s levels may have %s sites, not %s"
              .formatted(alpha.length, MAX_ENTRIES / alpha.length / alpha.length, sites.length));
    }
    int[] levels = new int[sites.length];
    Arrays.fill(levels, alpha.length);
    Variables variables = Variables.numbered(levels, v -> lattice.name(sites[v]));
    Potts model = new Potts(variables, lattice, alpha, new int[sites.length]);
    model.forEachEdge((k, site, _, _) -> lattice.usableAt(k, site));
    return model;
  }

  @Override
  public Potts withReference(Given chosen) {
    return new Potts(variables, lattice, alpha, chosen.over(new int[reference.length], variables));
  }

  /** Lists every pair of neighbours. In a ring of one site, 1[y = y] is a constant, and no term. */
  public void forEachEdge(Edges edges) {
    lattice.forEachTerm((k, site, _, first, second) -> {
      if (second != Lattice.NONE) {
        edges.add(k, site, Math.min(first, second), Math.max(first, second));
      }
    });
  }

  /** The terms of the log kernel, each of which is 0 at a state. Equal terms share their array. */
  public List<Factor> factors(int[] origin) {
    int levels = alpha.length;
    List<Factor> factors = new ArrayList<>(3 * origin.length);
    double[][] fields = new double[levels][];
    Arrays.setAll(fields, at -> Arrays.stream(alpha).map(value -> value - alpha[at]).toArray());
    for (int v = 0; v < origin.length; v++) {
      factors.add(new Factor(new int[] {v}, fields[origin[v]]));
    }
    record Bond(double equal, double unequal) {}
    Map<Bond, double[]> tables = new HashMap<>();
    forEachEdge((k, site, first, second) -> {
      double beta = lattice.coefficients().get(k).at(site);
      if (beta != 0) {
        Bond bond = origin[first] == origin[second] ? new Bond(0, -beta) : new Bond(beta, 0);
        double[] logs =
            tables.computeIfAbsent(
                bond,
                _ -> {
                  double[] table = new double[levels * levels];
                  Arrays.setAll(table, i -> i % (levels + 1) == 0 ? bond.equal() : bond.unequal());
                  return table;
                });
        factors.add(new Factor(new int[] {first, second}, logs));
      }
    });
    return factors;
  }

  /** The conditional of each site, in the general form. */
  public List<Conditional> conditionals() {
    List<Conditional> conditionals = new ArrayList<>();
    for (int v = 0; v < reference.length; v++) {
      String origin = "the conditional of " + variables.get(v).name();
      conditionals.add(
          new Conditional(
              new int[] {v},
              new int[0],
              Conditional.Form.FORMULA,
              new ArrayList<>(),
              List.of(),
              origin));
    }
    for (Factor factor : factors(reference)) {
      LogKernelTable piece = LogKernelTable.of(factor, null, 0);
      for (int v : factor.variables()) {
        conditionals.get(v).pieces().add(piece);
      }
    }
    return conditionals;
  }
}
