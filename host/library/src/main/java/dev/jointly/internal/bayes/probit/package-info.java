/**
 * Multivariate normal regression in which the binary outcomes are the signs of latent normals.
 * Throughout, there are N rows, d columns of the design with the intercept, and K outcomes.
 */
@NullMarked
package dev.jointly.internal.bayes.probit;

import org.jspecify.annotations.NullMarked;
