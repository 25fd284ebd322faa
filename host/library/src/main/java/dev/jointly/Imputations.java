package dev.jointly;

import dev.jointly.error.BadInputException;
import dev.jointly.error.JointlyException;
import dev.jointly.internal.engine.schedule.DrawLimit;
import dev.jointly.internal.io.IncompleteFile;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * Completed copies of a data file, whose empty cells are drawn from a model's joint given the rest
 * of their rows. The model's parameters are taken as known. Immutable.
 */
public final class Imputations {
  /** A row's share of the draws that were made for all rows like it. */
  private record Share(Draws draws, int[] free, int first) {}

  private final IncompleteFile data;
  private final int copies;
  private final Map<Integer, Share> shares;

  private Imputations(IncompleteFile data, int copies, Map<Integer, Share> shares) {
    this.data = data;
    this.copies = copies;
    this.shares = shares;
  }

  /**
   * Draws the empty cells of a CSV file. Covariates come from each row, unless the options give
   * them; columns that the model lacks are carried along.
   *
   * @throws dev.jointly.error.NoJointException if a row with empty cells is impossible
   */
  public static Imputations of(
      Jointly jointly, Model model, JointOptions options, Path file, int copies, long seed) {
    return of(jointly, model, options, file, copies, seed, joint -> joint);
  }

  /** The same, with a change to each row's joint, such as {@link Joint#estimated}. */
  public static Imputations of(
      Jointly jointly,
      Model model,
      JointOptions options,
      Path file,
      int copies,
      long seed,
      UnaryOperator<Joint> change) {
    Joint.requireDraws(copies);
    Variables variables = Variables.of(model.variables());
    IncompleteFile data =
        IncompleteFile.read(file, variables, Given.of(variables, options.given()));
    data.requireNoCopyColumns();
    data.requireCovariates();
    Map<double[], List<Integer>> alike = new TreeMap<>(Arrays::compare);
    long cells = 0;
    for (int r = 0; r < data.rows().size(); r++) {
      double[] point = data.rows().get(r).point();
      int[] free = new Given(point).free();
      if (free.length > 0) {
        alike.computeIfAbsent(point, _ -> new ArrayList<>()).add(r);
        cells += free.length;
      }
    }
    DrawLimit.require(copies, (int) Math.min(cells, Integer.MAX_VALUE), Double.BYTES);
    Map<Integer, Share> shares = new HashMap<>();
    SplittableRandom seeds = new SplittableRandom(seed);
    for (List<Integer> rows :
        alike.values().stream().sorted(Comparator.comparing(List::getFirst)).toList()) {
      IncompleteFile.Row row = data.rows().get(rows.getFirst());
      Given given = new Given(row.point());
      try {
        Joint joint =
            jointly.joint(model, options.withGiven(variables.values(given.fixed(), given.point())));
        Draws draws =
            change.apply(joint).sample(Math.multiplyExact(rows.size(), copies), seeds.nextLong());
        if (draws.variables().size() < given.free().length) {
          throw new BadInputException("a variable that the evidence fixes has an empty cell");
        }
        for (int i = 0; i < rows.size(); i++) {
          shares.put(rows.get(i), new Share(draws, given.free(), i * copies));
        }
      } catch (JointlyException e) {
        throw data.at(row, e);
      }
    }
    return new Imputations(data, copies, shares);
  }

  /** How many rows the data have. */
  public int rows() {
    return data.rows().size();
  }

  /** How many cells are drawn in each copy. */
  public long cells() {
    return shares.values().stream().mapToLong(share -> share.free.length).sum();
  }

  /** The least exact way in which any row was drawn. */
  public Draws.Method method() {
    return shares.values().stream()
        .map(share -> share.draws.method())
        .max(Comparator.naturalOrder())
        .orElse(Draws.Method.EXACT);
  }

  /** The largest {@link Draws#error} of any row. */
  public double error() {
    return shares.values().stream().mapToDouble(share -> share.draws.error()).max().orElse(0);
  }

  /** For each 0/1 variable that the file writes otherwise, the value that counts as 1. */
  public Map<String, String> codings() {
    return Collections.unmodifiableMap(data.codings());
  }

  /**
   * Writes the layout that mice's {@code as.mids} reads: {@code .imp}, {@code .id} and the data's
   * columns, with the original rows as copy 0. The file appears whole or not at all.
   */
  public void write(Path file) {
    data.write(
        file,
        copies,
        (copy, row, variable) -> {
          Share share = Objects.requireNonNull(shares.get(row));
          return share.draws.coordinate(
              share.first + copy, Arrays.binarySearch(share.free, variable));
        });
  }
}
