package dev.jointly.internal.compiled;

import dev.jointly.internal.engine.graph.GraphStructure;
import dev.jointly.internal.engine.graph.SufficientStatistics;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.model.Potts;
import dev.jointly.internal.model.variable.Given;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Compiles a Potts model. Its statistics count the sites at each level and the equal neighbours,
 * less their counts at the reference point. Factors with the same statistic are tied to one table.
 */
public final class PottsCompiler {
  private static final int FREE = -1;

  private sealed interface Table {}

  /** The alphas of a site that has this level at the reference point. */
  private record Field(int origin) implements Table {}

  /** A beta, with the level of the end that is given, or else {@link #FREE}. */
  private record Bond(int parameter, int given, boolean equalAtOrigin) implements Table {}

  private final List<int[]> scopes = new ArrayList<>();
  private final IntStream.Builder tableOf = IntStream.builder();
  private final Map<Table, Integer> tables = new LinkedHashMap<>();

  private PottsCompiler() {}

  /** The log-linear model over the sites that are not given. */
  public static LogLinearModel compile(Potts model, Given given, ContractionEngine engine) {
    int levels = model.alpha().length;
    int[] origin = given.over(model.reference(), model.variables());
    int[] free = given.free();
    int[] place = new int[origin.length];
    PottsCompiler compiler = new PottsCompiler();
    for (int i = 0; i < free.length; i++) {
      place[free[i]] = i;
      compiler.add(new Field(origin[free[i]]), i);
    }
    LatticeParameters parameters = new LatticeParameters(model.lattice());
    for (int level = 0; level < levels; level++) {
      parameters.add("alpha:" + level, model.alpha()[level]);
    }
    model.forEachEdge((k, site, _, _) -> parameters.use(k, site));
    parameters.addCoefficientsFrom(1);
    model.forEachEdge((k, site, first, second) -> {
      int parameter = parameters.of(k, site);
      boolean equal = origin[first] == origin[second];
      if (!given.fixes(first) && !given.fixes(second)) {
        compiler.add(new Bond(parameter, FREE, equal), place[first], place[second]);
      } else if (!given.fixes(first)) {
        compiler.add(new Bond(parameter, origin[second], equal), place[first]);
      } else if (!given.fixes(second)) {
        compiler.add(new Bond(parameter, origin[first], equal), place[second]);
      }
    });
    GraphStructure structure = compiler.structure(free.length, levels);
    double[] own = parameters.values();
    SufficientStatistics.Builder statistics =
        SufficientStatistics.builder(structure.entries(), own.length);
    compiler.tables.forEach((table, t) -> fill(table, levels, structure.offset(t), statistics));
    return new LogLinearModel(
        parameters.names(),
        own,
        structure,
        new double[structure.entries()],
        statistics.build(),
        engine);
  }

  private void add(Table table, int... scope) {
    scopes.add(scope);
    tableOf.add(tables.computeIfAbsent(table, _ -> tables.size()));
  }

  private GraphStructure structure(int sites, int count) {
    int[] levels = new int[sites];
    Arrays.fill(levels, count);
    int[] symmetric =
        tables.entrySet().stream()
            .filter(t -> count == 2 && t.getKey() instanceof Bond bond && bond.given == FREE)
            .mapToInt(Map.Entry::getValue)
            .toArray();
    return new GraphStructure(levels, scopes.toArray(int[][]::new), tableOf.build().toArray())
        .withSymmetric(symmetric);
  }

  private static void fill(
      Table table, int levels, int start, SufficientStatistics.Builder statistics) {
    switch (table) {
      case Field(int origin) -> {
        for (int level = 0; level < levels; level++) {
          if (level != origin) {
            statistics.add(start + level, level, 1);
            statistics.add(start + level, origin, -1);
          }
        }
      }
      case Bond(int parameter, int given, boolean equalAtOrigin) -> {
        for (int i = 0; i < (given == FREE ? levels * levels : levels); i++) {
          boolean equal = given == FREE ? i % (levels + 1) == 0 : i == given;
          if (equal != equalAtOrigin) {
            statistics.add(start + i, parameter, equal ? 1 : -1);
          }
        }
      }
    }
  }
}
