package dev.jointly.internal.compiled;

import dev.jointly.internal.model.Lattice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.DoubleStream;

/**
 * Numbers a lattice's parameters. A shared coefficient is one parameter, and a matrix has one for
 * each entry that is used.
 */
final class LatticeParameters {
  private final Lattice lattice;
  private final BitSet[] used;
  private final int[][] numbers;
  private final List<String> names = new ArrayList<>();
  private final DoubleStream.Builder values = DoubleStream.builder();

  LatticeParameters(Lattice lattice) {
    this.lattice = lattice;
    used = new BitSet[lattice.coefficients().size()];
    Arrays.setAll(used, _ -> new BitSet());
    numbers = new int[used.length][];
  }

  /** Notes that a term has a coefficient at a site. */
  void use(int coefficient, int site) {
    used[coefficient].set(entry(coefficient, site));
  }

  void add(String name, double value) {
    names.add(name);
    values.add(value);
  }

  /** Adds the parameters of the coefficients from one on, once all uses are noted. */
  void addCoefficientsFrom(int first) {
    for (int k = first; k < used.length; k++) {
      Lattice.Coefficient coefficient = lattice.coefficients().get(k);
      numbers[k] = new int[coefficient.values().length];
      for (int site : coefficient.shared() ? new int[1] : used[k].stream().toArray()) {
        numbers[k][site] = names.size();
        add(
            coefficient.name() + (coefficient.shared() ? "" : ":" + lattice.name(site)),
            coefficient.at(site));
      }
    }
  }

  /** The parameter that a coefficient is at a site. */
  int of(int coefficient, int site) {
    return numbers[coefficient][entry(coefficient, site)];
  }

  List<String> names() {
    return List.copyOf(names);
  }

  /** The model's own values. No parameter can be added afterwards. */
  double[] values() {
    return values.build().toArray();
  }

  private int entry(int coefficient, int site) {
    return lattice.coefficients().get(coefficient).shared() ? 0 : site;
  }
}
