package dev.jointly.internal.quadrature;

import dev.jointly.error.JointlyException;
import dev.jointly.error.NoJointException;
import dev.jointly.error.TooCostlyException;
import dev.jointly.internal.compatibility.Assembler;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.model.variable.Given;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * Rows of data with empty cells, each of which conditions one joint. The joint has been checked, so
 * nothing is checked again; but each distinct row is an integral of its own, with its own bound on
 * lost mass. One limit on time covers all the rows.
 */
public final class ConditionedRows {
  private final Integral joint;
  private final double[][] rows;
  private final IntFunction<String> index;

  /**
   * Takes the rows, which must not change.
   *
   * @param rows for each of the model's variables its coordinate, or NaN for an empty cell. What
   *     the joint is given overrides a row's entry.
   * @param index where each row is, as a message names it
   */
  public ConditionedRows(Integral joint, double[][] rows, IntFunction<String> index) {
    this.index = index;
    this.joint = joint;
    this.rows = rows;
  }

  /**
   * The log kernel of what each row shows, with its empty cells summed or integrated out. It is
   * negative infinity for a row that is impossible.
   *
   * @param logMass that of a row with no value
   */
  public double[] logMarginalKernels(double logMass, ContractionEngine untimed) {
    ContractionEngine engine = untimed.timed();
    return forEachRow(engine, given -> logMarginalKernel(given, logMass, engine)).stream()
        .mapToDouble(Double::doubleValue)
        .toArray();
  }

  /** p(seen) = p(seen, y) / p(y | seen) for any y. At the mode, the fewest digits are lost. */
  private double logMarginalKernel(Given seen, double logMass, ContractionEngine engine) {
    if (seen.free().length == 0) {
      return joint.logKernel(seen.point(), engine);
    }
    if (seen.free().length == joint.joint().given().free().length) {
      return logMass;
    }
    Optional<Integral> conditional = joint.given(seen, engine);
    if (conditional.isEmpty()) {
      return Double.NEGATIVE_INFINITY;
    }
    double[] mode = conditional.get().mode(engine);
    return joint.logKernel(mode, engine)
        - (conditional.get().logKernel(mode, engine) - conditional.get().logMass(engine));
  }

  /**
   * By row and variable, an empty cell's margin given the rest of its row: a finite variable's
   * probabilities, or else a mean and a standard deviation. A cell with a value has an empty array.
   * Equal rows share their arrays.
   *
   * @throws NoJointException if a row with empty cells is impossible
   */
  public double[][][] margins(ContractionEngine untimed) {
    ContractionEngine engine = untimed.timed();
    return forEachRow(engine, given -> margins(given, engine)).toArray(double[][][]::new);
  }

  private double[][] margins(Given seen, ContractionEngine engine) {
    double[][] margins = new double[seen.point().length][0];
    int[] empty = seen.free();
    if (empty.length > 0) {
      double[][] values =
          joint
              .given(seen, engine)
              .orElseThrow(() -> Assembler.impossible(joint.joint().model().variables(), seen))
              .marginValues(engine);
      for (int i = 0; i < empty.length; i++) {
        margins[empty[i]] = values[i];
      }
    }
    return margins;
  }

  private <T> List<T> forEachRow(ContractionEngine engine, Function<Given, T> answer) {
    Given fixed = joint.joint().given();
    Map<double[], T> known = new TreeMap<>(Arrays::compare);
    List<T> answers = new ArrayList<>(rows.length);
    for (double[] row : rows) {
      engine.context().checkLimits("conditioning on each row");
      double[] point = new double[fixed.point().length];
      Arrays.setAll(point, v -> fixed.fixes(v) ? fixed.point()[v] : row[v]);
      try {
        answers.add(known.computeIfAbsent(point, _ -> answer.apply(new Given(point))));
      } catch (TooCostlyException allRowsTogether) {
        throw allRowsTogether;
      } catch (JointlyException e) {
        throw Places.at(index.apply(answers.size()), e);
      }
    }
    return answers;
  }
}
