// The latent probit with one binary outcome, and its priors in the data's own units.
//
// The latent values are integrated out, which leaves a normal regression for Y and a probit for y
// given Y. The regression needs only its sufficient statistics. All three parts are whitened by
// their Hessians at the maximum, so the Laplace metric is the identity.
data {
  int<lower=1> N;
  int<lower=0> P;
  int<lower=1> C;
  matrix[N, P] X;
  vector<lower=0, upper=1>[N] y;
  matrix[N, C] Y;
}
transformed data {
  int D = P + 1;
  int K = C + 1;
  matrix[N, D] design = append_col(rep_vector(1, N), X);
  matrix[D, D] gram = crossprod(design);
  matrix[D, D] to_departure = inverse(cholesky_decompose(gram))';
  matrix[D, C] fit = mdivide_left_spd(gram, design' * Y);
  matrix[N, C] residuals = Y - design * fit;
  matrix[C, C] root = cholesky_decompose(crossprod(residuals) / N);

  // Newton's method for the probit, on rows that have been multiplied by their signs.
  matrix[N, D + C] rows_signed = diag_pre_multiply(2 * y - 1, append_col(design, residuals));
  vector[D + C] top = rep_vector(0, D + C);
  matrix[D + C, D + C] information;
  real decrement = 1;
  while (decrement > 1e-4) {
    vector[N] eta = rows_signed * top;
    vector[N] mills = exp(-square(eta) / 2) ./ (sqrt(2 * pi()) * Phi(eta));
    vector[D + C] slope = rows_signed' * mills;
    information = crossprod(diag_pre_multiply(sqrt(mills .* (mills + eta)), rows_signed));
    vector[D + C] change = mdivide_left_spd(information, slope);
    decrement = dot_product(change, slope);
    top += change;
  }
  matrix[D + C, D + C] to_probit = inverse(cholesky_decompose(information))';

  // Φ(η) is erfc(−η/√2)/2, which is quicker than std_normal_lcdf.
  vector[N] argument_at_top = -rows_signed * top / sqrt2();
  matrix[N, D + C] to_argument = -rows_signed * to_probit / sqrt2();
  vector[D] prior_precision = append_row(0.25, rep_vector(1, P));
}
parameters {
  vector[D + C] z_probit;
  matrix[D, C] z_regression;
  vector[(C * (C + 1)) %/% 2] z_covariance;
}
transformed parameters {
  // The first row holds the intercepts, and the first column is the latent outcome's.
  matrix[D, K] B;
  matrix[K, K] Sigma;
  real log_density;
  {
    matrix[C, C] bartlett = rep_matrix(0, C, C);
    int at = 1;
    log_density = 0;
    for (i in 1:C) {
      for (j in 1:(i - 1)) {
        bartlett[i, j] = z_covariance[at] / sqrt(N);
        at += 1;
      }
      real log_scale = z_covariance[at] / sqrt(2.0 * N);
      at += 1;
      bartlett[i, i] = exp(log_scale);
      // From the likelihood, and from the Jacobian of S.
      log_density += (C - i + 2 - N) * log_scale;
    }
    matrix[C, C] inverse_bartlett = mdivide_left_tri_low(bartlett, identity_matrix(C));
    log_density -= (N * sum(square(inverse_bartlett))
                    + sum(square(z_regression * inverse_bartlett'))) / 2;

    matrix[C, C] S = tcrossprod(root * bartlett);
    matrix[D, C] departure = to_departure * (z_regression * root');
    vector[D + C] probit = top + to_probit * z_probit;
    vector[C] theta = tail(probit, C);
    real v = 1 / (1 + quad_form(S, theta));
    vector[C] shared = sqrt(v) * S * theta;
    B = append_col(sqrt(v) * (head(probit, D) + departure * theta), fit + departure);
    Sigma = append_row(append_col(1, shared'), append_col(shared, S));

    // LKJ(3) and half-Cauchy as a density of Sigma, and the Jacobian from the probit.
    real log_det_S = 2 * sum(log(diagonal(bartlett)));
    log_density += 2 * (log_det_S + log(v)) - (2 + K / 2.0) * sum(log(diagonal(S)))
                   - sum(log1p(diagonal(S))) + log_det_S + (D + K + 1) / 2.0 * log(v)
                   - sum(prior_precision' * square(B)) / 2;
  }
}
model {
  target += log_density + sum(log(erfc(argument_at_top + to_argument * z_probit)));
}
