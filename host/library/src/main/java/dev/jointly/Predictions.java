package dev.jointly;

import dev.jointly.error.BadInputException;
import dev.jointly.error.JointlyException;
import dev.jointly.internal.compatibility.Assembler;
import dev.jointly.internal.compatibility.AssemblyConditions;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.io.IncompleteFile;
import dev.jointly.internal.io.PredictionsFile;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.FactorProduct;
import dev.jointly.internal.model.Lattice;
import dev.jointly.internal.model.Potts;
import dev.jointly.internal.model.Specification;
import dev.jointly.internal.model.variable.BinaryCoding;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleFunction;
import java.util.function.IntFunction;

/**
 * The distribution of each empty cell of some data, given the rest of its row. The model's
 * parameters are taken as known. Immutable.
 */
public final class Predictions {
  /**
   * One empty cell.
   *
   * @param row its row of the data, counting from 0; always 0 for a lattice
   * @param variable the name of its variable, or of its site
   * @param distribution with the levels that the data write
   */
  public record Cell(int row, String variable, Marginals.Marginal distribution) {}

  private final int rows;
  private final List<Cell> cells;
  private final Map<String, String> codings;
  private final List<String> header;
  private final IntFunction<List<String>> labels;

  private Predictions(
      int rows,
      List<Cell> cells,
      Map<String, String> codings,
      List<String> header,
      IntFunction<List<String>> labels) {
    this.rows = rows;
    this.cells = List.copyOf(cells);
    this.codings = Collections.unmodifiableMap(codings);
    this.header = header;
    this.labels = labels;
  }

  /**
   * Predicts the empty cells of a CSV file. Covariates come from each row, unless the options give
   * them, and columns that the model lacks are ignored.
   *
   * @throws dev.jointly.error.NoJointException if a row with empty cells is impossible
   */
  public static Predictions of(Jointly jointly, Model model, JointOptions options, Path file) {
    Specification specification = model.specification();
    Variables variables = specification.variables();
    Given given = Given.of(variables, options.given());
    if (specification instanceof FactorProduct product) {
      given = Assembler.withEvidence(product, given);
    }
    IncompleteFile data = IncompleteFile.read(file, variables, given);
    data.requireCovariates();
    // Rows share a joint if they agree on the values that choose the model.
    Map<double[], List<Integer>> settings = new TreeMap<>(Arrays::compare);
    for (int r = 0; r < data.rows().size(); r++) {
      Given row = new Given(data.rows().get(r).point());
      if (row.free().length > 0) {
        double[] setting =
            specification instanceof ConditionalSet set
                ? AssemblyConditions.setting(set, row).point()
                : new double[0];
        settings.computeIfAbsent(setting, _ -> new ArrayList<>()).add(r);
      }
    }
    ContractionEngine engine = jointly.callEngine();
    List<Cell> cells = new ArrayList<>();
    settings.forEach((setting, rows) -> {
      engine.context().checkLimits("the predictions");
      Map<String, String> values = new LinkedHashMap<>(options.given());
      values.putAll(variables.values(new Given(setting).fixed(), setting));
      Distribution joint;
      try {
        joint = jointly.joint(model, options.withGiven(values)).distribution();
      } catch (JointlyException e) {
        throw values.size() > options.given().size()
            ? data.at(data.rows().get(rows.getFirst()), e)
            : e;
      }
      double[][] points =
          rows.stream().map(r -> data.rows().get(r).point()).toArray(double[][]::new);
      double[][][] margins =
          joint.conditionalMargins(points, i -> data.place(data.rows().get(rows.get(i))), engine);
      for (int i = 0; i < points.length; i++) {
        int[] empty = new Given(points[i]).free();
        for (int k = 0; k < empty.length; k++) {
          Variable variable = data.written().get(empty[k]);
          cells.add(
              new Cell(
                  rows.get(i),
                  variable.name(),
                  Marginals.Marginal.of(variable, margins[i][empty[k]])));
        }
      }
    });
    cells.sort(Comparator.comparingInt(Cell::row));
    return new Predictions(
        data.rows().size(),
        cells,
        data.codings(),
        List.of("row", "variable"),
        c -> List.of(String.valueOf(cells.get(c).row + 1), cells.get(c).variable));
  }

  /**
   * Predicts a lattice's missing sites, given all the others. The region, the boundary and the
   * covariates' effects are the model's, and a site of its region with no value is missing.
   */
  public static Predictions of(Jointly jointly, Model model, JointOptions options, Sites sites) {
    Lattice lattice =
        model.lattice().orElseThrow(() -> new BadInputException("the model is not a lattice"));
    double[][] grid = sites.data().values();
    if (grid.length != lattice.rows() || grid[0].length != lattice.cols()) {
      throw new BadInputException(
          "the data span %s x %s sites, but the lattice is %s x %s"
              .formatted(grid.length, grid[0].length, lattice.rows(), lattice.cols()));
    }
    int[] region = lattice.sites();
    double[] values =
        Arrays.stream(region)
            .mapToDouble(site -> grid[site / lattice.cols()][site % lattice.cols()] + 0.0)
            .toArray();
    List<String> coding = sites.data().coding();
    DoubleFunction<String> text = x -> coding.isEmpty() ? Range.REAL.text(x) : coding.get((int) x);
    boolean categorical = model.specification() instanceof Potts;
    Levels levels = Levels.numbered(model.specification().variables().levels()[0]);
    Variable written =
        categorical
            ? new Variable("a site", levels, false)
            : BinaryCoding.writtenWith(
                new Variable("a site", Levels.BINARY, false),
                Arrays.stream(values)
                    .filter(x -> !Double.isNaN(x))
                    .distinct()
                    .sorted()
                    .mapToObj(text)
                    .toList());
    Map<String, String> known = new LinkedHashMap<>(options.given());
    List<Integer> missing = new ArrayList<>();
    for (int v = 0; v < region.length; v++) {
      String name = lattice.name(region[v]);
      double value = values[v];
      if (!Double.isNaN(value)) {
        String level =
            levels.text(Places.within(name, () -> written.coordinate(text.apply(value))));
        if (levels.coordinate(known.computeIfAbsent(name, _ -> level), name)
            != levels.indexOf(level)) {
          throw new BadInputException(
              name
                  + " is given one value, and the data have "
                  + (categorical ? "another" : "the other"));
        }
      } else if (!known.containsKey(name)) {
        missing.add(region[v]);
      }
    }
    Marginals marginals = jointly.joint(model, options.withGiven(known)).marginals();
    List<Cell> cells =
        missing.stream()
            .map(lattice::name)
            .map(name ->
                new Cell(
                    0, name, Marginals.Marginal.of(written, marginals.of(name).probabilities())))
            .toList();
    return new Predictions(
        1,
        cells,
        written.domain().equals(levels) ? Map.of() : Map.of("site", written.levelNames().getLast()),
        List.of("row", "col"),
        c -> sites.labels(missing.get(c) / lattice.cols(), missing.get(c) % lattice.cols()));
  }

  /** How many rows the data have; a lattice is one. */
  public int rows() {
    return rows;
  }

  /** The empty cells, by row and then in model order. */
  public List<Cell> cells() {
    return cells;
  }

  /** Each cell's probabilities, in the order of {@link #cells}; empty for a number. */
  public double[][] probabilities() {
    return cells.stream().map(cell -> cell.distribution.probabilities()).toArray(double[][]::new);
  }

  /** Each cell's mean; NaN if its levels are not numbers. */
  public double[] means() {
    return cells.stream().mapToDouble(cell -> cell.distribution.mean()).toArray();
  }

  /** Each cell's standard deviation; NaN likewise. */
  public double[] sds() {
    return cells.stream().mapToDouble(cell -> cell.distribution.sd()).toArray();
  }

  /** For each 0/1 variable that the data write otherwise, the value that counts as 1. */
  public Map<String, String> codings() {
    return codings;
  }

  /**
   * Writes a CSV file with a line for each level of a finite cell, and one with the mean and the sd
   * of any other. The file appears whole or not at all.
   */
  public void write(Path file) {
    PredictionsFile.write(
        file,
        header,
        out -> {
          for (int c = 0; c < cells.size(); c++) {
            Marginals.Marginal cell = cells.get(c).distribution;
            if (cell.levels().isEmpty()) {
              out.moments(labels.apply(c), cell.mean(), cell.sd());
            } else {
              out.levels(labels.apply(c), cell.levels(), cell.probabilities());
            }
          }
        });
  }
}
