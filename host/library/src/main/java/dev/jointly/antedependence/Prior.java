package dev.jointly.antedependence;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** The prior of one of the three regressions of an antedependence model. Immutable. */
public final class Prior {
  /** The names of the three regressions in {@link #parse}. */
  private static final List<String> PARTS = List.of("mean", "log_variance", "phi");

  private static final Prior FLAT = new Prior(new Flat());

  /** How a prior was stated, with the arguments of its factory method. */
  public sealed interface Form {}

  /** From {@link #flat}. */
  public record Flat() implements Form {}

  /** From {@link #around}. */
  public record Around(double centre, double sd) implements Form {}

  /** From {@link #normal}. */
  public record Normal(double[] mean, double[][] covariance) implements Form {
    /** Takes copies. */
    public Normal {
      mean = mean.clone();
      covariance = copy(covariance);
    }

    @Override
    public double[] mean() {
      return mean.clone();
    }

    @Override
    public double[][] covariance() {
      return copy(covariance);
    }

    private static double[][] copy(double[][] matrix) {
      return Stream.of(matrix).map(double[]::clone).toArray(double[][]::new);
    }
  }

  private final Form form;

  private Prior(Form form) {
    this.form = form;
  }

  /** The flat prior. */
  public static Prior flat() {
    return FLAT;
  }

  /**
   * A normal prior on the scale of the regression's own values, whatever the units of its terms.
   * Their average is normal about {@code centre} with this {@code sd}. So, about 0, is the
   * coefficient of each further term, once the terms are orthogonal and have a mean square of 1.
   */
  public static Prior around(double centre, double sd) {
    if (!Double.isFinite(centre) || !(sd > 1e-150 && sd < 1e150)) {
      throw new BadInputException(
          "a prior needs a finite centre and an sd from 1e-150 to 1e150, not %s and %s"
              .formatted(Words.number(centre), Words.number(sd)));
    }
    return new Prior(new Around(centre, sd));
  }

  /** A normal prior for the coefficients, in the order and the units in which they are reported. */
  public static Prior normal(double[] mean, double[][] covariance) {
    int n = mean.length;
    if (covariance.length != n
        || Stream.concat(Stream.of(covariance), Stream.of(mean))
            .anyMatch(row -> row.length != n || !DoubleStream.of(row).allMatch(Double::isFinite))) {
      throw new BadInputException(
          "a prior with %s needs a %s x %s covariance, and only finite numbers"
              .formatted(Words.count(n, "mean"), n, n));
    }
    return new Prior(new Normal(mean, covariance));
  }

  /**
   * The priors of the mean, the log variance and φ from text such as {@code
   * mean=250:100,log_variance=4:2,phi=0:0.5}, which gives each one's centre and sd for {@link
   * #around}. One that is left out is flat, and {@code flat} leaves out all three.
   */
  public static List<Prior> parse(String text) {
    List<Prior> priors = new ArrayList<>(Collections.nCopies(PARTS.size(), FLAT));
    for (String item : text.strip().equals("flat") ? new String[0] : text.split(",", -1)) {
      List<String> words = Arrays.stream(item.split("[=:]", -1)).map(String::strip).toList();
      if (words.size() != 3) {
        throw new BadInputException(
            "priors are flat, or a list of NAME=CENTRE:SD such as"
                + " mean=250:100,log_variance=4:2,phi=0:0.5, not "
                + Words.quote(item));
      }
      int part = PARTS.indexOf(words.getFirst());
      if (part < 0) {
        throw Words.unknown("prior", words.getFirst(), PARTS);
      }
      if (!(priors.get(part).form instanceof Flat)) {
        throw new BadInputException("the prior of %s is given twice".formatted(words.getFirst()));
      }
      priors.set(part, around(Numbers.parse(words.get(1)), Numbers.parse(words.get(2))));
    }
    return List.copyOf(priors);
  }

  /** How it was stated. */
  public Form form() {
    return form;
  }
}
