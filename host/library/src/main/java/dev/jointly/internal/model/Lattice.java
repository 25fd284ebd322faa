package dev.jointly.internal.model;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.engine.strip.Strip;
import dev.jointly.internal.engine.strip.StripSum;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.model.Boundary;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * A lattice as it was declared: its region, and which coefficients are shared by all sites. Sites
 * are numbered in row-major order, and the variables are those inside the region.
 *
 * @param outside which sites the mask leaves out
 * @param coefficients alpha, beta1 and beta2, and then the covariates' slopes
 */
public record Lattice(
    int rows, int cols, Boundary boundary, boolean[] outside, List<Coefficient> coefficients) {
  /** Stands for no site, or no variable. */
  public static final int NONE = -1;

  /**
   * A coefficient of the lattice.
   *
   * @param shared whether one value serves all sites; otherwise there is a value for each
   * @param covariate what a slope multiplies at each site; empty for any other coefficient
   */
  public record Coefficient(String name, boolean shared, double[] values, double[] covariate) {
    /** Its value at a site. */
    public double at(int site) {
      return values[shared ? 0 : site];
    }
  }

  /** Receives the terms of the log kernel. */
  @FunctionalInterface
  public interface Terms {
    /**
     * The term weight·θ·y[first]·y[second], where θ is a coefficient at a site.
     *
     * @param site {@link #NONE} for a link to the boundary of ones after the last row or column
     * @param second {@link #NONE} in a term of one variable
     */
    void add(int coefficient, int site, double weight, int first, int second);
  }

  /** The name of a site, as r2c5. */
  public String name(int site) {
    return "r" + (site / cols + 1) + "c" + (site % cols + 1);
  }

  /** The site of each variable. */
  public int[] sites() {
    int[] sites = new int[outside.length];
    int count = 0;
    for (int site = 0; site < outside.length; site++) {
      if (!outside[site]) {
        sites[count++] = site;
      }
    }
    return Arrays.copyOf(sites, count);
  }

  /** As {@link #sites}, which must not be empty. */
  int[] region() {
    int[] sites = sites();
    if (sites.length == 0) {
      throw new BadInputException("the mask leaves no site");
    }
    return sites;
  }

  /** Lists every term, whatever its coefficient's value. */
  public void forEachTerm(Terms terms) {
    int[] sites = sites();
    int[] variableAt = new int[outside.length];
    Arrays.fill(variableAt, NONE);
    for (int v = 0; v < sites.length; v++) {
      variableAt[sites[v]] = v;
      terms.add(0, sites[v], 1, v, NONE);
      for (int k = 3; k < coefficients.size(); k++) {
        Coefficient slope = coefficients.get(k);
        terms.add(k, sites[v], usable(slope.covariate[sites[v]], slope, sites[v]), v, NONE);
      }
    }
    boolean torus = boundary == Boundary.TORUS;
    links(1, rows, cols, torus || boundary == Boundary.CYLINDER, variableAt, terms);
    links(2, cols, 1, torus, variableAt, terms);
  }

  /** The terms β·y·y′ along one direction. Where y′ is a fixed 1, that is β·y. */
  private void links(int beta, int length, int step, boolean wraps, int[] variableAt, Terms terms) {
    boolean ones = boundary == Boundary.ONE;
    for (int site = 0; site < variableAt.length; site++) {
      int place = site / step % length;
      int here = variableAt[site];
      int before =
          place > 0
              ? variableAt[site - step]
              : wraps ? variableAt[site + (length - 1) * step] : NONE;
      if (here != NONE && before != NONE && here != before) {
        terms.add(beta, site, 1, here, before);
      } else if (Math.max(here, before) != NONE && (ones || here == before)) {
        // A ring of one site has the term β·y·y, which is β·y.
        terms.add(beta, site, 1, Math.max(here, before), NONE);
      }
      if (ones && here != NONE && place == length - 1) {
        terms.add(beta, NONE, 1, here, NONE);
      }
    }
  }

  /** The refusal of a matrix of couplings, which has no entries for the links beyond its end. */
  public BadInputException noLinkAfter(Coefficient beta, int variable) {
    return new BadInputException(
        ("%s has no entry that joins %s to the boundary of ones after it; add a last row"
                + " and column to hold those entries, and leave them out with a mask")
            .formatted(beta.name, name(sites()[variable])));
  }

  /** The lattice as a strip, if it is long and its columns, or else its rows, are all alike. */
  public Optional<Strip> strip() {
    boolean homogeneous =
        coefficients.size() == 3
            && coefficients.stream().allMatch(own -> own.shared && Slopes.isUsable(own.at(0)))
            && Math.max(rows, cols) >= StripSum.MIN_LENGTH
            && switch (boundary) {
              case ZERO, ONE -> true;
              case CYLINDER -> rows <= cols && rows > 2;
              case TORUS -> false;
            }
            && Arrays.equals(outside, new boolean[outside.length]);
    return homogeneous
        ? Optional.of(strip(coefficients.stream().mapToDouble(own -> own.at(0)).toArray()))
        : Optional.empty();
  }

  /** That strip at other values of alpha, beta1 and beta2. Its coefficients are linear in them. */
  public Strip strip(double[] theta) {
    double across = theta[rows <= cols ? 1 : 2];
    double along = theta[rows <= cols ? 2 : 1];
    boolean ones = boundary == Boundary.ONE;
    double[] fields = new double[Math.min(rows, cols)];
    Arrays.fill(fields, theta[0]);
    fields[0] += ones ? across : 0;
    fields[fields.length - 1] += ones ? across : 0;
    boolean ring = boundary == Boundary.CYLINDER;
    return new Strip(
        Math.max(rows, cols), rows <= cols, fields, across, ring, along, ones ? along : 0);
  }

  /**
   * The regression of each site on its neighbours. Those of a strip cannot be wrong, and are not
   * written out until they are needed.
   */
  AutoLogistic regressions() {
    if (strip().isPresent()) {
      Variables variables = Variables.binary(outside.length, this::name);
      return new AutoLogistic(
          variables, new Memo<>(() -> bySite(sites())), null, Optional.of(this));
    }
    int[] sites = region();
    Variables variables = Variables.binary(sites.length, v -> name(sites[v]));
    return new AutoLogistic(variables, Memo.of(bySite(sites)), null, Optional.of(this));
  }

  private AutoLogistic.Coefficients bySite(int[] sites) {
    boolean[] varies = new boolean[coefficients.size()];
    for (int k = 0; k < varies.length && boundary == Boundary.ONE; k++) {
      double[] values = coefficients.get(k).values;
      varies[k] = values.length > 1 && Arrays.stream(values).anyMatch(value -> value != values[0]);
    }
    double[] intercepts = new double[sites.length];
    Slopes slopes = new Slopes();
    forEachTerm((k, site, weight, first, second) -> {
      Coefficient coefficient = coefficients.get(k);
      if (site == NONE && varies[k]) {
        throw noLinkAfter(coefficient, first);
      }
      int at = site == NONE ? sites[first] : site;
      double value = weight * usableAt(k, at);
      if (second == NONE) {
        intercepts[first] += value;
      } else if (value != 0) {
        slopes.add(first, second, value);
        slopes.add(second, first, value);
      }
    });
    return slopes.coefficients(intercepts);
  }

  /** A coefficient's value at a site, which must be a usable number. */
  double usableAt(int k, int site) {
    return usable(coefficients.get(k).at(site), coefficients.get(k), site);
  }

  private double usable(double value, Coefficient coefficient, int site) {
    if (!Slopes.isUsable(value)) {
      throw Slopes.unusable(coefficient.name + " at " + name(site), value);
    }
    return value;
  }
}
