package dev.jointly.internal.fit;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoJointException;
import dev.jointly.internal.compiled.BinaryTerms;
import dev.jointly.internal.compiled.LogLinearModel;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.model.AutoLogistic;
import dev.jointly.internal.model.AutoLogisticBuilder;
import dev.jointly.internal.model.Specification;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.text.Words;
import dev.jointly.model.LatticeBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * The auto-logistic model as a linear function of its parameters: alpha, each coupling that joins
 * some sites, and a slope for each covariate. Covariates are centred and scaled here.
 */
final class LatticeTerms {
  /** A parameter's model when it is 1 and the others are 0, and its covariate's units. */
  record Term(String name, AutoLogistic unit, double centre, double scale) {}

  private final SiteData data;
  private final List<Term> terms = new ArrayList<>();
  private final int[] state;
  private final List<String> coding;

  LatticeTerms(SiteData data) {
    this.data = data;
    terms.add(new Term("alpha", build(builder().alpha(1)), 0, 1));
    terms.add(new Term("beta1", build(builder().beta1(1)), 0, 1));
    terms.add(new Term("beta2", build(builder().beta2(1)), 0, 1));
    terms.subList(1, 3).removeIf(term -> term.unit.first().length == 0);
    if (terms.size() == 1) {
      throw new BadInputException(
          "no two sites are neighbours; rows and columns must be numbered in steps of 1");
    }
    data.covariates().forEach((name, grid) -> terms.add(covariate(name, grid)));
    double[] cells = data.bySite(data.values());
    double[] distinct =
        DoubleStream.of(cells)
            .filter(x -> !Double.isNaN(x))
            .map(x -> x + 0.0)
            .distinct()
            .sorted()
            .toArray();
    coding =
        DoubleStream.of(distinct)
            .mapToObj(x -> data.coding().isEmpty() ? Words.number(x) : data.coding().get((int) x))
            .toList();
    if (distinct.length == 1) {
      throw new NoJointException(
          "there is no finite estimate: every site has the value " + coding.getFirst());
    }
    if (distinct.length != 2) {
      throw new BadInputException(
          ("the sites must have two values, but have %s; a missing value is NA or an empty cell,"
                  + " and a file with a row for each site needs --row, --col and --value")
              .formatted(coding.isEmpty() ? "none" : Words.list(coding)));
    }
    state =
        DoubleStream.of(cells)
            .mapToInt(x -> Double.isNaN(x) ? Pairwise.MISSING : x == distinct[1] ? 1 : 0)
            .toArray();
  }

  private LatticeBuilder<Specification> builder() {
    return new AutoLogisticBuilder<Specification>(data.rows(), data.cols(), Function.identity())
        .mask(data.inside())
        .boundary(data.boundary());
  }

  private static AutoLogistic build(LatticeBuilder<Specification> builder) {
    return (AutoLogistic) builder.build();
  }

  private Term covariate(String name, double[][] grid) {
    if (List.of("alpha", "beta1", "beta2").contains(name)) {
      throw new BadInputException("a covariate cannot be named " + name + ", as a parameter is");
    }
    double[] cells = data.bySite(grid);
    for (int v = 0; v < cells.length; v++) {
      if (!Double.isFinite(cells[v])) {
        throw new BadInputException(
            "the covariate %s is missing at %s; give it a value, or mask the site"
                .formatted(name, terms.getFirst().unit.variables().get(v).name()));
      }
    }
    DoubleSummaryStatistics summary = DoubleStream.of(cells).summaryStatistics();
    double centre = summary.getAverage();
    double scale = summary.getMax() - summary.getMin();
    if (scale == 0) {
      throw new NoJointException(
          "the covariate %s is constant, so it cannot be told from alpha".formatted(name));
    }
    double[][] standard =
        Stream.of(grid)
            .map(row -> DoubleStream.of(row).map(x -> (x - centre) / scale).toArray())
            .toArray(double[][]::new);
    return new Term(name, build(builder().alpha(standard)), centre, scale);
  }

  List<Term> list() {
    return terms;
  }

  /** Each site's level, or {@link Pairwise#MISSING}. */
  int[] state() {
    return state;
  }

  /** The value that counts as 1. */
  String one() {
    return coding.getLast();
  }

  FitPlotData picture() {
    double[][] values = new double[data.rows()][data.cols()];
    for (int i = 0, v = 0; i < data.rows(); i++) {
      for (int j = 0; j < data.cols(); j++) {
        int level = data.inside()[i][j] ? state[v++] : Pairwise.MISSING;
        values[i][j] = level < 0 ? Double.NaN : level;
      }
    }
    return new FitPlotData.Field(values);
  }

  /** The combination of the internal parameters that is a parameter in the data's own units. */
  double[] reported(int k) {
    double[] combination = new double[terms.size()];
    if (k == 0) {
      Arrays.setAll(combination, l -> -terms.get(l).centre / terms.get(l).scale);
    }
    combination[k] = 1 / terms.get(k).scale;
    return combination;
  }

  /** The log-linear model over all the sites. */
  LogLinearModel compile(List<String> names, ContractionEngine engine) {
    BinaryTerms kernel =
        new BinaryTerms(new int[state.length], Given.none(terms.getFirst().unit.variables()));
    for (int k = 0; k < terms.size(); k++) {
      AutoLogistic unit = terms.get(k).unit;
      for (int v = 0; v < state.length; v++) {
        if (unit.intercepts()[v] != 0) {
          kernel.add(k, unit.intercepts()[v], v, BinaryTerms.NONE);
        }
      }
      for (int e = 0; e < unit.first().length; e++) {
        kernel.add(k, unit.slopeInFirst()[e], unit.first()[e], unit.second()[e]);
      }
    }
    return kernel.compile(names, new double[terms.size()], engine);
  }
}
