// Mean-covariance regression with flat priors, for subjects seen at the same equally spaced times.
// The data enter through sufficient statistics, so a gradient costs the same for any number of
// subjects: one product of a constant matrix with the vector (1, -beta) x (1, -lambda).
data {
  int<lower=1> M;  // subjects
  int<lower=2> N;  // occasions
  int<lower=1> P;
  int<lower=1> Q;
  int<lower=1, upper=N - 1> R;
  matrix[M, N] y;
  matrix[N, P] X;
  matrix[N, Q] Z;
  matrix[N - 1, R] W;  // by lag
}
transformed data {
  vector[N] ybar = (rep_row_vector(1.0 / M, M) * y)';
  matrix[M, N] centred = y - rep_matrix(ybar', M);
  matrix[N, P + 1] U = sqrt(M) * append_col(ybar, X);
  row_vector[Q] z_total = rep_row_vector(M, N) * Z;
  // R + 2 rows for each occasion, whose squares sum to those of its innovations.
  matrix[N * (R + 2), (P + 1) * (R + 1)] F = rep_matrix(0, N * (R + 2), (P + 1) * (R + 1));
  for (j in 1:N) {
    matrix[N, R + 1] lags = rep_matrix(0, N, R + 1);
    lags[j, 1] = 1;
    for (k in 1:(j - 1)) {
      lags[k, 2:] = W[j - k];
    }
    int top = (j - 1) * (R + 2);
    F[top + 1] = to_row_vector(U' * lags);
    matrix[R + 1, R + 1] root = qr_thin_R(centred * lags);
    for (l in 1:(R + 1)) {
      F[(top + 2):(top + R + 2), (l - 1) * (P + 1) + 1] = root[, l];
    }
  }
}
parameters {
  vector[P] beta;
  vector[Q] gamma;
  vector[R] lambda;
}
model {
  vector[(P + 1) * (R + 1)] products = to_vector(append_row(1, -beta) * append_row(1, -lambda)');
  row_vector[N] squares = columns_dot_self(to_matrix(F * products, R + 2, N));
  target += -0.5 * (z_total * gamma + squares * exp(-(Z * gamma)));
}
