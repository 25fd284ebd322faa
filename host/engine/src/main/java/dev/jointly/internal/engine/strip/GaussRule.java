package dev.jointly.internal.engine.strip;

import static dev.jointly.internal.engine.strip.TransferMatrix.UNIT;

/**
 * The Gauss rule v′Tᵖv ≈ e₁′Hᵖe₁ of a Lanczos recurrence in floating point, with a bound on its
 * error. T is symmetric with norm at most 1, and H is the tridiagonal matrix of the coefficients in
 *
 * <pre>T vⱼ = βⱼ₋₁ vⱼ₋₁ + αⱼ vⱼ + βⱼ vⱼ₊₁ + fⱼ,  ‖fⱼ‖ ≤ φ.</pre>
 *
 * <p>The computed vectors are V = QR, where Q is orthonormal and R is near the identity. With uᵢ =
 * Hⁱe₁, T Q uᵢ = Q uᵢ₊₁ + ρᵢ qₖ₊₁ + gᵢ, in which ρᵢ is the residual and gᵢ the effect of rounding.
 * Telescoping from both ends, and using Q′qₖ₊₁ = 0,
 *
 * <pre>|v′Tᵖv − e₁′uₚ| ≤ Σ ‖gᵢ‖·‖uₚ₋₁₋ᵢ‖ + (Σ |ρᵢ| + Σ ‖gᵢ‖)².</pre>
 *
 * <p>The last term is the worst that a node at ±1 can add, as in a Gauss–Radau rule. No gap in the
 * spectrum is assumed, and eigenvalues may be negative.
 */
final class GaussRule {
  /** The most steps of one recurrence. */
  static final int MAX_STEPS = 24;

  /** The constants below hold while the Frobenius norm of V′V − I is at most this. */
  private static final double MAX_LOSS = 0.05;

  /**
   * The rule's value, and the two terms of the bound on its absolute error.
   *
   * @param rounding the first, which no further step would lower
   */
  record Estimate(double value, double rounding, double truncation) {}

  private final double stepError;
  private final double dotError;
  private final double[] alpha = new double[MAX_STEPS];
  private final double[] beta = new double[MAX_STEPS];

  /** Bounds on |vᵢ′vⱼ| for i < j, at [j][i], and on the norm of each such row. */
  private final double[][] overlaps = new double[MAX_STEPS + 1][MAX_STEPS + 1];

  private final double[] loss = new double[MAX_STEPS + 1];

  /** Bounds on the diagonal and subdiagonal of R H R⁻¹ − H. */
  private final double[] diagonalError = new double[MAX_STEPS + 1];

  private final double[] offDiagonalError = new double[MAX_STEPS];
  private double squaredLoss;
  private int steps;

  /** Takes the bounds on the rounding of a product with T, and of an inner product. */
  GaussRule(double sweepError, double dotError) {
    stepError = sweepError + 16 * UNIT;
    this.dotError = dotError;
  }

  /** Whether the vectors are still so nearly orthogonal that a further step can be bounded. */
  boolean canGrow() {
    return steps < MAX_STEPS && squaredLoss <= MAX_LOSS * MAX_LOSS;
  }

  /**
   * Adds a step, and bounds the new vector's loss of orthogonality by Simon's recurrence (1984).
   */
  void add(double diagonal, double offDiagonal) {
    int j = steps++;
    alpha[j] = diagonal;
    beta[j] = offDiagonal;
    double[] next = overlaps[j + 1];
    double[] own = overlaps[j];
    next[j] = 4 * dotError;
    double squares = next[j] * next[j];
    for (int i = 0; i < j; i++) {
      next[i] =
          (i == j - 1
                  ? 2 * dotError * beta[i]
                  : beta[i] * own[i + 1] + beta[j - 1] * overlaps[j - 1][i])
              + Math.abs(alpha[i] - diagonal) * own[i]
              + (i == 0 ? 0 : beta[i - 1] * own[i - 1])
              + 2.1 * stepError;
      squares += next[i] * next[i];
    }
    // This is βⱼ·R[j, j + 1]/R[j, j], which the diagonals of rows j and j + 1 both feel.
    double shear = 1.1 * next[j] + 1.2 * loss[j] * Math.sqrt(squares);
    diagonalError[j] += shear;
    diagonalError[j + 1] = shear;
    for (int i = 0; i <= j; i++) {
      next[i] /= offDiagonal;
    }
    loss[j + 1] = Math.sqrt(squares) / offDiagonal;
    offDiagonalError[j] =
        offDiagonal * (2 * dotError + loss[j] * loss[j] + loss[j + 1] * loss[j + 1]);
    squaredLoss += 2 * loss[j + 1] * loss[j + 1];
  }

  /** The rule for a power of T. Vector norms are bounded by sums of absolute values. */
  Estimate estimate(int power) {
    double[] errors = new double[steps];
    for (int j = 0; j < steps; j++) {
      errors[j] =
          3 * Math.sqrt(steps) * stepError
              + 12 * UNIT
              + diagonalError[j]
              + (j == 0 ? 0 : offDiagonalError[j - 1])
              + (j == steps - 1 ? 0 : offDiagonalError[j]);
    }
    double[] u = new double[steps + 1];
    u[0] = 1;
    double[] norms = new double[power];
    double[] roundings = new double[power];
    double residuals = 0;
    for (int i = 0; i < power; i++) {
      residuals += Math.abs(u[steps - 1]);
      double below = 0;
      for (int j = 0; j < steps; j++) {
        double entry = u[j];
        norms[i] += Math.abs(entry);
        roundings[i] += errors[j] * Math.abs(entry);
        u[j] = below + alpha[j] * entry + beta[j] * u[j + 1];
        below = beta[j] * entry;
      }
    }
    double drift = 1.1 * beta[steps - 1] * residuals;
    double rounding = 0;
    for (int i = 0; i < power; i++) {
      drift += roundings[i];
      rounding += roundings[i] * norms[power - 1 - i];
    }
    return new Estimate(u[0], rounding, drift * drift);
  }
}
