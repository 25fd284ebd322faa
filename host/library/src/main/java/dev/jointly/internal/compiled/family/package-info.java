/**
 * Families of joints, compiled once. The log kernel is Σ η_j(θ)·T_j(y) plus any terms in which the
 * parameters do not separate from the variables. The gradient of log Z is the mean of the score,
 * and its Hessian is the score's covariance plus the mean second derivative.
 */
@NullMarked
package dev.jointly.internal.compiled.family;

import org.jspecify.annotations.NullMarked;
