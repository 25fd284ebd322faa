/**
 * Cepeda and Gamerman's joint regressions for the mean, the log innovation variances and the
 * autoregressive coefficients of repeated measurements.
 *
 * <p>With r = y − μ, a subject's innovations v_j = r_j − Σ_{k&lt;j} φ_jk·r_k are independent normal
 * with variances σ_j². Here μ = Xβ or exp(Xβ), log σ² = Zγ and φ = Wλ. In matrices v = Tr = r − Vλ,
 * where column l of V is W_l·r.
 */
@NullMarked
package dev.jointly.internal.bayes.antedependence;

import org.jspecify.annotations.NullMarked;
