package dev.jointly.internal.quadrature.univariate;

/**
 * A value of a variable. Near an end of its range the distance to that end is too small for the
 * value to show, so its log is carried too.
 *
 * @param logDistanceToLow the log of the distance to the lower end, or NaN if the value says enough
 * @param logDistanceToHigh the same for the upper end
 * @param logJacobian the log Jacobian of the variable's {@link VariableTransform}
 */
public record Abscissa(
    double value, double logDistanceToLow, double logDistanceToHigh, double logJacobian) {
  /** A value that is not near a singular end, or a level's index. */
  public static Abscissa of(double value) {
    return new Abscissa(value, Double.NaN, Double.NaN, 0);
  }
}
