package dev.jointly.internal.compatibility;

import dev.jointly.internal.model.variable.Variables;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/** Seeded points over several scales, about y⁰ and about 0. Each coordinate is drawn on demand. */
final class SamplePoints {
  static final int COUNT = 256;

  /** The first points are this close, so that an overflow is not taken for a zero. */
  static final int NEAR = 32;

  private static final double[] SCALES = {1, 10, 0.1, 100, 3, 1e3, 0.01, 1e4, 1e-4, 1e6};

  private final Variables variables;
  private final double[] reference;
  private final Map<Integer, double[]> columns = new HashMap<>();

  /** Points about {@code reference}, in which NaN stands for the usual reference. */
  SamplePoints(Variables variables, double[] reference) {
    this.variables = variables;
    this.reference = reference;
  }

  /** A variable's coordinate in y⁰. */
  double centre(int variable) {
    if (!Double.isNaN(reference[variable])) {
      return reference[variable];
    }
    return variables.get(variable).domain() instanceof Range range ? range.usualReference() : 0;
  }

  /** Moves some variables of a point to those of a sample. */
  void move(double[] point, int[] scope, int sample) {
    for (int v : scope) {
      point[v] = coordinate(v, sample);
    }
  }

  double coordinate(int variable, int sample) {
    return columns.computeIfAbsent(variable, this::column)[sample];
  }

  private double[] column(int variable) {
    SplittableRandom random = new SplittableRandom(variable);
    double[] column = new double[COUNT];
    for (int i = 0; i < COUNT; i++) {
      // One point in three mixes the scales.
      double scale =
          i < NEAR ? 1 : SCALES[i % 3 == 0 ? random.nextInt(SCALES.length) : i % SCALES.length];
      column[i] =
          switch (variables.get(variable).domain()) {
            case Levels levels -> random.nextInt(levels.names().size());
            case Range range ->
                draw(
                    range,
                    i < NEAR || random.nextBoolean() ? centre(variable) : range.usualReference(),
                    scale,
                    random);
          };
    }
    return column;
  }

  private static double draw(Range range, double centre, double scale, SplittableRandom random) {
    double value = centre + (range.whole() ? 3 : 1) * scale * random.nextGaussian();
    if (range.isBounded() && (scale == 1 || value <= range.low() || value >= range.high())) {
      value = range.low() + (range.high() - range.low()) * random.nextDouble();
    } else if (value < range.low() || value > range.high()) {
      value = 2 * (value < range.low() ? range.low() : range.high()) - value;
    }
    // Few digits, so that a witness can be typed back in.
    double unit = Math.pow(10, 5 - Math.floor(Math.log10(Math.abs(value - centre))));
    double rounded = range.whole() ? Math.rint(value) : Math.rint(value * unit) / unit;
    return rounded >= range.low()
            && rounded <= range.high()
            && (range.whole() || rounded != range.start())
        ? rounded
        : centre;
  }
}
