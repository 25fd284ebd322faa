package dev.jointly.antedependence;

/**
 * One subject's responses in time order, with design matrices of any kind.
 *
 * @param x for the mean, a row for each response
 * @param z for the log innovation variance, a row for each response
 * @param w for φ, a row for each pair of a response and an earlier one, in the order (2, 1), (3,
 *     1), (3, 2), (4, 1) and so on
 */
public record Subject(double[] y, double[][] x, double[][] z, double[][] w) {}
